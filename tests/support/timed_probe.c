#include "timed_probe.h"

#include <stdlib.h>

static size_t write_board(void *context, const uint8_t *bytes, size_t len, int64_t *sent_ns)
{
    const struct timed_probe *timed = context;
    return timed->io.write(timed->io.context, bytes, len, sent_ns);
}

static void time_event(void *context, const struct wl_event *event)
{
    const struct timed_probe *timed = context;
    wl_timing_add(timed->timing, event, (struct wl_sink){timed->io.emit, timed->io.context});
}

static enum wl_status set_baud(void *context, uint32_t baud, struct wl_error *err)
{
    const struct timed_probe *timed = context;
    return timed->io.set_baud(timed->io.context, baud, err);
}

struct wl_probe *timed_probe_open(struct timed_probe *timed, const struct wl_probe_config *config,
                                  struct wl_probe_io io)
{
    timed->io = io;
    timed->timing = wl_timing_new(wl_probe_timing_config(config));
    timed->probe =
        wl_probe_new(config, (struct wl_probe_io){timed, write_board, time_event, set_baud});
    if (timed->timing == NULL || timed->probe == NULL)
        abort();
    return timed->probe;
}

void timed_probe_close(struct timed_probe *timed)
{
    wl_probe_free(timed->probe);
    wl_timing_free(timed->timing);
    *timed = (struct timed_probe){0};
}
