/* A group's rtt and settle histograms as text, side by side. */
#ifndef WIRELAG_REPORT_BARS_H
#define WIRELAG_REPORT_BARS_H

#include "wirelag/report.h"

void wl_put_bars(FILE *out, const struct wl_group *group);

#endif
