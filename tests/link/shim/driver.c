/* Gives a pty what a serial driver has: modem lines, framing, limits, counters, a latency timer. */
#include <asm/termbits.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/major.h>
#include <linux/serial.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "shim.h"
#include "wirelag/base/error.h"

#define FRAMING_FLAGS ((tcflag_t)(CSIZE | PARENB | PARODD | CMSPAR | CSTOPB))

static int kernel_ioctl(int fd, unsigned long request, void *argument)
{
    return (int)syscall(SYS_ioctl, fd, request, argument);
}

/* NULL unless the descriptor is a fake port that is still plugged in. */
static struct fake_driver *attach(int fd)
{
    struct stat node;
    struct termios2 line;
    if (fstat(fd, &node) != 0 || major(node.st_rdev) != UNIX98_PTY_SLAVE_MAJOR ||
        kernel_ioctl(fd, TCGETS2, &line) != 0)
        return NULL;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/drivers/%u", shim_root(), minor(node.st_rdev));
    const int state = open(path, O_RDWR | O_CLOEXEC);
    if (state < 0)
        return NULL;
    void *driver =
        mmap(NULL, sizeof(struct fake_driver), PROT_READ | PROT_WRITE, MAP_SHARED, state, 0);
    close(state);
    return driver != MAP_FAILED ? driver : NULL;
}

static int detach(struct fake_driver *driver, int result)
{
    munmap(driver, sizeof *driver);
    return result;
}

static int refuse(int error)
{
    errno = error;
    return -1;
}

static int move_pins(struct fake_driver *driver, int pins)
{
    if (pins != driver->pins && driver->history_len < (int)WL_COUNT(driver->history))
        driver->history[driver->history_len++] = pins;
    driver->pins = pins;
    return 0;
}

static int set_serial(struct fake_driver *driver, const struct serial_struct *serial)
{
    if (driver->no_low_latency)
        return refuse(EPERM);
    driver->serial_flags = serial->flags;
    FILE *timer = driver->latency_timer_ms != 0 ? fopen(driver->latency_path, "we") : NULL;
    if (timer != NULL) {
        const bool low = (serial->flags & (int)ASYNC_LOW_LATENCY) != 0;
        fprintf(timer, "%d\n", low ? 1 : driver->latency_timer_ms);
        fclose(timer);
    }
    return 0;
}

static void limit_baud(const struct fake_driver *driver, int fd, const struct termios2 *before)
{
    struct termios2 now = {0};
    kernel_ioctl(fd, TCGETS2, &now);
    if (driver->max_baud == 0 || now.c_ospeed <= driver->max_baud)
        return;
    const tcflag_t rate = CBAUD | CIBAUD;
    now.c_cflag = (now.c_cflag & ~rate) | (before->c_cflag & rate);
    now.c_ispeed = before->c_ispeed;
    now.c_ospeed = before->c_ospeed;
    kernel_ioctl(fd, TCSETS2, &now);
}

static int driver_ioctl(struct fake_driver *driver, int fd, unsigned long request, void *argument)
{
    int *number = argument;
    switch (request) {
    case TIOCMGET:
        *number = driver->pins;
        return driver->no_pins ? refuse(ENOTTY) : 0;
    case TIOCMSET:
        return move_pins(driver, *number);
    case TIOCMBIS:
        return move_pins(driver, driver->pins | *number);
    case TIOCMBIC:
        return move_pins(driver, driver->pins & ~*number);
    case TIOCOUTQ:
        *number = driver->unsent;
        return 0;
    case TIOCGSERIAL:
        *(struct serial_struct *)argument = (struct serial_struct){.flags = driver->serial_flags};
        return 0;
    case TIOCSSERIAL:
        return set_serial(driver, argument);
    case TIOCGICOUNT:
        *(struct serial_icounter_struct *)argument = (struct serial_icounter_struct){
            .overrun = driver->overrun, .frame = driver->framing_errors};
        return 0;
    default: {
        struct termios2 before = {0};
        kernel_ioctl(fd, TCGETS2, &before);
        const int result = kernel_ioctl(fd, request, argument);
        if (result == 0)
            limit_baud(driver, fd, &before);
        return result;
    }
    }
}

INTERCEPT(int, ioctl, (int fd, unsigned long request, ...))
{
    va_list args;
    va_start(args, request);
    void *argument = va_arg(args, void *);
    va_end(args);
    struct fake_driver *driver = attach(fd);
    if (driver == NULL)
        return kernel_ioctl(fd, request, argument);
    /* libserialport keeps a request in an int, and the kernel reads only that much of it. */
    return detach(driver, driver_ioctl(driver, fd, (unsigned)request, argument));
}

/* The C library's termios begins with the same four flag words as the kernel's. */
INTERCEPT(int, tcgetattr, (int fd, struct termios *settings))
{
    const int result = REAL(tcgetattr)(fd, settings);
    struct fake_driver *driver = result == 0 ? attach(fd) : NULL;
    if (driver == NULL)
        return result;
    settings->c_cflag = (settings->c_cflag & ~FRAMING_FLAGS) | driver->framing;
    return detach(driver, 0);
}

INTERCEPT(int, tcsetattr, (int fd, int when, const struct termios *settings))
{
    struct fake_driver *driver = attach(fd);
    if (driver == NULL)
        return REAL(tcsetattr)(fd, when, settings);
    struct termios2 before = {0};
    kernel_ioctl(fd, TCGETS2, &before);
    /* EINVAL says that the pty dropped the framing; the rest was set. */
    if (REAL(tcsetattr)(fd, when, settings) != 0 && errno != EINVAL)
        return detach(driver, -1);
    if (!driver->only_8n1)
        driver->framing = settings->c_cflag & FRAMING_FLAGS;
    limit_baud(driver, fd, &before);
    return detach(driver, 0);
}
