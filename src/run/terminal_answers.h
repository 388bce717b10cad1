/* Tells what a terminal sends by itself from what is typed on it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The length of the answer to a query, or the report of focus, that terminated `text` starts with;
 * or 0. F3 with a modifier looks like a cursor's position, so it is a key unless `position_asked`.
 */
size_t wl_terminal_answer_length(const char *text, bool position_asked);
