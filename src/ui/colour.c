/* xterm's 256 colours, and what becomes of them on a terminal with fewer. */
#include "wirelag/ui/theme.h"

enum { BLACK = 0, WHITE = 7, FIRST_OF_CUBE = 16, FIRST_GREY = 232 };

static int channel(uint32_t rgb, int index)
{
    return (int)(rgb >> (16 - 8 * index) & 0xff);
}

uint32_t wl_colour_rgb(int colour)
{
    static const uint32_t basic[] = {0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd,
                                     0x00cdcd, 0xe5e5e5, 0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00,
                                     0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff};
    static const uint32_t levels[] = {0, 95, 135, 175, 215, 255};
    if (colour < FIRST_OF_CUBE)
        return basic[colour & 15];
    if (colour >= FIRST_GREY)
        return (uint32_t)(8 + 10 * (colour - FIRST_GREY)) * 0x010101U;
    const int at = colour - FIRST_OF_CUBE;
    return levels[at / 36] << 16 | levels[at / 6 % 6] << 8 | levels[at % 6];
}

int16_t wl_colour_nearest(uint32_t rgb)
{
    int best = FIRST_OF_CUBE;
    int best_distance = 3 * 256 * 256;
    for (int colour = FIRST_OF_CUBE; colour < 256; colour++) {
        int distance = 0;
        for (int i = 0; i < 3; i++) {
            const int apart = channel(rgb, i) - channel(wl_colour_rgb(colour), i);
            distance += apart * apart;
        }
        if (distance < best_distance) {
            best = colour;
            best_distance = distance;
        }
    }
    return (int16_t)best;
}

/* The one of the eight basic colours with the same hue; black or white for a grey. */
static int16_t basic_colour(int colour)
{
    const uint32_t rgb = wl_colour_rgb(colour);
    int low = 255;
    int high = 0;
    for (int i = 0; i < 3; i++) {
        low = channel(rgb, i) < low ? channel(rgb, i) : low;
        high = channel(rgb, i) > high ? channel(rgb, i) : high;
    }
    if (high - low < 32)
        return high > 127 ? WHITE : BLACK;
    int basic = 0;
    for (int i = 0; i < 3; i++)
        if ((channel(rgb, i) - low) * 2 >= high - low)
            basic |= 1 << i;
    return (int16_t)basic;
}

struct wl_style wl_style_reduce(struct wl_style style, int colours)
{
    if (colours < 8)
        return (struct wl_style){WL_COLOUR_DEFAULT, WL_COLOUR_DEFAULT, style.attributes};
    /* Only the first sixteen mean the same in an 88-colour or a direct-colour terminal. */
    const int usable = colours == 256 ? 256 : colours == 16 || colours == 88 ? 16 : 8;
    if (style.paper >= usable)
        style.paper = basic_colour(style.paper);
    if (style.ink < usable)
        return style;
    style.ink = basic_colour(style.ink);
    if (style.ink != BLACK && style.ink != WHITE && style.ink != style.paper)
        return style;
    /* A grey would vanish as black or white on the same, so it takes the paper's opposite. */
    if (style.paper == WL_COLOUR_DEFAULT)
        style.ink = WL_COLOUR_DEFAULT;
    else
        style.ink = channel(wl_colour_rgb(style.paper), 1) > 127 ? BLACK : WHITE;
    return style;
}
