/* Loading part of a session: --segment, --workload, --start and --stop. */
#pragma once

#include "wirelag/cli/cli.h"
#include "wirelag/model/model.h"

extern const struct wl_option_group wl_selection_options;

/* Makes a model of the chosen samples and all the other events; free it even after a failure. Fails
 * with WL_ERR_USAGE for a choice that makes no sense, such as a segment that the file lacks, or
 * with WL_ERR_FILE. */
enum wl_status wl_selection_load(const struct wl_args *args, const char *path,
                                 struct wl_model **model, struct wl_error *err);

/* For a model without samples: WL_ERR_USAGE if the choice left none, else WL_ERR_FILE. */
enum wl_status wl_selection_require_samples(const struct wl_model *model, const char *path,
                                            struct wl_error *err);
