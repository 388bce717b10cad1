/* Text as XML and HTML, and tables that are either plain or Markdown. */
#ifndef WIRELAG_REPORT_MARKUP_H
#define WIRELAG_REPORT_MARKUP_H

#include "words.h"

/* Foreign text as ASCII that is safe in an element and in a quoted attribute. */
void wl_put_xml(FILE *out, const char *text);
void wl_put_xml_character(FILE *out, uint32_t code);

#endif
