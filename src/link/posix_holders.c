/* POSIX does not say which process has a file open, or what it is called. A port that is locked is
 * still refused, when the lock is asked for. */
#include "system.h"

long wl_flock_owner(const struct stat *node)
{
    (void)node;
    return -1;
}

bool wl_holders_add(long pid, struct wl_phrase *names)
{
    wl_phrase_add(names, "%sanother program (pid %ld)", names->text[0] != '\0' ? ", " : "", pid);
    return true;
}

struct wl_phrase wl_holders_open(const struct stat *node)
{
    (void)node;
    return (struct wl_phrase){""};
}

void wl_session_inspect(pid_t session, struct wl_rescue_files *files)
{
    (void)session;
    (void)files;
}
