// The table of settings, written out for people.
#pragma once

#include <stdbool.h>
#include <stdio.h>

void settings_write_help(FILE *out);
// The tables of docs/settings.md.
void settings_write_markdown(FILE *out);
bool settings_write_json(FILE *out);
