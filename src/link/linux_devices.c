/* Finds and describes serial ports through sysfs. sp_list_ports would open each built-in UART to
 * see whether it is real, and opening one moves its DTR line. */
#include <dirent.h>
#include <errno.h>
#include <linux/major.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "devices.h"
#include "system.h"

#define TTY_CLASS "/sys/class/tty"
#define VIRTUAL_CONSOLES 64

/* A terminal's attribute, or -1 if it has no such. */
static int read_number(const char *name, const char *attribute, int base)
{
    const struct wl_phrase line =
        wl_first_line(wl_phrase(TTY_CLASS "/%s/%s", name, attribute).text);
    return line.text[0] != '\0' ? (int)strtol(line.text, NULL, base) : -1;
}

enum wl_device_class wl_device_classify(const char *device, const struct stat *node)
{
    if (!S_ISCHR(node->st_mode))
        return WL_DEVICE_OTHER;
    const unsigned group = major(node->st_rdev);
    const unsigned member = minor(node->st_rdev);
    if (group == TTYAUX_MAJOR || (group == TTY_MAJOR && member < VIRTUAL_CONSOLES))
        return WL_DEVICE_CONSOLE;
    if (strncmp(device, "/dev/pts/", strlen("/dev/pts/")) == 0)
        return WL_DEVICE_PTY;

    /* Merely opening a device of another kind can start something, as with a watchdog. */
    const struct wl_phrase subsystem =
        wl_symlink_target(wl_phrase("/sys/dev/char/%u:%u/subsystem", group, member).text);
    const bool is_other =
        subsystem.text[0] != '\0' && strcmp(wl_file_name(subsystem.text), "tty") != 0;
    return is_other ? WL_DEVICE_OTHER : WL_DEVICE_MAYBE_PORT;
}

static void find_socket(const char *name, struct wl_port *port)
{
    port->interface = read_number(name, "device/bInterfaceNumber", 16);
    if (port->interface < 0)
        port->interface = read_number(name, "device/../bInterfaceNumber", 16);
    /* The USB interface's folder is named after the socket, as in .../usb1/1-2/1-2:1.0/ttyUSB0/tty.
     */
    struct wl_phrase place = wl_symlink_target(wl_phrase(TTY_CLASS "/%s", name).text);
    char *own_part = strstr(place.text, "/tty");
    if (own_part != NULL)
        *own_part = '\0';
    wl_text_copy(port->socket, sizeof port->socket, wl_file_name(place.text));

    const int channel = read_number(name, "device/port_number", 10);
    if (channel > 0)
        wl_text_append(port->socket, sizeof port->socket, "/%d", channel);
}

void wl_device_add_details(struct wl_port *port)
{
    const char *name = wl_file_name(port->path);
    const struct wl_phrase driver =
        wl_symlink_target(wl_phrase(TTY_CLASS "/%s/device/driver", name).text);
    wl_text_copy(port->driver, sizeof port->driver, wl_file_name(driver.text));
    port->latency_timer_ms = read_number(name, "device/latency_timer", 10);
    if (port->usb)
        find_socket(name, port);
}

/* Consoles have no device behind them, and a UART of type 0 is an address with nothing at it. */
static bool is_port(const char *name)
{
    return wl_symlink_target(wl_phrase(TTY_CLASS "/%s/device", name).text).text[0] != '\0' &&
           read_number(name, "type", 10) != 0;
}

int wl_devices_find(struct wl_ports *ports)
{
    DIR *folder = opendir(TTY_CLASS);
    if (folder == NULL)
        return errno;
    bool complete = true;
    for (const struct dirent *entry; complete && (entry = readdir(folder)) != NULL;)
        complete = !is_port(entry->d_name) ||
                   wl_ports_add(ports, wl_phrase("/dev/%s", entry->d_name).text);
    closedir(folder);
    return complete ? 0 : ENOMEM;
}
