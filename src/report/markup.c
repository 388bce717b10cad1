#include "markup.h"

#include <inttypes.h>
#include <string.h>

void wl_put_xml_character(FILE *out, uint32_t code)
{
    /* XML has no way to write the last two. */
    if (wl_steers_terminal(code) || code == 0xfffe || code == 0xffff)
        fputc('?', out);
    else if (code >= 0x80 || strchr("<>&\"'", (int)code) != NULL)
        fprintf(out, "&#%" PRIu32 ";", code);
    else
        fputc((int)code, out);
}

void wl_put_xml(FILE *out, const char *text)
{
    while (*text != '\0')
        wl_put_xml_character(out, wl_next_character(&text));
}
