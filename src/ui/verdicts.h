/* Whether a segment is faster than the baseline, in brief and in full. */
#ifndef WIRELAG_UI_VERDICTS_H
#define WIRELAG_UI_VERDICTS_H

#include "view.h"
#include "wirelag/verdict.h"

#define WL_VERDICT_ROWS (WL_FIGURE_COUNT * WL_STATISTIC_COUNT + 1)

/* The difference, its interval if there is room, and the call in as many words as fit. */
void wl_write_brief_verdict(struct wl_pen *pen, const struct wl_verdict *verdict,
                            struct wl_unit unit);

/* Each of them so, for the segment on show. */
void wl_draw_brief_verdicts(const struct wl_scene *scene, struct wl_area area, struct wl_unit unit);

/* A panel with both sides' figures. `baseline` may be NULL, or `group` itself. */
void wl_draw_verdicts(const struct wl_group *baseline, const struct wl_group *group,
                      struct wl_area area, struct wl_unit unit);

#endif
