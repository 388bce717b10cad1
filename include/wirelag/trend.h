/* Sessions of successive builds: a row for each, and the builds at which things changed. */
#ifndef WIRELAG_TREND_H
#define WIRELAG_TREND_H

#include "wirelag/compare.h"

#define WL_BUILDS_MAX 1000

/* A meta row: the commit of the checkout that the run was started in. */
#define WL_META_COMMIT "commit"

/* A row for each build; or with fewer than three, a table for each pair. Only Markdown has the
 * warnings. Fails with WL_ERR_FILE. */
enum wl_status wl_comparison_write(FILE *out, const struct wl_comparison *comparison, bool markdown,
                                   struct wl_error *err);

#endif
