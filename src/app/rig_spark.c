/* --spark-port: profiler lines from a second UART, which may go away and come back. */
#include "rig_state.h"

enum wl_status wl_rig_spark_open(struct wl_rig *rig, struct wl_error *err)
{
    const struct wl_args *args = rig->setup.args;
    const struct wl_link_config config = {
        .kind = WL_LINK_PORT,
        .address = wl_arg_text(args, "spark-port"),
        .line = WL_LINE_8N1((uint32_t)wl_arg_count(args, "spark-baud")),
    };
    return config.address == NULL ? WL_OK : wl_link_open(&config, &rig->spark_link, err);
}

static void take_line(void *context, const char *line, size_t len)
{
    struct wl_rig *rig = context;
    struct wl_event event = wl_event_text(WL_EVENT_PROFILER, wl_rig_elapsed_ns(rig), "", line);
    event.value_len = len;
    wl_rig_deliver(rig, &event);
}

void wl_rig_spark_pump(struct wl_rig *rig)
{
    struct wl_error err;
    if (rig->spark_retry_ns != 0) {
        if (wl_now_ns() >= rig->spark_retry_ns)
            rig->spark_retry_ns =
                wl_link_reopen(rig->spark_link, &err) == WL_OK ? 0 : wl_now_ns() + WL_S / 4;
        return;
    }
    uint8_t bytes[4096];
    ssize_t len = 0;
    for (int reads = 0;
         reads < 16 && (len = wl_link_read(rig->spark_link, bytes, sizeof bytes)) > 0; reads++)
        wl_spark_split(&rig->spark_lines, bytes, (size_t)len, take_line, rig);
    if (len != WL_LINK_DOWN)
        return;
    wl_rig_say(rig, WL_EVENT_WARNING, "spark-port", "--spark-port went away: %s",
               rig->spark_link->down_reason);
    wl_link_release(rig->spark_link);
    rig->spark_retry_ns = wl_now_ns();
}
