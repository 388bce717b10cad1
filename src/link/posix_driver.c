/* Terminal drivers through termios alone, which has no low-latency flag and no counters. */
#include <errno.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "system.h"

const unsigned wl_driver_stick_parity = 0;

/* On macOS and the BSDs a rate is its own code, so that the ones missing here work too. */
static const bool codes_are_rates = B9600 == 9600;

static const struct {
    uint32_t baud;
    speed_t code;
} rates[] = {
    {300, B300},     {1200, B1200},   {2400, B2400},   {4800, B4800},     {9600, B9600},
    {19200, B19200}, {38400, B38400}, {57600, B57600}, {115200, B115200}, {230400, B230400},
};

bool wl_driver_set_baud(int fd, uint32_t baud)
{
    speed_t code = codes_are_rates ? baud : B0;
    for (size_t i = 0; i < WL_COUNT(rates); i++)
        if (rates[i].baud == baud)
            code = rates[i].code;
    struct termios settings;
    return code != B0 && tcgetattr(fd, &settings) == 0 && cfsetispeed(&settings, code) == 0 &&
           cfsetospeed(&settings, code) == 0 && tcsetattr(fd, TCSANOW, &settings) == 0;
}

bool wl_driver_get_baud(int fd, uint32_t *baud)
{
    struct termios settings;
    if (tcgetattr(fd, &settings) != 0)
        return false;
    const speed_t code = cfgetospeed(&settings);
    *baud = codes_are_rates ? (uint32_t)code : 0;
    for (size_t i = 0; i < WL_COUNT(rates); i++)
        if (rates[i].code == code)
            *baud = rates[i].baud;
    if (*baud == 0)
        errno = ENOTSUP;
    return *baud != 0;
}

bool wl_driver_is_exclusive(int fd)
{
    (void)fd;
    return false;
}

bool wl_driver_set_low_latency(int fd, bool on)
{
    (void)fd;
    (void)on;
    return false;
}

bool wl_driver_counters(int fd, struct wl_link_counters *counters)
{
    (void)fd;
    (void)counters;
    return false;
}

bool wl_driver_is_sending(int fd)
{
    int queued = 0;
    return ioctl(fd, TIOCOUTQ, &queued) == 0 && queued > 0;
}
