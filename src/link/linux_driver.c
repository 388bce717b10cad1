/* Linux's terminal ioctls. The kernel's termios clashes with the C library's, so they are kept
 * apart here. */
#include <asm/termbits.h>
#include <linux/serial.h>
#include <sys/ioctl.h>

#include "system.h"

const unsigned wl_driver_stick_parity = CMSPAR;

static tcflag_t baud_code(uint32_t baud)
{
    /* Programs that know only the classic interface cannot read BOTHER. */
    static const struct {
        uint32_t baud;
        tcflag_t code;
    } classic[] = {
        {300, B300},       {1200, B1200},     {2400, B2400},     {4800, B4800},
        {9600, B9600},     {19200, B19200},   {38400, B38400},   {57600, B57600},
        {115200, B115200}, {230400, B230400}, {460800, B460800}, {921600, B921600},
    };
    for (size_t i = 0; i < WL_COUNT(classic); i++)
        if (classic[i].baud == baud)
            return classic[i].code;
    return BOTHER;
}

bool wl_driver_set_baud(int fd, uint32_t baud)
{
    struct termios2 settings;
    if (ioctl(fd, TCGETS2, &settings) != 0)
        return false;
    settings.c_cflag = (settings.c_cflag & ~(tcflag_t)(CBAUD | CIBAUD)) | baud_code(baud);
    settings.c_ispeed = baud;
    settings.c_ospeed = baud;
    return ioctl(fd, TCSETS2, &settings) == 0;
}

bool wl_driver_get_baud(int fd, uint32_t *baud)
{
    struct termios2 settings;
    if (ioctl(fd, TCGETS2, &settings) != 0)
        return false;
    *baud = settings.c_ospeed;
    return true;
}

bool wl_driver_is_exclusive(int fd)
{
    int exclusive = 0;
    return ioctl(fd, TIOCGEXCL, &exclusive) == 0 && exclusive != 0;
}

bool wl_driver_set_low_latency(int fd, bool on)
{
    struct serial_struct serial = {0};
    if (ioctl(fd, TIOCGSERIAL, &serial) != 0 ||
        ((serial.flags & (int)ASYNC_LOW_LATENCY) != 0) == on)
        return false;
    serial.flags ^= (int)ASYNC_LOW_LATENCY;
    return ioctl(fd, TIOCSSERIAL, &serial) == 0;
}

bool wl_driver_counters(int fd, struct wl_link_counters *counters)
{
    struct serial_icounter_struct counts = {0};
    if (ioctl(fd, TIOCGICOUNT, &counts) != 0)
        return false;
    *counters = (struct wl_link_counters){
        .overrun = (uint32_t)counts.overrun,
        .buffer_overrun = (uint32_t)counts.buf_overrun,
        .framing = (uint32_t)counts.frame,
        .parity = (uint32_t)counts.parity,
    };
    return true;
}

bool wl_driver_is_sending(int fd)
{
    int queued = 0;
    unsigned int line_status = 0;
    return (ioctl(fd, TIOCOUTQ, &queued) == 0 && queued > 0) ||
           (ioctl(fd, TIOCSERGETLSR, &line_status) == 0 && (line_status & TIOCSER_TEMT) == 0);
}
