/* The simulated board: a small modal editor behind a modelled UART. It is a state machine on the
 * caller's clock, with no thread, no sleeping and no allocation after wl_sim_new. What it sends,
 * and when, does not depend on how often it is asked. Times must not go backwards. */
#pragma once

#include <stdbool.h>

#include "wirelag/base/clock.h"
#include "wirelag/base/error.h"
#include "wirelag/base/line.h"

#define WL_SIM_COLUMNS 80
#define WL_SIM_ROWS 24
#define WL_SIM_FIFO_MAX 4096
#define WL_SIM_BUFFER_MAX 65536
#define WL_SIM_VALUE_SIZE 32

/* How the firmware holds to its `fps`. */
enum wl_sim_pacing {
    WL_SIM_TICK,     /* frames start only on a free-running timer */
    WL_SIM_SLEEP,    /* it looks for keys, draws if need be, and sleeps for a frame's time */
    WL_SIM_THROTTLE, /* it draws at once, unless the last frame began less than that ago */
};

/* Start from wl_sim_defaults. wl_sim_set keeps each field within its limits. */
struct wl_sim_config {
    struct wl_line line;   /* the board's side; the baud rate is never 0 */
    uint32_t fps;          /* 0 for no cap */
    uint32_t pacing;       /* an enum wl_sim_pacing */
    bool drain;            /* empties the RX FIFO while blocked on TX */
    bool coalesce;         /* one frame may show several keys */
    bool full_repaint;     /* a frame writes every cell, not only those that changed */
    bool scroll_region;    /* rows that move are moved by the terminal, not written again */
    bool profiler;         /* prints a SPARK profiler run from 1 s to 9 s after each start */
    bool stages;           /* follows each response with a stage string */
    int64_t think_ns;      /* for each byte of input */
    int64_t clock_ns;      /* the period of a status clock; 0 for none */
    int64_t boot_ns;       /* how long it is deaf and silent after each start */
    uint32_t fifo_bytes;   /* of the RX FIFO */
    uint32_t buffer_bytes; /* of the send buffer; a write blocks until the rest fits in it */
    uint32_t drop;         /* ignores every Nth character typed in insert mode; 0 for none */
    uint32_t seed;         /* of the profiler's noise */
};

/* 115200 8N1, a 30 fps tick, draining, coalescing, changed cells only, with the profiler. */
struct wl_sim_config wl_sim_defaults(void);

/* Applies "NAME=VALUE", such as "fps=60". Fails with WL_ERR_USAGE and changes nothing. */
enum wl_status wl_sim_set(struct wl_sim_config *config, const char *assignment,
                          struct wl_error *err);

/* Writes a setting as wl_sim_set reads it ("30", "off", "changed"). False for an unknown name. */
bool wl_sim_get(const struct wl_sim_config *config, const char *name, char out[WL_SIM_VALUE_SIZE]);

/* The settings' names by index, then NULL. */
const char *wl_sim_setting_name(size_t index);

struct wl_sim;

/* Powers a board up at `now_ns`. NULL when out of memory. */
struct wl_sim *wl_sim_new(const struct wl_sim_config *config, int64_t now_ns);
void wl_sim_free(struct wl_sim *sim);

/* The host hands bytes to its driver, which holds 4,096. Returns how many it took. */
size_t wl_sim_write(struct wl_sim *sim, int64_t now_ns, const uint8_t *bytes, size_t len);

/* Takes bytes that have reached the host by `now_ns`. Past 64 KiB unread, new ones are lost. */
size_t wl_sim_read(struct wl_sim *sim, int64_t now_ns, uint8_t *bytes, size_t size);

/* Unless the host writes, a read before this time finds nothing; one at this time may. It is in the
 * past while bytes wait to be read, and WL_NEVER when the board has nothing to do. */
int64_t wl_sim_next_ns(const struct wl_sim *sim);

/* Sets the host's side of the line. While the two sides differ by over 3%, bytes are garbled both
 * ways. At 0, as it starts, the host always follows the board. */
void wl_sim_set_host_baud(struct wl_sim *sim, int64_t now_ns, uint32_t baud);

/* Starts the board again, with its first text, in normal mode. Its settings stay as they are. */
void wl_sim_reset(struct wl_sim *sim, int64_t now_ns);

/* For a terminal that joins late: the profiler starts over, and the editor draws its whole screen
 * at the next key or in 100 ms, by when the terminal has set up and flushed its port. */
void wl_sim_greet(struct wl_sim *sim, int64_t now_ns);

/* The truth that a measurement can be held against, as of the last call that gave a time. */
struct wl_sim_counters {
    uint64_t keys;    /* bytes that the editor handled */
    uint64_t overrun; /* bytes lost to a full RX FIFO */
    uint64_t dropped; /* characters ignored because of `drop` */
    uint64_t frames;
};

const struct wl_sim_counters *wl_sim_counters(const struct wl_sim *sim);
const struct wl_sim_config *wl_sim_config(const struct wl_sim *sim); /* with typed changes */
