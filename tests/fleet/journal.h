// What a fleet test's program sent and received, as lines "TIME_S WORD NUMBER..." for audit.py. The lines go
// to the file PID.journal in the folder FLEET_JOURNALS. Without that variable nothing is numbered or written.
#pragma once

#include <stdbool.h>

// Monotonic, and the same for every process.
double now_s(void);

void journal_open(void);
__attribute__((format(printf, 1, 2))) void journal_write(const char *format, ...);
void journal_flush(void);
// The test turns numbered traffic on and off, with a file beside the journals.
bool journal_wants_traffic(void);
