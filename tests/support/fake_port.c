/* Builds the /dev and sysfs trees that the shim shows, laid out as the kernel's are. */
#include "fake_port.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "process.h"

#define SHIM WIRELAG_TEST_BINARY_DIR "/serial_shim.so"
#define SHIM_ASAN_OPTIONS "verify_asan_link_order=0"
#define PATH_SIZE 256

static void must(bool done, const char *what)
{
    if (!done) {
        perror(what);
        abort();
    }
}

static const char *join(char path[PATH_SIZE], const char *format, ...) WL_PRINTF(2, 3);
static const char *join(char path[PATH_SIZE], const char *format, ...)
{
    va_list args;
    va_start(args, format);
    must(vsnprintf(path, PATH_SIZE, format, args) < PATH_SIZE, format);
    va_end(args);
    return path;
}

const char *fake_path(const char *path)
{
    char name[PATH_SIZE];
    char folder[PATH_SIZE];
    const char *full = scratch_path(join(name, "machine%s", path));
    for (const char *slash = full + strlen(scratch_dir()); (slash = strchr(slash + 1, '/'));)
        mkdir(join(folder, "%.*s", (int)(slash - full), full), 0755);
    return full;
}

const char *shim_env(void)
{
    static char words[1024];
    /* Without the shim the machine's own ports would show, and the loader only warns. */
    must(access(SHIM, R_OK) == 0, SHIM);
    fake_path("/sys/class/tty/");
    snprintf(words, sizeof words,
             "env LD_PRELOAD=%s ASAN_OPTIONS=" SHIM_ASAN_OPTIONS " " FAKE_ROOT_VARIABLE "=%s", SHIM,
             fake_path(""));
    return words;
}

void shim_enter(char **argv)
{
    const char *preload = getenv("LD_PRELOAD");
    if (preload == NULL || strcmp(preload, SHIM) != 0) {
        must(access(SHIM, R_OK) == 0, SHIM);
        setenv("LD_PRELOAD", SHIM, 1);
        setenv("ASAN_OPTIONS", SHIM_ASAN_OPTIONS, 1);
        must(execv("/proc/self/exe", argv) == 0, argv[0]);
    }
    fake_path("/sys/class/tty/");
    setenv(FAKE_ROOT_VARIABLE, fake_path(""), 1);
}

static void put_file(const char *folder, const char *name, const char *text)
{
    char path[PATH_SIZE];
    char line[PATH_SIZE];
    join(line, "%s\n", text);
    write_file(fake_path(join(path, "%s/%s", folder, name)), line, strlen(line));
}

static void put_link(const char *folder, const char *name, const char *target)
{
    char path[PATH_SIZE];
    const char *link = fake_path(join(path, "%s/%s", folder, name));
    unlink(link);
    must(symlink(target, link) == 0, link);
}

static bool is_kind(const struct fake_port *port, const char *prefix)
{
    return strncmp(port->name, prefix, strlen(prefix)) == 0;
}

static const char *by_id_name(const struct fake_port *port, char name[PATH_SIZE])
{
    return join(name, "usb-%s-if%02d", port->serial, port->interface);
}

/* Leaves in `device` the folder that the terminal's "device" link leads to. */
static void make_adapter(const struct fake_port *port, char device[PATH_SIZE])
{
    char adapter[PATH_SIZE];
    char interface[PATH_SIZE];
    char text[PATH_SIZE];
    join(adapter, "/sys/devices/usb1/1-%d", port->socket);
    put_file(adapter, "busnum", "1");
    put_file(adapter, "devnum", "2");
    put_file(adapter, "idVendor", "0403");
    put_file(adapter, "idProduct", "6001");
    put_file(adapter, "manufacturer", "FTDI");
    put_file(adapter, "product", port->product != NULL ? port->product : "FT232R USB UART");
    unlink(fake_path(join(text, "%s/serial", adapter)));
    if (port->serial != NULL) {
        char target[PATH_SIZE];
        put_file(adapter, "serial", port->serial);
        put_link("/dev/serial/by-id", by_id_name(port, text), join(target, "../../%s", port->name));
    }
    join(interface, "%s/1-%d:1.%d", adapter, port->socket, port->interface);
    put_file(interface, "bInterfaceNumber", join(text, "%02x", port->interface));

    const bool acm = is_kind(port, "ttyACM");
    join(device, "%s%s%s", interface, acm ? "" : "/", acm ? "" : port->name);
    const char *usual = acm ? "cdc_acm" : "ftdi_sio";
    put_link(device, "driver",
             join(text, "../drivers/%s", port->driver != NULL ? port->driver : usual));
    if (port->latency_timer_ms != 0)
        put_file(device, "latency_timer", join(text, "%d", port->latency_timer_ms));
}

static const char *driver_path(const char *pty)
{
    char path[PATH_SIZE];
    return fake_path(join(path, "/drivers%s", strrchr(pty, '/')));
}

static struct fake_driver *make_driver(const struct fake_port *port, const char *device)
{
    const char *state = driver_path(port->pty);
    unlink(state);
    const int fd = open(state, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    must(fd >= 0 && ftruncate(fd, sizeof(struct fake_driver)) == 0, state);
    struct fake_driver *driver =
        mmap(NULL, sizeof *driver, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    must(driver != MAP_FAILED, state);
    close(fd);

    char path[PATH_SIZE];
    driver->pins = TIOCM_DTR | TIOCM_RTS;
    driver->framing = CS8;
    driver->latency_timer_ms = port->latency_timer_ms;
    join(driver->latency_path, "%s", fake_path(join(path, "%s/latency_timer", device)));
    return driver;
}

struct fake_driver *fake_port_plug(const struct fake_port *port)
{
    char device[PATH_SIZE] = "/sys/devices/platform/serial8250";
    char terminal[PATH_SIZE];
    char target[PATH_SIZE];
    const bool built_in = is_kind(port, "ttyS");
    if (built_in)
        put_link(device, "driver", "../drivers/serial8250");
    else
        make_adapter(port, device);
    join(terminal, "%s/tty/%s", device, port->name);
    put_link(terminal, "device", "../..");
    if (built_in)
        put_file(terminal, "type", port->absent ? "0" : "4");

    struct fake_driver *driver = port->pty != NULL ? make_driver(port, device) : NULL;
    if (port->pty != NULL)
        put_link("/dev", port->name, port->pty);
    put_link("/sys/class/tty", port->name, join(target, "../..%s", terminal + strlen("/sys")));
    return driver;
}

void fake_port_unplug(const struct fake_port *port)
{
    char path[PATH_SIZE];
    char name[PATH_SIZE];
    unlink(fake_path(join(path, "/sys/class/tty/%s", port->name)));
    unlink(fake_path(join(path, "/dev/%s", port->name)));
    if (port->serial != NULL)
        unlink(fake_path(join(path, "/dev/serial/by-id/%s", by_id_name(port, name))));
    if (port->pty != NULL)
        unlink(driver_path(port->pty));
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

void fake_port_unplug_all(void)
{
    nftw(fake_path(""), remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    fake_path("/sys/class/tty/");
}

struct fake_pty fake_pty_open(void)
{
    struct fake_pty pty = {.master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
    must(pty.master >= 0 && grantpt(pty.master) == 0 && unlockpt(pty.master) == 0 &&
             ptsname_r(pty.master, pty.path, sizeof pty.path) == 0,
         "making a pty");
    return pty;
}
