#include "devices.h"

#include <dirent.h>
#include <fcntl.h>
#include <libserialport.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "system.h"

#define BY_ID "/dev/serial/by-id"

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

struct wl_phrase wl_symlink_target(const char *path)
{
    struct wl_phrase target = {""};
    return readlink(path, target.text, sizeof target.text - 1) > 0 ? target
                                                                   : (struct wl_phrase){""};
}

const char *wl_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

static void set_text(char *out, size_t size, const char *text)
{
    if (text != NULL)
        wl_text_printable(out, size, text, strlen(text));
}

static void describe_usb(const struct sp_port *found, struct wl_port *port)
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
}

void wl_device_describe(const char *device, struct wl_port *port)
{
    *port = (struct wl_port){.interface = -1, .latency_timer_ms = -1};
    set_text(port->path, sizeof port->path, device);
    struct sp_port *found = NULL;
    if (sp_get_port_by_name(device, &found) == SP_OK) {
        describe_usb(found, port);
        sp_free_port(found);
    }
    if (port->description[0] == '\0')
        set_text(port->description, sizeof port->description,
                 port->usb ? "USB serial port" : "serial port");
    wl_device_add_details(port);
}

static void find_stable_names(struct wl_ports *ports)
{
    DIR *folder = opendir(BY_ID);
    if (folder == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        const struct wl_phrase path = wl_phrase(BY_ID "/%s", entry->d_name);
        const struct wl_phrase target = wl_symlink_target(path.text);
        for (size_t i = 0; i < ports->count; i++)
            if (strcmp(wl_file_name(ports->items[i].path), wl_file_name(target.text)) == 0)
                set_text(ports->items[i].by_id, sizeof ports->items[i].by_id, path.text);
    }
    closedir(folder);
}

static int compare_ports(const void *left, const void *right)
{
    const struct wl_port *a = left;
    const struct wl_port *b = right;
    if (a->usb != b->usb)
        return b->usb - a->usb;
    /* Of two numbers after the same letters, the shorter is the smaller. */
    const size_t letters_len = strcspn(a->path, "0123456789");
    const bool same_letters = letters_len == strcspn(b->path, "0123456789") &&
                              strncmp(a->path, b->path, letters_len) == 0;
    const int longer_by = (int)strlen(a->path) - (int)strlen(b->path);
    return same_letters && longer_by != 0 ? longer_by : strcmp(a->path, b->path);
}

bool wl_ports_add(struct wl_ports *ports, const char *device)
{
    struct wl_port *items = realloc(ports->items, (ports->count + 1) * sizeof *items);
    if (items == NULL)
        return false;
    ports->items = items;
    wl_device_describe(device, &items[ports->count++]);
    return true;
}

enum wl_status wl_ports_list(struct wl_ports *ports, struct wl_error *err)
{
    *ports = (struct wl_ports){0};
    const int error = wl_devices_find(ports);
    if (error != 0) {
        wl_ports_free(ports);
        return wl_fail(err, WL_ERR_LINK, "cannot list serial ports: %s", strerror(error));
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
