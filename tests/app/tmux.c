#include "tmux.h"

#include <stdio.h>
#include <unistd.h>

#include "wirelag/base/clock.h"
#include "wirelag/base/phrase.h"

static struct result last;
static unsigned servers;

const char *tmux(const char *format, ...)
{
    char command[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(command, sizeof command, format, args);
    va_end(args);
    result_free(&last);
    last = run_shell("unset TMUX NO_COLOR LC_CTYPE; LC_ALL=C.UTF-8 SHELL=/bin/sh "
                     "exec tmux -u -f /dev/null -S tmux-%u %s",
                     servers, command);
    if (last.status != 0)
        fail_msg("tmux %s: %s", command, last.err);
    return last.out;
}

int tmux_open(void **state)
{
    (void)state;
    servers++;
    setenv("XDG_STATE_HOME", scratch_path(wl_phrase("state-%u", servers).text), 1);
    tmux("new-session -d -x 80 -y 24 \"exec env TERM=tmux-256color PS1='ready ' HISTFILE=/dev/null "
         "bash --norc --noprofile --noediting\" \\; set status off \\; resize-window -x 80 -y 24");
    tmux_wait_for("ready");
    return 0;
}

int tmux_close(void **state)
{
    (void)state;
    tmux("kill-server");
    result_free(&last);
    return 0;
}

void tmux_launch(const char *format, ...)
{
    char command[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(command, sizeof command, format, args);
    va_end(args);
    char script[4096];
    const int len = snprintf(script, sizeof script,
                             "stty -g >modes-before\n"
                             "(echo $BASHPID >pid; exec env %s 2>stderr)\n"
                             "status=$?; stty -g >modes-after; echo \"$status.\" >status\n",
                             command);
    write_file(scratch_path("launch"), script, (size_t)len);
    unlink(scratch_path("pid"));
    unlink(scratch_path("status"));
    /* A shell without job control, so that nothing but the program puts the modes back. */
    tmux("send-keys 'clear; bash launch' Enter");
}

static long number_in(const char *name, const char *ending)
{
    if (!wait_for_text(scratch_path(name), ending))
        fail_msg("no %s; the screen is:\n%s", name, tmux("capture-pane -p"));
    char *text = read_file(scratch_path(name), NULL);
    const long number = strtol(text, NULL, 10);
    free(text);
    return number;
}

pid_t tmux_pid(void)
{
    const long pid = number_in("pid", "\n");
    require(pid > 1);
    return (pid_t)pid;
}

static const char *wait_until(const char *query, bool (*holds)(const char *, const void *),
                              const void *wanted, const char *what)
{
    const int64_t end_ns = wl_now_ns() + 60 * WL_S;
    while (!holds(tmux("%s", query), wanted)) {
        if (wl_now_ns() > end_ns)
            fail_msg("waited in vain for %s:\n%s", what, last.out);
        wl_poll_until(NULL, 0, wl_now_ns() + 30 * WL_MS);
    }
    return last.out;
}

static bool has_text(const char *screen, const void *text)
{
    return strstr(screen, text) != NULL;
}

static bool lacks_text(const char *screen, const void *text)
{
    return strstr(screen, text) == NULL;
}

static bool has_keys(const char *screen, const void *at_least)
{
    const char *title = strstr(screen, "\n╭ ");
    return title != NULL &&
           strtoul(title + strlen("\n╭ "), NULL, 10) >= *(const unsigned *)at_least;
}

int tmux_exit_status(void)
{
    const int status = (int)number_in("status", ".");
    char *before = read_file(scratch_path("modes-before"), NULL);
    char *after = read_file(scratch_path("modes-after"), NULL);
    assert_string_equal(before, after);
    free(before);
    free(after);
    wait_until("display -p '#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}'", has_text,
               "0 1 0", "the main screen, its cursor and plain arrow keys");
    return status;
}

const char *tmux_wait_for(const char *text)
{
    return wait_until("capture-pane -p", has_text, text, text);
}

const char *tmux_wait_for_printed(const char *text)
{
    return wait_until("capture-pane -p -J -S -200", has_text, text, text);
}

const char *tmux_wait_for_styled(const char *text)
{
    return wait_until("capture-pane -e -p", has_text, text, text);
}

const char *tmux_wait_until_gone(const char *text)
{
    return wait_until("capture-pane -p", lacks_text, text, text);
}

const char *tmux_wait_for_keys(unsigned at_least)
{
    return wait_until("capture-pane -p", has_keys, &at_least, "more keys");
}

void assert_file_contains(const char *name, const char *text)
{
    char *contents = read_file(scratch_path(name), NULL);
    require(contents != NULL);
    assert_contains(contents, text);
    free(contents);
}
