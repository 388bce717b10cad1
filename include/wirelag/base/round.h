/* Round numbers for the axes of charts. Both give 1 for a value that is not positive. */
#pragma once

/* The next of 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 15... */
double wl_round_up(double value);

/* The next of 1, 2, 5, 10... */
double wl_round_step(double value);
