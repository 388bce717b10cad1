/* Tells devices apart by their names, and has libserialport list the ports. */
#include <errno.h>
#include <fnmatch.h>
#include <libserialport.h>

#include "devices.h"
#include "system.h"

enum wl_device_class wl_device_classify(const char *device, const struct stat *node)
{
    /* The first match counts. Merely opening a device of another kind can start something. */
    static const struct {
        const char *pattern;
        enum wl_device_class class;
    } names[] = {
        {"/dev/tty", WL_DEVICE_CONSOLE},     {"/dev/console", WL_DEVICE_CONSOLE},
        {"/dev/ptmx", WL_DEVICE_CONSOLE},    {"/dev/tty[v0-9]*", WL_DEVICE_CONSOLE},
        {"/dev/pts/*", WL_DEVICE_PTY},       {"/dev/ttys[0-9]*", WL_DEVICE_PTY},
        {"/dev/tty*", WL_DEVICE_MAYBE_PORT}, {"/dev/cu[.a]*", WL_DEVICE_MAYBE_PORT},
    };
    for (size_t i = 0; S_ISCHR(node->st_mode) && i < WL_COUNT(names); i++)
        if (fnmatch(names[i].pattern, device, 0) == 0)
            return names[i].class;
    return WL_DEVICE_OTHER;
}

/* The device's name is all that says where an adapter is plugged in. */
void wl_device_add_details(struct wl_port *port)
{
    wl_text_copy(port->socket, sizeof port->socket, wl_file_name(port->path));
}

int wl_devices_find(struct wl_ports *ports)
{
    struct sp_port **found = NULL;
    const enum sp_return listed = sp_list_ports(&found);
    if (listed != SP_OK)
        return listed == SP_ERR_FAIL ? sp_last_error_code() : ENOTSUP;
    bool complete = true;
    for (size_t i = 0; complete && found[i] != NULL; i++)
        complete = wl_ports_add(ports, sp_get_port_name(found[i]));
    sp_free_port_list(found);
    return complete ? 0 : ENOMEM;
}
