/* The pictures of the web page. The models have been refined. */
#ifndef WIRELAG_REPORT_SVG_H
#define WIRELAG_REPORT_SVG_H

#include "wirelag/compare.h"

void wl_svg_histograms(FILE *out, const struct wl_model *model);

/* Both sides of the pairs whose candidate is from that file, on one axis. */
void wl_svg_pairs(FILE *out, const struct wl_comparison *comparison, const char *path);

/* Every key's rtt and settle time, in the order of sending. */
void wl_svg_timeline(FILE *out, const struct wl_model *model);

#endif
