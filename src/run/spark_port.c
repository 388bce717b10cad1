#include "spark_port.h"

#include "wirelag/base/clock.h"

enum wl_status wl_spark_port_open(struct wl_spark_port *port, const struct wl_args *args,
                                  struct wl_error *err)
{
    const struct wl_link_config config = {
        .kind = WL_LINK_PORT,
        .address = wl_arg_text(args, "spark-port"),
        .line = WL_LINE_8N1((uint32_t)wl_arg_count(args, "spark-baud")),
    };
    return config.address == NULL ? WL_OK : wl_link_open(&config, &port->link, err);
}

const char *wl_spark_port_pump(struct wl_spark_port *port, wl_spark_line_fn *take, void *context)
{
    struct wl_error err;
    if (port->retry_ns != 0 && wl_now_ns() >= port->retry_ns)
        port->retry_ns = wl_link_reopen(port->link, &err) == WL_OK ? 0 : wl_now_ns() + WL_S / 4;
    if (port->link == NULL || port->retry_ns != 0)
        return NULL;
    uint8_t bytes[4096];
    ssize_t len = 0;
    for (int reads = 0; reads < 16 && (len = wl_link_read(port->link, bytes, sizeof bytes)) > 0;
         reads++)
        wl_spark_split(&port->lines, bytes, (size_t)len, take, context);
    if (len != WL_LINK_DOWN)
        return NULL;
    wl_link_release(port->link);
    port->retry_ns = wl_now_ns();
    return port->link->down_reason;
}
