/* Finding a terminal device and making sure that it is free. */
#include "claim.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <termios.h>
#include <unistd.h>

#include "devices.h"
#include "system.h"

#define LIST_HINT "'wirelag ports' lists the serial ports"

static enum wl_status not_a_terminal(const struct wl_device *device, struct wl_error *err)
{
    const mode_t mode = device->node.st_mode;
    return wl_fail(err, WL_ERR_LINK, "%s is not a terminal but %s; " LIST_HINT, device->name,
                   S_ISREG(mode)    ? "an ordinary file"
                   : S_ISDIR(mode)  ? "a folder"
                   : S_ISFIFO(mode) ? "a pipe"
                   : S_ISSOCK(mode) ? "a socket"
                                    : "another kind of device");
}

static enum wl_status busy(const struct wl_device *device, const char *names, struct wl_error *err)
{
    return wl_fail(err, WL_ERR_LINK, "%s is busy: held by %s; close that first", device->name,
                   names[0] != '\0' ? names : "another program");
}

static bool is_in_group(gid_t group)
{
    gid_t groups[1024];
    for (int count = getgroups(WL_COUNT(groups), groups); count > 0; count--)
        if (groups[count - 1] == group)
            return true;
    return getegid() == group;
}

static bool is_listed_in(const struct group *group)
{
    const struct passwd *user = getpwuid(geteuid());
    for (char *const *member = group->gr_mem; user != NULL && *member != NULL; member++)
        if (strcmp(*member, user->pw_name) == 0)
            return true;
    return false;
}

static enum wl_status no_permission(const struct wl_device *device, struct wl_error *err)
{
    const struct group *group = getgrgid(device->node.st_gid);
    const mode_t group_access = S_IRGRP | S_IWGRP;
    if (group == NULL || group->gr_gid == 0 ||
        (device->node.st_mode & group_access) != group_access)
        return wl_fail(err, WL_ERR_LINK,
                       "no permission to open %s, and no group to join gives it (mode %04o, owner "
                       "%u); ask its owner, or add a udev rule",
                       device->name, device->node.st_mode & 07777, device->node.st_uid);
    if (is_in_group(group->gr_gid))
        return wl_fail(err, WL_ERR_LINK,
                       "no permission to open %s, although you are in its group '%s'; a container "
                       "or sandbox may be keeping it from you",
                       device->name, group->gr_name);
    if (is_listed_in(group))
        return wl_fail(err, WL_ERR_LINK,
                       "no permission to open %s; you joined the group '%s' after logging in, so "
                       "log in again",
                       device->name, group->gr_name);
    return wl_fail(err, WL_ERR_LINK,
                   "no permission to open %s; join the group '%s' (sudo usermod -aG %s $USER) and "
                   "log in again",
                   device->name, group->gr_name, group->gr_name);
}

enum wl_status wl_device_refused(const struct wl_device *device, int error, struct wl_error *err)
{
    switch (error) {
    case EACCES:
    case EPERM:
        return no_permission(device, err);
    case EBUSY:
    case EWOULDBLOCK:
        return busy(device, wl_holders_open(&device->node).text, err);
    case ENOTTY:
        return not_a_terminal(device, err);
    case ENOENT:
    case ENODEV:
    case ENXIO:
    case EIO:
        return wl_fail(err, WL_ERR_LINK, "%s has no working device behind it; " LIST_HINT,
                       device->name);
    default:
        return wl_fail(err, WL_ERR_LINK, "cannot open %s: %s", device->name, strerror(error));
    }
}

enum wl_status wl_device_find(const char *path, struct wl_device *device, struct wl_error *err)
{
    if (realpath(path, device->path) == NULL || stat(device->path, &device->node) != 0) {
        if (errno != ENOENT && errno != ENOTDIR)
            return wl_fail(err, WL_ERR_LINK, "cannot open %.255s: %s", path, strerror(errno));
        const bool dangling = lstat(path, &device->node) == 0 && S_ISLNK(device->node.st_mode);
        return wl_fail(err, WL_ERR_LINK, "%.255s %s; is the board plugged in? " LIST_HINT, path,
                       dangling ? "leads to a port that does not exist" : "does not exist");
    }
    if (strcmp(path, device->path) != 0 && S_ISCHR(device->node.st_mode))
        snprintf(device->name, sizeof device->name, "%.180s (%.64s)", path, device->path);
    else
        snprintf(device->name, sizeof device->name, "%.255s", path);

    const enum wl_device_class class = wl_device_classify(device->path, &device->node);
    device->is_pty = class == WL_DEVICE_PTY;
    if (class == WL_DEVICE_OTHER)
        return not_a_terminal(device, err);
    if (class == WL_DEVICE_CONSOLE)
        return wl_fail(err, WL_ERR_LINK,
                       "%s is one of this computer's own terminals, not a port; " LIST_HINT,
                       device->name);
    return WL_OK;
}

static long lock_file_owner(const char *device)
{
    const struct wl_phrase path = wl_phrase("/var/lock/LCK..%s", strrchr(device, '/') + 1);
    const long pid = strtol(wl_first_line(path.text).text, NULL, 10);
    const bool alive = pid > 0 && pid <= INT_MAX && (kill((pid_t)pid, 0) == 0 || errno == EPERM);
    return alive ? pid : -1;
}

/* Whether the device has a flock, or a lock file with a living owner, as minicom makes. */
static bool is_locked(const char *device, const struct stat *node, struct wl_phrase *names)
{
    long owner = wl_flock_owner(node);
    if (owner < 0)
        owner = lock_file_owner(device);
    /* A lock outlives the process that took it, if that passed the descriptor on. */
    if (owner >= 0 && !wl_holders_add(owner, names))
        *names = wl_holders_open(node);
    return owner >= 0;
}

enum wl_status wl_device_claim(const struct wl_device *device, int *opened, struct wl_error *err)
{
    /* Asked before opening, since even a second open raises DTR and RTS under the holder. */
    struct wl_phrase names = {""};
    if (is_locked(device->path, &device->node, &names))
        return busy(device, names.text, err);
    const int fd = *opened = open(device->path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return wl_device_refused(device, errno, err);
    if (!isatty(fd))
        return wl_device_refused(device, errno == EIO ? EIO : ENOTTY, err);
    if (tcgetsid(fd) == getsid(0))
        return wl_fail(err, WL_ERR_LINK, "%s is the terminal that wirelag runs in; " LIST_HINT,
                       device->name);
    /* The kernel lets root open an exclusive port. */
    if (wl_driver_is_exclusive(fd))
        return wl_device_refused(device, EBUSY, err);
    if (flock(fd, LOCK_EX | LOCK_NB) != 0)
        return wl_device_refused(device, errno, err);
    return WL_OK;
}
