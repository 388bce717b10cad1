#include "knob_command.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wirelag/base/clock.h"
#include "wirelag/base/text.h"
#include "wirelag/link/spawn.h"
#include "wirelag/profile/profile.h"

enum wl_status wl_knob_command_start(struct wl_knob_command *command, const char *script,
                                     const char *value, struct wl_error *err)
{
    char variable[sizeof "WIRELAG_VALUE=" + WL_KNOB_VALUE_SIZE];
    snprintf(variable, sizeof variable, "WIRELAG_VALUE=%s", value);
    const int error = wl_spawn(script, variable, NULL, &command->output_fd, &command->pid);
    if (error != 0) {
        command->pid = 0;
        return wl_fail(err, WL_ERR_LINK, "cannot run its command: %s", strerror(error));
    }
    command->lines.len = 0;
    command->last_line[0] = '\0';
    return WL_OK;
}

static void take_line(void *context, const char *line, size_t len)
{
    struct wl_knob_command *command = context;
    char plain[WL_SPARK_LINE_MAX + 1];
    const size_t plain_len = wl_text_plain(plain, line, len);
    if (plain_len == 0)
        return;
    wl_text_printable(command->last_line, sizeof command->last_line, plain, plain_len);
    command->show_line(command->context, plain, plain_len);
}

bool wl_knob_command_poll(struct wl_knob_command *command, enum wl_status *status,
                          struct wl_error *err)
{
    int how = 0;
    const bool ended = waitpid(command->pid, &how, WNOHANG) != 0;
    uint8_t bytes[65536];
    const ssize_t len = read(command->output_fd, bytes, sizeof bytes);
    if (len > 0)
        wl_spark_split(&command->lines, bytes, (size_t)len, take_line, command);
    if (!ended)
        return false;
    wl_spark_split_flush(&command->lines, take_line, command);
    close(command->output_fd);
    command->pid = 0;
    *status = WL_OK;
    if (!WIFEXITED(how) || WEXITSTATUS(how) != 0)
        *status = wl_fail(err, WL_ERR_LINK, "its command ended with %s %d%s%s",
                          WIFEXITED(how) ? "status" : "signal",
                          WIFEXITED(how) ? WEXITSTATUS(how) : WTERMSIG(how),
                          command->last_line[0] != '\0' ? ": " : "", command->last_line);
    return true;
}

void wl_knob_command_end(struct wl_knob_command *command)
{
    if (command->pid == 0)
        return;
    kill(-command->pid, SIGINT);
    const int64_t end_ns = wl_now_ns() + 2 * WL_S;
    enum wl_status status = WL_OK;
    struct wl_error err;
    while (!wl_knob_command_poll(command, &status, &err)) {
        if (wl_now_ns() > end_ns)
            kill(-command->pid, SIGKILL);
        wl_poll_until(NULL, 0, wl_now_ns() + 10 * WL_MS);
    }
}

static void keep_line(void *context, const char *line, size_t len)
{
    *(struct wl_phrase *)context = wl_phrase("%.*s", (int)len, line);
}

struct wl_phrase wl_checkout_commit(void)
{
    static const char script[] = "exec git describe --always --dirty --exclude='*' 2>/dev/null";
    struct wl_phrase commit = {""};
    struct wl_knob_command git = {.show_line = keep_line, .context = &commit};
    struct wl_error ignored;
    enum wl_status status = wl_knob_command_start(&git, script, "", &ignored);
    const int64_t end_ns = wl_now_ns() + 3 * WL_S;
    while (status == WL_OK && !wl_knob_command_poll(&git, &status, &ignored) &&
           wl_now_ns() < end_ns)
        wl_poll_until(NULL, 0, wl_now_ns() + WL_MS);
    wl_knob_command_end(&git);
    return commit;
}
