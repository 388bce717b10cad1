/* Knowing a board again after it went away. */
#include "claim.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "devices.h"
#include "wirelag/base/clock.h"

#define MAX_LINKS 40

static int64_t changed_ns(const struct stat *file)
{
    return (int64_t)file->st_ctim.tv_sec * WL_S + file->st_ctim.tv_nsec;
}

static int64_t newest_link_ns(const char *path)
{
    char at[PATH_MAX];
    wl_text_copy(at, sizeof at, path);
    int64_t newest_ns = WL_NO_TIME;
    for (int i = 0; i < MAX_LINKS; i++) {
        char target[PATH_MAX] = "";
        struct stat link;
        if (readlink(at, target, sizeof target - 1) <= 0 || lstat(at, &link) != 0)
            break;
        newest_ns = wl_max_ns(newest_ns, changed_ns(&link));
        const char *slash = strrchr(at, '/');
        at[target[0] == '/' || slash == NULL ? 0 : slash + 1 - at] = '\0';
        wl_text_append(at, sizeof at, "%s", target);
    }
    return newest_ns;
}

static bool looks_alike(const struct wl_port *a, const struct wl_port *b)
{
    return a->usb && b->usb && a->vendor_id == b->vendor_id && a->product_id == b->product_id &&
           a->interface == b->interface && strcmp(a->serial, b->serial) == 0;
}

/* Counts the adapters that look like `known`, and copies the one in its socket, or else another. */
static enum wl_status find_alike(const struct wl_port *known, struct wl_port *found, size_t *count,
                                 struct wl_error *err)
{
    struct wl_ports ports;
    const enum wl_status status = wl_ports_list(&ports, err);
    *count = 0;
    for (size_t i = 0; i < ports.count; i++)
        if (looks_alike(known, &ports.items[i]) &&
            ((*count)++ == 0 || strcmp(known->socket, ports.items[i].socket) == 0))
            *found = ports.items[i];
    wl_ports_free(&ports);
    return status;
}

void wl_identity_take(struct wl_identity *identity, const char *path,
                      const struct wl_device *device)
{
    wl_device_describe(device->path, &identity->port);
    /* Some makers give every adapter the same serial number. */
    size_t alike = 0;
    if (identity->port.usb)
        find_alike(&identity->port, &(struct wl_port){0}, &alike, &(struct wl_error){0});
    identity->has_twin = alike > 1;
    identity->is_pty = device->is_pty;
    identity->node_ns = changed_ns(&device->node);
    identity->links_ns = newest_link_ns(path);
}

/* Whether the only adapter of its kind, found in another socket, is the same one. With no serial
 * number to go by, it takes the word of a symlink that has been made anew to lead there. */
static bool has_moved(const struct wl_identity *identity, const char *path,
                      const struct wl_port *found)
{
    char target[PATH_MAX];
    if (identity->has_twin)
        return false;
    return found->serial[0] != '\0' ||
           (newest_link_ns(path) != identity->links_ns && realpath(path, target) != NULL &&
            strcmp(target, found->path) == 0);
}

static enum wl_status find_adapter(const struct wl_identity *identity, const char *path,
                                   struct wl_device *device, struct wl_error *err)
{
    const struct wl_port *known = &identity->port;
    struct wl_port found;
    size_t alike = 0;
    if (find_alike(known, &found, &alike, err) != WL_OK)
        return WL_ERR_LINK;
    if (alike == 0)
        return wl_fail(err, WL_ERR_LINK,
                       "the adapter that was %s (%04x:%04x%s%s) is not plugged in", known->path,
                       known->vendor_id, known->product_id,
                       known->serial[0] != '\0' ? ", serial number " : "", known->serial);
    if (strcmp(known->socket, found.socket) == 0 ||
        (alike == 1 && has_moved(identity, path, &found)))
        return wl_device_find(found.path, device, err);
    return wl_fail(err, WL_ERR_LINK,
                   "the adapter that was %s has no serial number of its own, so it must go back "
                   "into the same USB socket",
                   known->path);
}

enum wl_status wl_identity_find(const struct wl_identity *identity, const char *path,
                                struct wl_device *device, struct wl_error *err)
{
    if (identity->port.usb)
        return find_adapter(identity, path, device, err);
    if (wl_device_find(path, device, err) != WL_OK)
        return WL_ERR_LINK;

    /* The next terminal window gets a closed pty's number, and a stale symlink then leads there. */
    if (identity->is_pty && strcmp(device->path, identity->port.path) == 0 &&
        changed_ns(&device->node) != identity->node_ns &&
        newest_link_ns(path) == identity->links_ns)
        return wl_fail(err, WL_ERR_LINK, "%s is now another program's terminal", device->name);
    return WL_OK;
}
