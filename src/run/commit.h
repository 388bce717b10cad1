/* Which build of the firmware a session is of. */
#ifndef WIRELAG_RUN_COMMIT_H
#define WIRELAG_RUN_COMMIT_H

#include "wirelag/phrase.h"

/* The commit of the git checkout that the current folder is in, such as "3f2a1c9" or
 * "3f2a1c9-dirty". Empty outside one, without git, or if git takes over three seconds. */
struct wl_phrase wl_checkout_commit(void);

#endif
