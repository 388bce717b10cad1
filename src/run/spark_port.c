/* --spark-port: profiler lines from a second UART, which may go away and come back. */
#include "state.h"

enum wl_status wl_run_spark_open(struct wl_run *run, struct wl_error *err)
{
    const struct wl_args *args = run->setup.args;
    const struct wl_link_config config = {
        .kind = WL_LINK_PORT,
        .address = wl_arg_text(args, "spark-port"),
        .line = WL_LINE_8N1((uint32_t)wl_arg_count(args, "spark-baud")),
    };
    return config.address == NULL ? WL_OK : wl_link_open(&config, &run->spark_link, err);
}

static void take_line(void *context, const char *line, size_t len)
{
    struct wl_run *run = context;
    struct wl_event event = wl_event_text(WL_EVENT_PROFILER, wl_run_elapsed_ns(run), "", line);
    event.value_len = len;
    wl_run_deliver(run, &event);
}

void wl_run_spark_pump(struct wl_run *run)
{
    struct wl_error err;
    if (run->spark_retry_ns != 0) {
        if (wl_now_ns() >= run->spark_retry_ns)
            run->spark_retry_ns =
                wl_link_reopen(run->spark_link, &err) == WL_OK ? 0 : wl_now_ns() + WL_S / 4;
        return;
    }
    uint8_t bytes[4096];
    ssize_t len = 0;
    for (int reads = 0;
         reads < 16 && (len = wl_link_read(run->spark_link, bytes, sizeof bytes)) > 0; reads++)
        wl_spark_split(&run->spark_lines, bytes, (size_t)len, take_line, run);
    if (len != WL_LINK_DOWN)
        return;
    wl_run_say(run, WL_EVENT_WARNING, "spark-port", "--spark-port went away: %s",
               run->spark_link->down_reason);
    wl_link_release(run->spark_link);
    run->spark_retry_ns = wl_now_ns();
}
