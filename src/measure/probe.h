/* The probe: a state machine over bytes and time that drives the editor and decides the samples.
 * It has no clock of its own and never waits, and it allocates only in wl_probe_new. Times must be
 * positive and must not go backwards. */
#ifndef WIRELAG_MEASURE_PROBE_H
#define WIRELAG_MEASURE_PROBE_H

#include "wirelag/measure.h"

struct wl_probe_io {
    void *context;
    /* Returns how many bytes the link took. `sent_ns` is the time just before it did. */
    size_t (*write)(void *context, const uint8_t *bytes, size_t len, int64_t *sent_ns);
    void (*emit)(void *context, const struct wl_event *event);
    enum wl_status (*set_baud)(void *context, uint32_t baud, struct wl_error *err);
};

struct wl_probe;

/* `config` must outlive it. NULL when out of memory. It starts with its link down. */
struct wl_probe *wl_probe_new(const struct wl_measure_config *config, struct wl_probe_io io);
void wl_probe_free(struct wl_probe *probe);

/* The memory that it takes, without the screen model. */
size_t wl_probe_size_bytes(void);

/* The link is there, or the board behind it has been reset. */
void wl_probe_link_up(struct wl_probe *probe, const struct wl_link_info *info, int64_t now_ns);
void wl_probe_link_down(struct wl_probe *probe, int64_t now_ns);

/* This process did not run for a while, so the stamps on what it reads next are worthless. */
void wl_probe_stalled(struct wl_probe *probe, int64_t duration_ns, int64_t now_ns);

/* False if the order has to wait for the one before. WL_ORDER_STOP never has to. */
bool wl_probe_order(struct wl_probe *probe, const struct wl_order *order, int64_t now_ns);

/* One read of at most 4096 bytes. Tick after each. */
void wl_probe_input(struct wl_probe *probe, const uint8_t *bytes, size_t len, int64_t now_ns);

/* Does what is due, given that all bytes up to `now_ns` have been input. Returns when to tick again
 * if no more come. */
int64_t wl_probe_tick(struct wl_probe *probe, int64_t now_ns);

/* Writes what a tick or an order has left to be sent. Call it last of all before waiting, so that
 * nothing stands between the write and the wait for its answer. */
void wl_probe_flush(struct wl_probe *probe);

struct wl_gauges wl_probe_gauges(const struct wl_probe *probe);

/* Whether a key is being timed. */
bool wl_probe_timing(const struct wl_probe *probe);

#endif
