// `ambit grid --batch`: a query a line on stdin, an answer a line on stdout.
// A bad line is answered with "error", so that the answers stay in step, and explained on stderr.
#pragma once

// Returns the exit status: 1 if any line was bad.
int grid_batch(void);
void grid_batch_print_help(void);
