/* Serial ports for tests. Under the preload shim of tests/link/shim a program sees these ports, in
 * /dev and in sysfs, and none of the machine's own. Each is a pty with a made-up driver, which the
 * unmodified libserialport accepts. Any failure to set up aborts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define FAKE_ROOT_VARIABLE "WIRELAG_SHIM_ROOT"

/* A driver's state, shared between the test and the program under the shim. */
struct fake_driver {
    int pins;        /* TIOCM_ bits */
    int history[16]; /* each new value of `pins` */
    int history_len;
    unsigned framing; /* the termios bits that a pty does not keep */
    int serial_flags;
    int latency_timer_ms; /* while the low-latency flag is off; 0 if there is no timer */
    char latency_path[256];
    int overrun;
    int framing_errors;
    int unsent; /* bytes that never leave, as under flow control */

    /* What it cannot do. Like a real driver, it keeps its old line and reports success. */
    uint32_t max_baud;
    bool only_8n1;
    bool no_low_latency;
    bool no_pins;
};

struct fake_port {
    const char *name;     /* such as ttyUSB0, ttyACM1 or ttyS0, which decides the kind */
    const char *pty;      /* the path of the pty behind it; NULL for a port that is only listed */
    const char *serial;   /* may be NULL */
    const char *product;  /* NULL: "FT232R USB UART" */
    const char *driver;   /* NULL: ftdi_sio, or cdc_acm for a ttyACM */
    int socket;           /* the USB socket's number */
    int interface;        /* ports in one socket belong to one adapter */
    int latency_timer_ms; /* 0 for none */
    bool absent;          /* a built-in UART's address with no chip at it */
};

/* Words to put before a shell command to run it under the shim: "env LD_PRELOAD=... ...". */
const char *shim_env(void);

/* Puts this program itself under the shim, by starting it again. Call it first in main. */
void shim_enter(char **argv);

/* Makes /dev/NAME appear, and for USB with a serial number /dev/serial/by-id/usb-SERIAL-ifNN.
 * Returns the driver, which stays valid, or NULL if there is no pty. */
struct fake_driver *fake_port_plug(const struct fake_port *port);

/* Takes the names away. Closing the pty's master is what an open port notices. */
void fake_port_unplug(const struct fake_port *port);
void fake_port_unplug_all(void);

/* Where the shim sends a path such as /var/lock/LCK..ttyUSB0. Valid as scratch_path's are. */
const char *fake_path(const char *path);

struct fake_pty {
    int master; /* blocking */
    char path[64];
};

struct fake_pty fake_pty_open(void);
