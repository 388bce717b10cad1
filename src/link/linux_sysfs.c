/* Finds and describes serial ports through sysfs. sp_list_ports would open each built-in UART to
 * see whether it is real, and opening one moves its DTR line. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libserialport.h>
#include <linux/major.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "system.h"

#define TTY_CLASS "/sys/class/tty"
#define BY_ID "/dev/serial/by-id"
#define VIRTUAL_CONSOLES 64

struct wl_phrase wl_first_line(const char *path)
{
    struct wl_phrase line = {""};
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC);
    if (fd >= 0 && read(fd, line.text, sizeof line.text - 1) > 0)
        line.text[strcspn(line.text, "\n")] = '\0';
    if (fd >= 0)
        close(fd);
    return line;
}

/* Where a link leads, or "". */
static struct wl_phrase read_link(struct wl_phrase path)
{
    struct wl_phrase target = {""};
    return readlink(path.text, target.text, sizeof target.text - 1) > 0 ? target
                                                                        : (struct wl_phrase){""};
}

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
        read_link(wl_phrase("/sys/dev/char/%u:%u/subsystem", group, member));
    const bool is_other = subsystem.text[0] != '\0' && strcmp(basename(subsystem.text), "tty") != 0;
    return is_other ? WL_DEVICE_OTHER : WL_DEVICE_MAYBE_PORT;
}

static void set_text(char *out, size_t size, const char *text)
{
    if (text != NULL)
        wl_text_printable(out, size, text, strlen(text));
}

static void describe_usb(const char *name, const struct sp_port *found, struct wl_port *port)
{
    int vendor = 0;
    int product = 0;
    if (sp_get_port_usb_vid_pid(found, &vendor, &product) != SP_OK)
        return;
    port->usb = true;
    port->vendor_id = (uint16_t)vendor;
    port->product_id = (uint16_t)product;
    set_text(port->description, sizeof port->description, sp_get_port_usb_product(found));
    set_text(port->manufacturer, sizeof port->manufacturer, sp_get_port_usb_manufacturer(found));
    set_text(port->serial, sizeof port->serial, sp_get_port_usb_serial(found));
    port->interface = read_number(name, "device/bInterfaceNumber", 16);
    if (port->interface < 0)
        port->interface = read_number(name, "device/../bInterfaceNumber", 16);
    /* The USB interface's folder is named after the socket, as in .../usb1/1-2/1-2:1.0/ttyUSB0/tty.
     */
    struct wl_phrase place = read_link(wl_phrase(TTY_CLASS "/%s", name));
    char *own_part = strstr(place.text, "/tty");
    if (own_part != NULL)
        *own_part = '\0';
    set_text(port->socket, sizeof port->socket, basename(place.text));

    const int channel = read_number(name, "device/port_number", 10);
    if (channel > 0)
        wl_text_append(port->socket, sizeof port->socket, "/%d", channel);
}

void wl_device_describe(const char *device, struct wl_port *port)
{
    const char *name = basename(device);
    *port = (struct wl_port){
        .interface = -1,
        .latency_timer_ms = read_number(name, "device/latency_timer", 10),
    };
    set_text(port->path, sizeof port->path, device);
    set_text(port->driver, sizeof port->driver,
             basename(read_link(wl_phrase(TTY_CLASS "/%s/device/driver", name)).text));

    struct sp_port *found = NULL;
    if (sp_get_port_by_name(device, &found) == SP_OK) {
        describe_usb(name, found, port);
        sp_free_port(found);
    }
    if (port->description[0] == '\0')
        set_text(port->description, sizeof port->description,
                 port->usb ? "USB serial port" : "serial port");
}

/* Consoles have no device behind them, and a UART of type 0 is an address with nothing at it. */
static bool is_port(const char *name)
{
    return read_link(wl_phrase(TTY_CLASS "/%s/device", name)).text[0] != '\0' &&
           read_number(name, "type", 10) != 0;
}

static void find_stable_names(struct wl_ports *ports)
{
    DIR *folder = opendir(BY_ID);
    if (folder == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        const struct wl_phrase path = wl_phrase(BY_ID "/%s", entry->d_name);
        const struct wl_phrase target = read_link(path);
        for (size_t i = 0; i < ports->count; i++)
            if (strcmp(basename(ports->items[i].path), basename(target.text)) == 0)
                set_text(ports->items[i].by_id, sizeof ports->items[i].by_id, path.text);
    }
    closedir(folder);
}

static int compare_ports(const void *left, const void *right)
{
    const struct wl_port *a = left;
    const struct wl_port *b = right;
    return a->usb != b->usb ? b->usb - a->usb : strverscmp(a->path, b->path);
}

static bool add_port(struct wl_ports *ports, const char *name)
{
    struct wl_port *items = realloc(ports->items, (ports->count + 1) * sizeof *items);
    if (items == NULL)
        return false;
    ports->items = items;
    wl_device_describe(wl_phrase("/dev/%s", name).text, &items[ports->count++]);
    return true;
}

enum wl_status wl_ports_list(struct wl_ports *ports, struct wl_error *err)
{
    *ports = (struct wl_ports){0};
    DIR *folder = opendir(TTY_CLASS);
    if (folder == NULL)
        return wl_fail(err, WL_ERR_LINK, "cannot list serial ports: " TTY_CLASS ": %s",
                       strerror(errno));
    bool complete = true;
    for (const struct dirent *entry; complete && (entry = readdir(folder)) != NULL;)
        complete = !is_port(entry->d_name) || add_port(ports, entry->d_name);
    closedir(folder);
    if (!complete) {
        wl_ports_free(ports);
        return wl_fail(err, WL_ERR_LINK, "out of memory");
    }
    if (ports->count > 0) {
        qsort(ports->items, ports->count, sizeof *ports->items, compare_ports);
        find_stable_names(ports);
    }
    return WL_OK;
}

void wl_ports_free(struct wl_ports *ports)
{
    free(ports->items);
    *ports = (struct wl_ports){0};
}
