/* A link to a shell command on a pty of its own, direct or through a modelled UART. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "common.h"
#include "kinds.h"
#include "pacer.h"
#include "rescue.h"
#include "system.h"
#include "wirelag/base/clock.h"
#include "wirelag/link/spawn.h"

#define SIGNAL_GRACE_NS (500 * WL_MS)
#define EXIT_CHECK_NS (250 * WL_MS)
#define EXIT_STATUS_WAIT_NS WL_S
#define LAST_KEYS_WAIT_NS (500 * WL_MS)
#define LAST_KEYS_EFFECT_NS (50 * WL_MS)

struct exec_link {
    struct wl_link link;
    pid_t pid; /* also its session and process group */
    char terminal[WL_PTY_PATH_SIZE];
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
    return exec->link.info.line.baud != 0;
}

/* Output is processed as on any terminal, since many programs end a line with a bare line feed.
 * Readline draws nothing unless it finds ECHO set. But an echo by the kernel would be timed in
 * place of the command's own, so EXTPROC has the kernel pass input on untouched. */
static bool set_modes(int master)
{
    struct termios settings;
    if (tcgetattr(master, &settings) != 0)
        return false;
    settings.c_oflag |= OPOST | ONLCR;
    settings.c_lflag |= ECHO | EXTPROC;
    return tcsetattr(master, TCSANOW, &settings) == 0;
}

/* Once the command has turned the echo off, the kernel may act on the rest of its settings, such as
 * a signal for Ctrl-C. Returns the bytes gone; the end is for a read to report, after the last
 * output. */
static size_t write_input(struct exec_link *exec, const uint8_t *bytes, size_t len)
{
    struct termios settings;
    if (tcgetattr(exec->link.fd, &settings) == 0 &&
        (settings.c_lflag & (ECHO | EXTPROC)) == EXTPROC) {
        settings.c_lflag &= ~(tcflag_t)EXTPROC;
        tcsetattr(exec->link.fd, TCSANOW, &settings);
    }
    const ssize_t written = wl_terminal_link_write(&exec->link, bytes, len);
    return written == WL_LINK_DOWN ? len : (size_t)written;
}

/* Waits up to the deadline. The command stays unreaped, so that no other process can be given the
 * id of its group. */
static bool has_ended(const struct exec_link *exec, int64_t deadline_ns, siginfo_t *end)
{
    for (;; wl_pause_ns(WL_MS)) {
        *end = (siginfo_t){0};
        if (waitid(P_PID, (id_t)exec->pid, end, WEXITED | WNOHANG | WNOWAIT) != 0 ||
            end->si_pid != 0)
            return true;
        if (wl_now_ns() >= deadline_ns)
            return false;
    }
}

/* A process closes its files a moment before its status can be had. */
static void describe_end(const struct exec_link *exec, char *how, size_t size)
{
    siginfo_t end;
    if (!has_ended(exec, wl_now_ns() + EXIT_STATUS_WAIT_NS, &end))
        snprintf(how, size, "the command closed its terminal");
    else if (end.si_pid == 0)
        snprintf(how, size, "the command ended");
    else if (end.si_code != CLD_EXITED)
        snprintf(how, size, "the command was killed by signal %d", end.si_status);
    else
        snprintf(how, size, "the command exited with status %d%s", end.si_status,
                 end.si_status == 127   ? " (command not found)"
                 : end.si_status == 126 ? " (not executable)"
                                        : "");
}

/* Hands the command the bytes that have crossed the line. */
static void deliver_input(struct exec_link *exec)
{
    uint8_t bytes[WL_PACER_SIZE];
    const size_t len = wl_pacer_peek(&exec->to_child, bytes, sizeof bytes, wl_now_ns());
    if (len == 0)
        return;
    const size_t gone = write_input(exec, bytes, len);
    wl_pacer_drop(&exec->to_child, gone);
    exec->input_full = gone < len;
    exec->link.relayed |= gone > 0;
}

static size_t read_output(struct exec_link *exec, uint8_t *bytes, size_t size)
{
    if (exec->output_ended || size == 0)
        return 0;
    const ssize_t len = wl_terminal_link_read(&exec->link, bytes, size);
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
    exec->link.relayed |= output_len > 0 && exec->from_child.free_ns < now_ns;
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
    if (link->down_reason[0] == '\0')
        describe_end(exec, link->down_reason, sizeof link->down_reason);
    return WL_LINK_DOWN;
}

static ssize_t exec_write(struct wl_link *link, const uint8_t *bytes, size_t len)
{
    struct exec_link *exec = (struct exec_link *)link;
    if (link->down_reason[0] != '\0')
        return WL_LINK_DOWN;
    exec->typed = true;
    if (is_paced(exec))
        return (ssize_t)wl_pacer_write_keys(&exec->to_child, bytes, len, wl_now_ns());
    return (ssize_t)write_input(exec, bytes, len);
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

    const bool ready = wl_link_poll(&exec->link, events, wake_fd, deadline_ns);
    if (exec->to_child.count > 0)
        deliver_input(exec);
    if (!ready && wl_now_ns() >= exec->exit_check_ns) {
        exec->exited = has_ended(exec, 0, &(siginfo_t){0});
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

/* Throws output away until the deadline, or until nothing has the terminal open (true). */
static bool discard_output(struct exec_link *exec, int64_t deadline_ns)
{
    do {
        uint8_t bytes[4096];
        wl_link_poll(&exec->link, POLLIN, -1, deadline_ns);
        if (wl_terminal_link_read(&exec->link, bytes, sizeof bytes) == WL_LINK_DOWN)
            return true;
    } while (wl_now_ns() < deadline_ns);
    return false;
}

static bool has_unread_input(const struct exec_link *exec)
{
    const int fd = open(exec->terminal, O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    const bool unread = poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0) > 0;
    close(fd);
    return unread;
}

/* The last keys erase what was typed and leave insert mode, so they should not be cut off. */
static void finish_typing(struct exec_link *exec)
{
    const int64_t deadline_ns = wl_now_ns() + LAST_KEYS_WAIT_NS;
    while ((exec->to_child.count > 0 || has_unread_input(exec)) && wl_now_ns() < deadline_ns) {
        if (discard_output(exec, wl_now_ns() + WL_MS))
            return;
        deliver_input(exec);
    }
    discard_output(exec, wl_now_ns() + LAST_KEYS_EFFECT_NS);
}

static void exec_close(struct wl_link *link)
{
    struct exec_link *exec = (struct exec_link *)link;
    if (exec->typed)
        finish_typing(exec);
    struct wl_rescue_files rescue_files = {0};
    if (link->edits_are_disposable)
        wl_session_inspect(exec->pid, &rescue_files);
    const int64_t deadline_ns = wl_now_ns() + SIGNAL_GRACE_NS;
    siginfo_t end;
    kill(-exec->pid, SIGHUP);
    kill(-exec->pid, SIGCONT);
    /* The shell may go at once, while an editor under it still has files to clear away. */
    if (discard_output(exec, deadline_ns))
        has_ended(exec, deadline_ns, &end);
    kill(-exec->pid, SIGKILL);
    close(link->fd);
    if (has_ended(exec, wl_now_ns() + SIGNAL_GRACE_NS, &end))
        waitpid(exec->pid, NULL, WNOHANG);
    wl_rescue_remove(&rescue_files);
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
    struct exec_link *exec = wl_link_new(sizeof *exec, &ops, config->address, &config->line, err);
    if (exec == NULL)
        return WL_ERR_LINK;
    exec->to_child.line = exec->from_child.line = config->line;
    const struct winsize size = {
        .ws_row = config->rows != 0 ? config->rows : 24,
        .ws_col = config->columns != 0 ? config->columns : 80,
    };
    const int fd = exec->link.fd = wl_pty_open(exec->terminal);
    const bool opened = fd >= 0 && ioctl(fd, TIOCSWINSZ, &size) == 0 && set_modes(fd);
    const int error =
        opened ? wl_spawn(config->address, "TERM=xterm", exec->terminal, NULL, &exec->pid) : errno;
    if (opened && error == 0) {
        *link = &exec->link;
        return WL_OK;
    }
    if (fd >= 0)
        close(fd);
    free(exec);
    return wl_fail(err, WL_ERR_LINK, "cannot %s the command: %s",
                   opened ? "start" : "make a terminal for", strerror(error));
}
