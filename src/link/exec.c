/* A link to a command, direct or through a modelled UART. */
#include <stdlib.h>

#include "child.h"
#include "kinds.h"
#include "pacer.h"
#include "stream.h"
#include "wirelag/clock.h"

#define EXIT_CHECK_NS (250 * WL_MS)
#define EXIT_STATUS_WAIT_NS WL_S
#define LAST_KEYS_WAIT_NS (500 * WL_MS)
#define LAST_KEYS_EFFECT_NS (50 * WL_MS)

struct exec_link {
    struct wl_stream stream;
    struct wl_child child;
    bool typed;        /* anything was ever written */
    bool exited;       /* seen while something that it left behind kept the terminal open */
    bool output_ended; /* all that remains of it is in `from_child` */
    bool input_full;   /* the pty takes no more until the command reads */
    int64_t exit_check_ns;
    struct wl_pacer to_child;
    struct wl_pacer from_child;
};

static bool is_paced(const struct exec_link *exec)
{
    return exec->stream.link.info.line.baud != 0;
}

/* Hands the command the bytes that have crossed the line. */
static void deliver_input(struct exec_link *exec)
{
    uint8_t bytes[WL_PACER_SIZE];
    const size_t len = wl_pacer_peek(&exec->to_child, bytes, sizeof bytes, wl_now_ns());
    if (len == 0)
        return;
    wl_child_follow_mode(&exec->child);
    const ssize_t written = wl_stream_write(&exec->stream, bytes, len);
    const size_t gone = written == WL_LINK_DOWN ? len : (size_t)written;
    wl_pacer_drop(&exec->to_child, gone);
    exec->input_full = gone < len;
    exec->stream.link.relayed |= gone > 0;
}

static size_t read_output(struct exec_link *exec, uint8_t *bytes, size_t size)
{
    if (exec->output_ended || size == 0)
        return 0;
    const ssize_t len = wl_stream_read(&exec->stream, bytes, size);
    if (len > 0)
        return (size_t)len;
    exec->output_ended = len == WL_LINK_DOWN || exec->exited;
    return 0;
}

/* Output that finds no room stays in the pty, and in the end blocks the command. */
static size_t read_paced(struct exec_link *exec, uint8_t *bytes, size_t size)
{
    deliver_input(exec);
    uint8_t output[WL_PACER_SIZE];
    const size_t output_len = read_output(exec, output, wl_pacer_room(&exec->from_child));
    const int64_t now_ns = wl_now_ns();
    exec->stream.link.relayed |= output_len > 0 && exec->from_child.free_ns < now_ns;
    wl_pacer_write(&exec->from_child, output, output_len, now_ns);

    const size_t len = wl_pacer_peek(&exec->from_child, bytes, size, now_ns);
    wl_pacer_drop(&exec->from_child, len);
    return len;
}

static ssize_t exec_read(struct wl_link *link, uint8_t *bytes, size_t size)
{
    struct exec_link *exec = (struct exec_link *)link;
    const size_t len =
        is_paced(exec) ? read_paced(exec, bytes, size) : read_output(exec, bytes, size);
    if (len > 0 || !exec->output_ended || exec->from_child.count > 0)
        return (ssize_t)len;

    /* A process closes its files a moment before its status can be had. */
    if (link->down_reason[0] != '\0' ||
        wl_child_ended(&exec->child, wl_now_ns() + EXIT_STATUS_WAIT_NS, link->down_reason,
                       sizeof link->down_reason))
        return WL_LINK_DOWN;
    return wl_stream_down(&exec->stream, "the command closed its terminal");
}

static ssize_t exec_write(struct wl_link *link, const uint8_t *bytes, size_t len)
{
    struct exec_link *exec = (struct exec_link *)link;
    if (link->down_reason[0] != '\0')
        return WL_LINK_DOWN;
    exec->typed = true;
    if (is_paced(exec))
        return (ssize_t)wl_pacer_write_keys(&exec->to_child, bytes, len, wl_now_ns());

    wl_child_follow_mode(&exec->child);
    /* The end is for a read to report, after the last output. */
    const ssize_t written = wl_stream_write(&exec->stream, bytes, len);
    return written == WL_LINK_DOWN ? (ssize_t)len : written;
}

static void exec_wait(struct wl_link *link, int wake_fd, int64_t deadline_ns)
{
    struct exec_link *exec = (struct exec_link *)link;
    short events = 0;
    if (exec->output_ended || exec->exited) {
        if (exec->from_child.count == 0)
            return;
    } else {
        if (wl_pacer_room(&exec->from_child) > 0)
            events = exec->input_full ? POLLIN | POLLOUT : POLLIN;
        if (!exec->input_full)
            deadline_ns = wl_min_ns(deadline_ns, wl_pacer_next_ns(&exec->to_child));
        deadline_ns = wl_min_ns(deadline_ns, exec->exit_check_ns);
    }
    deadline_ns = wl_min_ns(deadline_ns, wl_pacer_next_ns(&exec->from_child));

    const bool ready = wl_stream_poll(&exec->stream, events, wake_fd, deadline_ns);
    if (exec->to_child.count > 0)
        deliver_input(exec);
    if (!ready && wl_now_ns() >= exec->exit_check_ns) {
        exec->exited = wl_child_ended(&exec->child, 0, NULL, 0);
        exec->exit_check_ns = wl_now_ns() + EXIT_CHECK_NS;
    }
}

static enum wl_status exec_set_baud(struct wl_link *link, uint32_t baud, struct wl_error *err)
{
    struct exec_link *exec = (struct exec_link *)link;
    (void)err;
    link->info.line.baud = baud;
    wl_pacer_set_line(&exec->to_child, &link->info.line);
    wl_pacer_set_line(&exec->from_child, &link->info.line);
    return WL_OK;
}

/* The last keys erase what was typed and leave insert mode, so they should not be cut off. */
static void finish_typing(struct exec_link *exec)
{
    const int64_t deadline_ns = wl_now_ns() + LAST_KEYS_WAIT_NS;
    while (exec->to_child.count > 0 && wl_now_ns() < deadline_ns) {
        const int64_t next_ns = wl_max_ns(wl_pacer_next_ns(&exec->to_child), wl_now_ns() + WL_MS);
        if (wl_child_discard(&exec->child, wl_min_ns(next_ns, deadline_ns)))
            return;
        deliver_input(exec);
    }
    wl_child_let_read(&exec->child, deadline_ns);
    wl_child_discard(&exec->child, wl_now_ns() + LAST_KEYS_EFFECT_NS);
}

static void exec_close(struct wl_link *link)
{
    struct exec_link *exec = (struct exec_link *)link;
    if (exec->typed)
        finish_typing(exec);
    wl_child_stop(&exec->child);
    free(exec);
}

enum wl_status wl_exec_link_open(const struct wl_link_config *config, struct wl_link **link,
                                 struct wl_error *err)
{
    static const struct wl_link_ops ops = {
        .wait = exec_wait,
        .read = exec_read,
        .write = exec_write,
        .close = exec_close,
        .set_baud = exec_set_baud,
    };
    struct exec_link *exec = malloc(sizeof *exec);
    if (exec == NULL)
        return wl_fail(err, WL_ERR_LINK, "out of memory");
    /* Unlike calloc, this touches the queues, so that measuring meets no page fault in them. */
    *exec = (struct exec_link){.to_child.line = config->line, .from_child.line = config->line};
    wl_stream_init(&exec->stream, &ops, config);
    if (wl_child_start(&exec->child, config, err) != WL_OK) {
        free(exec);
        return WL_ERR_LINK;
    }
    exec->stream.fd = exec->child.master;
    *link = &exec->stream.link;
    return WL_OK;
}
