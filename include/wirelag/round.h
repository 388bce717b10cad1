/* Round numbers for the axes of charts. Both give 1 for a value that is not positive. */
#ifndef WIRELAG_ROUND_H
#define WIRELAG_ROUND_H

/* The next of 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 15... */
double wl_round_up(double value);

/* The next of 1, 2, 5, 10... */
double wl_round_step(double value);

#endif
