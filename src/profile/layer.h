/* Lays what one profile file says over the profile that it extends. */
#ifndef WIRELAG_PROFILE_LAYER_H
#define WIRELAG_PROFILE_LAYER_H

#include "wirelag/profile.h"

/* `users_own` unless the text is built in. Fails with WL_ERR_FILE, as "PATH:LINE: cause". */
enum wl_status wl_layer_apply(const char *path, const char *text, bool users_own,
                              struct wl_profile *profile, struct wl_error *err);

#endif
