/* A shell command on a pty of its own. */
#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "stream.h"
#include "wirelag/clock.h"

#define HANGUP_GRACE_NS (500 * WL_MS)
#define KILL_GRACE_NS (500 * WL_MS)
#define RECHECK_NS WL_MS

/* Readline draws nothing unless it finds ECHO set. But an echo by the kernel would be timed in
 * place of the command's own, so EXTPROC has the kernel pass input on untouched. */
static bool claim_to_echo(int master)
{
    struct termios settings;
    if (tcgetattr(master, &settings) != 0)
        return false;
    settings.c_lflag |= ECHO | EXTPROC;
    return tcsetattr(master, TCSANOW, &settings) == 0;
}

void wl_child_follow_mode(const struct wl_child *child)
{
    struct termios settings;
    if (tcgetattr(child->master, &settings) != 0 ||
        (settings.c_lflag & (ECHO | EXTPROC)) != EXTPROC)
        return;
    settings.c_lflag &= ~(tcflag_t)EXTPROC;
    tcsetattr(child->master, TCSANOW, &settings);
}

enum wl_status wl_child_start(struct wl_child *child, const struct wl_link_config *config,
                              struct wl_error *err)
{
    const struct winsize size = {
        .ws_row = config->rows != 0 ? config->rows : 24,
        .ws_col = config->columns != 0 ? config->columns : 80,
    };
    child->master = wl_pty_open(child->terminal);
    const bool opened = child->master >= 0 && ioctl(child->master, TIOCSWINSZ, &size) == 0 &&
                        claim_to_echo(child->master);
    const int error =
        opened ? wl_spawn(config->address, "TERM=xterm", child->terminal, NULL, &child->pid)
               : errno;
    if (opened && error == 0)
        return WL_OK;
    if (child->master >= 0)
        close(child->master);
    return wl_fail(err, WL_ERR_LINK, "cannot %s the command: %s",
                   opened ? "start" : "make a terminal for", strerror(error));
}

static void describe_end(const siginfo_t *end, char *how, size_t size)
{
    if (end->si_pid == 0)
        snprintf(how, size, "the command ended");
    else if (end->si_code != CLD_EXITED)
        snprintf(how, size, "the command was killed by signal %d", end->si_status);
    else
        snprintf(how, size, "the command exited with status %d%s", end->si_status,
                 end->si_status == 127   ? " (command not found)"
                 : end->si_status == 126 ? " (not executable)"
                                         : "");
}

bool wl_child_ended(const struct wl_child *child, int64_t deadline_ns, char *how, size_t size)
{
    for (;; wl_pause_ns(RECHECK_NS)) {
        /* It stays unreaped, so that no stranger can be given the id of its group. */
        siginfo_t end = {0};
        if (waitid(P_PID, (id_t)child->pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0 ||
            end.si_pid != 0) {
            if (how != NULL)
                describe_end(&end, how, size);
            return true;
        }
        if (wl_now_ns() >= deadline_ns)
            return false;
    }
}

bool wl_child_discard(const struct wl_child *child, int64_t deadline_ns)
{
    struct wl_stream output = {.fd = child->master};
    do {
        uint8_t bytes[4096];
        wl_stream_poll(&output, POLLIN, -1, deadline_ns);
        if (wl_stream_read(&output, bytes, sizeof bytes) == WL_LINK_DOWN)
            return true;
    } while (wl_now_ns() < deadline_ns);
    return false;
}

static bool has_unread_input(const struct wl_child *child)
{
    struct pollfd input = {
        .fd = open(child->terminal, O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC),
        .events = POLLIN,
    };
    if (input.fd < 0)
        return false;
    const bool unread = poll(&input, 1, 0) > 0;
    close(input.fd);
    return unread;
}

void wl_child_let_read(const struct wl_child *child, int64_t deadline_ns)
{
    while (has_unread_input(child) && wl_now_ns() < deadline_ns)
        if (wl_child_discard(child, wl_now_ns() + RECHECK_NS))
            return;
}

void wl_child_stop(struct wl_child *child)
{
    const int64_t deadline_ns = wl_now_ns() + HANGUP_GRACE_NS;
    kill(-child->pid, SIGHUP);
    kill(-child->pid, SIGCONT);
    /* The shell may go at once, while an editor under it still has files to clear away. */
    if (wl_child_discard(child, deadline_ns))
        wl_child_ended(child, deadline_ns, NULL, 0);
    kill(-child->pid, SIGKILL);
    close(child->master);
    if (wl_child_ended(child, wl_now_ns() + KILL_GRACE_NS, NULL, 0))
        waitpid(child->pid, NULL, WNOHANG);
}
