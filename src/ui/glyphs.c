/* Views are written in Unicode; this is the one place that knows their ASCII form. */
#include "glyphs.h"

#include <uchar.h>
#include <wchar.h>

#include "wirelag/error.h"

static const struct {
    const char32_t *codes;
    char stand_in;
} stand_ins[] = {
    {U"─–·", '-'}, {U"│", '|'},   {U"╭╮╰╯┌┐└┘├┤┬┴┼", '+'},
    {U"▁▂", '_'},  {U"▃▄▅", 'o'}, {U"▆▇█■", '#'},
    {U"░", ':'},   {U"▒━", '='},  {U"▓", '%'},
    {U"µ", 'u'},   {U"×", 'x'},   {U"…", '~'},
    {U"●", '*'},   {U"○", 'o'},   {U"◆", '@'},
    {U"▲↑", '^'},  {U"▼↓", 'v'},  {U"←«", '<'},
    {U"→»▸", '>'},
};

static uint32_t stand_in(uint32_t code)
{
    if (code >= 0x2800 && code <= 0x28ff) /* braille */
        return '.';
    for (size_t i = 0; i < WL_COUNT(stand_ins); i++) {
        for (const char32_t *each = stand_ins[i].codes; *each != 0; each++) {
            if (*each == code)
                return (uint32_t)stand_ins[i].stand_in;
        }
    }
    return '?';
}

int wl_glyph_fit(uint32_t *code, bool ascii)
{
    if (*code >= ' ' && *code < 0x7f)
        return 1;
    if (ascii) {
        *code = stand_in(*code);
        return 1;
    }
    /* Direction overrides have no width, so they are left out along with combining marks. */
    const int width = *code < 0xa0 ? -1 : wcwidth((wchar_t)*code);
    if (width < 0)
        *code = '?';
    return width < 0 ? 1 : width;
}
