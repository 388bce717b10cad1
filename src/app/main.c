/* Picks the command, runs it, and turns its outcome into a message and an exit status. */
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "wirelag/base/clock.h"
#include "wirelag/base/output_queue.h"

static enum wl_status run_command(const struct wl_command *command, const char *const *words,
                                  struct wl_error *err)
{
    struct wl_args *args = wl_args_new(wl_commands, command);
    if (args == NULL)
        return wl_fail(err, WL_ERR_USAGE, "out of memory");
    enum wl_status status = wl_args_parse(args, words, err);
    if (status == WL_OK && wl_arg_flag(args, "help")) {
        wl_write_command_help(stdout, command);
    } else if (status == WL_OK) {
        /* A broken config file must not stand in the way of help, or of a build. */
        if (command->groups[0] != NULL)
            status = wl_args_read_config(args, err);
        if (status == WL_OK)
            status = command->run(args, err);
    }
    wl_args_free(args);
    return status;
}

static enum wl_status dispatch(const char *const *words, struct wl_error *err)
{
    if (words[0] == NULL)
        return run_command(&wl_cmd_help, words, err);
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0)
        return run_command(&wl_cmd_help, words + 1, err);
    if (strcmp(words[0], "--version") == 0 || strcmp(words[0], "-V") == 0 ||
        strcmp(words[0], "version") == 0) {
        puts("wirelag " WIRELAG_VERSION);
        return WL_OK;
    }
    if (words[0][0] == '-')
        return wl_fail(err, WL_ERR_USAGE,
                       "a command comes before '%.80s', such as live or run; see 'wirelag --help'",
                       words[0]);
    const struct wl_command *command = NULL;
    const enum wl_status status = wl_command_find(wl_commands, words[0], &command, err);
    return status == WL_OK ? run_command(command, words + 1, err) : status;
}

/* A reader that has seen enough, such as head, is no failure. */
static bool flush_output(struct wl_error *err)
{
    const int number = fflush(stdout) == 0 ? 0 : errno;
    struct pollfd output = {.fd = STDOUT_FILENO};
    if (!ferror(stdout) || number == EPIPE ||
        (poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)) != 0))
        return true;
    wl_error_set(err, "cannot write to standard output%s%s", number != 0 ? ": " : "",
                 number != 0 ? strerror(number) : "");
    return false;
}

int main(int argc, char **argv)
{
    /* If a standard descriptor were closed, the port would get its number, and our output would be
     * typed into the board. Read-only, so that a write still fails. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            _exit(WL_ERR_FILE);
    signal(SIGXFSZ, SIG_IGN); /* so that a file size limit is a failed write */
    /* Only the character set: numbers and messages are the same under any locale. */
    setlocale(LC_CTYPE, "");

    struct wl_error err = {""};
    struct wl_error output_err = {""};
    enum wl_status status = dispatch((const char *const *)argv + (argc > 0), &err);
    wl_prepare_to_print();
    const bool flushed = flush_output(&output_err);
    wl_output_queue_close(WL_NEVER);
    const bool explained = status != WL_OK && err.text[0] != '\0';
    if (explained)
        wl_say("%s", err.text);
    if (!flushed && !(explained && status == WL_ERR_FILE))
        wl_say("%s", output_err.text);
    if (!flushed && (status == WL_OK || status == WL_CHECK_FAILED))
        status = WL_ERR_FILE;
    return (int)status;
}
