/* Which characters may reach the terminal, and what stands in for them in plain ASCII. */
#ifndef WIRELAG_UI_GLYPHS_H
#define WIRELAG_UI_GLYPHS_H

#include <stdbool.h>
#include <stdint.h>

/* Replaces `*code` by a character that is safe to send, and returns the cells that it takes: 1, 2,
 * or 0 for one that is to be left out. */
int wl_glyph_fit(uint32_t *code, bool ascii);

#endif
