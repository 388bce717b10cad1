/* wirelag board: serves the simulated board on a pseudo-terminal. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "commands.h"
#include "wirelag/base/output_queue.h"
#include "wirelag/link/spawn.h"
#include "wirelag/sim/sim.h"

/* A pty that nobody has open cannot be waited on, only looked at again. */
#define LOOK_FOR_CLIENT_NS (20 * WL_MS)
#define LOOK_FOR_SIGNAL_NS (500 * WL_MS)

struct server {
    struct wl_sim *sim;
    int master;
    char path[WL_PTY_PATH_SIZE];
    bool has_client;
    uint8_t input[256]; /* read from the client, not yet taken by the line */
    size_t input_len;
};

/* Leaves the client's side raw, so that it does not echo the board's output back as keys, and
 * empty. Closing it also makes the master report a hang-up until a client comes. */
static bool prepare_for_client(const struct server *server)
{
    int slave = open(server->path, O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (slave < 0)
        return false;
    struct termios modes;
    bool ok = tcgetattr(slave, &modes) == 0;
    if (ok) {
        cfmakeraw(&modes);
        ok = tcsetattr(slave, TCSANOW, &modes) == 0 && tcflush(slave, TCIFLUSH) == 0;
    }
    close(slave);
    return ok;
}

static bool links_to(const char *link, const char *path)
{
    char target[128];
    ssize_t len = readlink(link, target, sizeof target);
    return len == (ssize_t)strlen(path) && memcmp(target, path, (size_t)len) == 0;
}

static void move_input(struct server *server)
{
    if (server->input_len == 0) {
        ssize_t len = read(server->master, server->input, sizeof server->input);
        server->input_len = len > 0 ? (size_t)len : 0;
    }
    size_t taken = wl_sim_write(server->sim, wl_now_ns(), server->input, server->input_len);
    server->input_len -= taken;
    memmove(server->input, server->input + taken, server->input_len);
}

/* As on a real line, what nobody reads in time is lost. */
static void move_output(struct server *server)
{
    uint8_t bytes[4096];
    size_t len;
    while ((len = wl_sim_read(server->sim, wl_now_ns(), bytes, sizeof bytes)) > 0)
        if (server->has_client && write(server->master, bytes, len) < 0)
            break;
}

static void serve(struct server *server)
{
    while (wl_signals_count() == 0) {
        struct pollfd pty = {.fd = server->master, .events = server->input_len == 0 ? POLLIN : 0};
        int64_t deadline_ns = wl_now_ns();
        if (server->has_client)
            deadline_ns = wl_min_ns(deadline_ns + LOOK_FOR_SIGNAL_NS, wl_sim_next_ns(server->sim));
        else
            wl_poll_until(NULL, 0, deadline_ns + LOOK_FOR_CLIENT_NS);
        wl_poll_until(&pty, 1, deadline_ns);

        bool has_client = (pty.revents & POLLHUP) == 0;
        if (has_client && !server->has_client) {
            move_output(server);
            wl_sim_greet(server->sim, wl_now_ns());
        } else if (!has_client && server->has_client) {
            prepare_for_client(server);
        }
        server->has_client = has_client;
        if ((pty.revents & POLLIN) != 0 || server->input_len > 0)
            move_input(server);
        move_output(server);
    }
}

static enum wl_status announce_and_serve(struct server *server, const char *link,
                                         struct wl_error *err)
{
    /* A board that was killed leaves a link to nothing, or to the pty that has now become ours. */
    struct stat about;
    if (link != NULL && (links_to(link, server->path) ||
                         (stat(link, &about) != 0 && errno == ENOENT && lstat(link, &about) == 0)))
        unlink(link);
    if (link != NULL && symlink(server->path, link) != 0)
        return wl_fail(err, WL_ERR_FILE, "cannot make the link %s: %s", link, strerror(errno));
    enum wl_status status = WL_OK;
    if (puts(server->path) < 0 || fflush(stdout) != 0) {
        status = wl_fail(err, WL_ERR_FILE, "cannot print the path: %s", strerror(errno));
    } else {
        if (isatty(STDERR_FILENO) && wl_output_queue_open(STDERR_FILENO))
            dprintf(wl_output_queue_fd(),
                    "Try: wirelag live --port %s --profile sim    (Ctrl-C ends the board)\n",
                    server->path);
        serve(server);
    }
    if (link != NULL && links_to(link, server->path))
        unlink(link);
    return status;
}

static enum wl_status run_board(struct wl_args *args, struct wl_error *err)
{
    struct wl_sim_config config = wl_sim_defaults();
    const char *setting;
    for (size_t i = 0; (setting = wl_arg_nth(args, "set", i)) != NULL; i++)
        if (wl_sim_set(&config, setting, err) != WL_OK)
            return WL_ERR_USAGE;

    wl_signals_catch();
    struct server server = {.sim = wl_sim_new(&config, wl_now_ns())};
    if (server.sim == NULL)
        return wl_fail(err, WL_ERR_LINK, "no memory for the simulated board");
    server.master = wl_pty_open(server.path);
    enum wl_status status = WL_ERR_LINK;
    if (server.master >= 0 && prepare_for_client(&server))
        status = announce_and_serve(&server, wl_arg_text(args, "link"), err);
    else
        wl_error_set(err, "cannot make a pseudo-terminal: %s", strerror(errno));
    if (server.master >= 0)
        close(server.master);
    wl_sim_free(server.sim);
    return status;
}

static const struct wl_option options[] = {
    {"set", 0, WL_OPTION_TEXT, "NAME=VALUE",
     .help = "a setting of the board, such as fps=60, baud=9600 or think=2ms",
     .choices = wl_sim_setting_name, .repeats = true},
    {"link", 0, WL_OPTION_PATH, "PATH",
     .help = "keep a symbolic link to the pseudo-terminal here while serving"},
    {0},
};

static const struct wl_option_group group = {"Board", options};

const struct wl_command wl_cmd_board = {
    .name = "board",
    .summary = "serve the simulated board on a pseudo-terminal",
    .description = "Prints the path of a new pseudo-terminal, and runs the simulated board behind "
                   "it until interrupted. Any terminal program can open the path and type. Each "
                   "one that connects gets the whole screen and a SPARK profiler run; the text and "
                   "the settings stay from one to the next.",
    .example = "wirelag board --set fps=60 --set think=2ms --link ttySIM",
    .groups = {&group},
    .run = run_board,
};
