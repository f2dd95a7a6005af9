// Small files of text, as editors save them: the settings file, and the files that hold secrets.
#pragma once

#include <stddef.h>

// The whole file, for the caller to free. Byte-order marks and no-break or zero-width spaces, which come with
// joined files and with text copied from a web page, become plain spaces. NULL with the problem, which
// continues a sentence that starts with the file's name.
char *text_file_read(const char *path, size_t max_bytes, char *problem, size_t problem_capacity);

// Ends the text before its trailing white space, and returns where it starts after the leading.
char *text_trim(char *text);
