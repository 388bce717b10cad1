/* A byte stream to a board. One thread at a time may use a link. Waiting, reading and writing
 * never allocate or lock; opening, releasing and reopening may. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "wirelag/base/error.h"
#include "wirelag/base/line.h"

#define WL_LINK_DOWN (-1)

enum wl_link_kind { WL_LINK_PORT, WL_LINK_EXEC, WL_LINK_TCP };
enum wl_pin { WL_PIN_LEAVE, WL_PIN_ON, WL_PIN_OFF };

struct wl_link_config {
    enum wl_link_kind kind;
    /* A port (the path of a serial port or pty, rfc2217://HOST:PORT or socket://HOST:PORT), a shell
     * command or HOST:PORT; copied. */
    const char *address;
    struct wl_line line; /* exec: paces both ways unless the baud rate is 0 */
    enum wl_pin dtr;
    enum wl_pin rts;
    bool low_latency; /* ask the driver for it while the port is open */
    uint16_t columns; /* of the terminal that a command gets */
    uint16_t rows;
};

/* What is known of an open link. */
struct wl_link_info {
    char device[256];           /* what was really opened, such as /dev/ttyUSB1 behind a symlink */
    char warning[400];          /* empty, or a sentence about something that distorts the figures */
    struct wl_line line;        /* as read back */
    int latency_timer_ms;       /* the adapter's now, or -1 if it has none */
    int latency_timer_found_ms; /* the same before the link asked for low latency */
    bool can_reopen;            /* false where going down is final, as when a command exits */
    bool has_wire;              /* a serial port of this machine: no pty, command or network */
    bool over_network;          /* TCP lies between here and the board, and is in every time */
};

/* The host driver's own losses since the link was opened, across reopenings. */
struct wl_link_counters {
    uint64_t overrun;
    uint64_t buffer_overrun;
    uint64_t framing;
    uint64_t parity;
};

struct wl_link;

/* A kind of link; see the functions of the same names. Those after `close` may be NULL. */
struct wl_link_ops {
    void (*wait)(struct wl_link *link, int wake_fd, int64_t deadline_ns);
    ssize_t (*read)(struct wl_link *link, uint8_t *bytes, size_t size);
    ssize_t (*write)(struct wl_link *link, const uint8_t *bytes, size_t len);
    void (*close)(struct wl_link *link);
    void (*release)(struct wl_link *link);
    enum wl_status (*reopen)(struct wl_link *link, struct wl_error *err);
    enum wl_status (*set_baud)(struct wl_link *link, uint32_t baud, struct wl_error *err);
    enum wl_status (*reset_board)(struct wl_link *link, struct wl_error *err);
    bool (*counters)(struct wl_link *link, struct wl_link_counters *counters);
};

/* Each kind of link starts with this. */
struct wl_link {
    const struct wl_link_ops *ops;
    struct wl_link_info info;
    int fd;                /* non-blocking; -1 while released, and for a kind that has none */
    bool hung_up;          /* the last wait saw that the other end is gone */
    char down_reason[160]; /* set by a read or write that returns WL_LINK_DOWN */
    bool relayed; /* set when a paced link sends on bytes that had to wait for this thread */
    /* For the caller to set while nothing that a person typed has been sent. Closing then removes
     * the rescue files that a command's editor leaves when it is hung up on. */
    bool edits_are_disposable;
};

/* For a kind of link: `size` bytes that start with a link, or NULL. They are zeroed by writing to
 * them, so that measuring meets no page fault there. */
void *wl_link_new(size_t size, const struct wl_link_ops *ops, const char *device,
                  const struct wl_line *line, struct wl_error *err);

/* Sends nothing and discards no input. Fails with WL_ERR_LINK, or WL_ERR_USAGE for a malformed
 * address.
 */
enum wl_status wl_link_open(const struct wl_link_config *config, struct wl_link **link,
                            struct wl_error *err);

/* Lets the last bytes leave, puts the adapter's latency back and frees the link; a port keeps its
 * line settings, and a command is ended. Takes two seconds at most. Accepts NULL. */
void wl_link_close(struct wl_link *link);

/* Sleeps until a read may have something, `wake_fd` (or -1) is readable, or the deadline on
 * wl_now_ns's clock. May return early. */
void wl_link_wait(struct wl_link *link, int wake_fd, int64_t deadline_ns);

/* Neither blocks. They return the bytes moved, which may be 0, or WL_LINK_DOWN. A paced link moves
 * written bytes on only during waits and reads. */
ssize_t wl_link_read(struct wl_link *link, uint8_t *bytes, size_t size);
ssize_t wl_link_write(struct wl_link *link, const uint8_t *bytes, size_t len);

/* Lets go of the device, for a flashing tool or after it went down, and makes one attempt to take
 * it back. In between only reopening and closing are allowed. A link with nothing to let go of
 * stays as it is, and reopening it succeeds unless it is down for good. */
void wl_link_release(struct wl_link *link);
enum wl_status wl_link_reopen(struct wl_link *link, struct wl_error *err);

/* Moves the host's side of the line, also for later reopenings. A failure leaves it as it was. */
enum wl_status wl_link_set_baud(struct wl_link *link, uint32_t baud, struct wl_error *err);

/* Pulses the modem lines that reset most boards. Blocks for about 100 ms. */
enum wl_status wl_link_reset_board(struct wl_link *link, struct wl_error *err);

/* False where the driver keeps no counters, or may not and has counted nothing. */
bool wl_link_counters(struct wl_link *link, struct wl_link_counters *counters);
