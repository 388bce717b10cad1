/* The only file that calls ncurses. It writes to the output queue, so that a stopped terminal holds
 * up nothing else, and the terminal's modes and size are therefore handled here. */
#include <curses.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <term.h>
#include <unistd.h>

#include "wirelag/base/clock.h"
#include "wirelag/base/output_queue.h"
#include "wirelag/base/phrase.h"
#include "wirelag/ui/terminal.h"

#define ESCAPE_DELAY_MS 25
#define LEAVING_WAIT_NS (500 * WL_MS)

/* A frame goes out in slices that the queue always has room for, at up to 50 bytes a cell. */
enum { SLICE_CELLS = 1024, SLICE_BACKLOG_BYTES = 8192 };

struct wl_terminal {
    SCREEN *screen;
    FILE *output;
    struct termios shell_modes;
    int colours; /* 0 for none */
    bool default_colours;
    bool unicode;
    bool verbatim;
    struct wl_canvas shown; /* what ncurses was last given; empty if that is not known */
};

#define NOTED_COUNT 3 /* the first so many are only noted, and the rest are fatal */
static const int signals[] = {SIGTSTP, SIGCONT, SIGWINCH, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,
                              SIGABRT, SIGTRAP, SIGSYS,   SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2};

/* A signal handler has no argument of its own, hence this static. */
static struct {
    struct termios modes;
    int output_fd;
    char sequence[256];
    struct sigaction before[WL_COUNT(signals)];
    atomic_bool noted[NSIG];
} rescue;

static void note_signal(int number)
{
    atomic_store(&rescue.noted[number], true);
}

static void disarm(void)
{
    for (size_t i = 0; i < WL_COUNT(signals); i++)
        sigaction(signals[i], &rescue.before[i], NULL);
}

static void restore_and_die(int number)
{
    tcsetattr(STDIN_FILENO, TCSANOW, &rescue.modes);
    const bool stopped = poll(&(struct pollfd){rescue.output_fd, POLLOUT, 0}, 1, 500) <= 0;
    const ssize_t written =
        stopped ? 0 : write(rescue.output_fd, rescue.sequence, strlen(rescue.sequence));
    (void)written;
    disarm();
    raise(number);
}

/* From now on a fatal signal first sets `modes` and writes the sequence, and SIGTSTP, SIGCONT and
 * SIGWINCH are only noted. The signals that ask a program to end are left to the caller. */
static void arm(const struct termios *modes, int fd)
{
    rescue.modes = *modes;
    rescue.output_fd = fd;
    rescue.sequence[0] = '\0';
    for (size_t i = 0; i < WL_COUNT(signals); i++) {
        const bool fatal = i >= NOTED_COUNT;
        struct sigaction action = {.sa_handler = fatal ? restore_and_die : note_signal,
                                   .sa_flags = SA_RESTART | SA_ONSTACK};
        sigemptyset(&action.sa_mask);
        sigaction(signals[i], NULL, &rescue.before[i]);
        if (rescue.before[i].sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

/* Whether that one of the three has come since the last call. */
static bool take_signal(int number)
{
    return atomic_exchange(&rescue.noted[number], false);
}

static const char *capability(const char *name)
{
    const char *value = tigetstr(name);
    return value == NULL || (intptr_t)value == -1 ? "" : value;
}

/* NULL for a terminal that is known not to move its cursor. */
static const char *terminal_type(void)
{
    const char *candidates[] = {getenv("TERM"), "vt100"};
    for (size_t i = 0; i < WL_COUNT(candidates); i++) {
        int found = 0;
        if (candidates[i] == NULL || setupterm(candidates[i], STDOUT_FILENO, &found) != OK)
            continue;
        const bool addressable = *capability("cup") != '\0';
        del_curterm(cur_term);
        return addressable ? candidates[i] : NULL;
    }
    return NULL;
}

bool wl_terminal_at_hand(void)
{
    const bool writable =
        isatty(STDOUT_FILENO) || (fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_RDWR;
    return isatty(STDIN_FILENO) && writable && terminal_type() != NULL;
}

bool wl_terminal_present(void)
{
    return isatty(STDOUT_FILENO) && wl_terminal_at_hand();
}

static int output_fd(void)
{
    return isatty(STDOUT_FILENO) ? STDOUT_FILENO : STDIN_FILENO;
}

/* TCSANOW, since the other ways wait for a stopped terminal. */
static void enter_raw_mode(const struct wl_terminal *terminal)
{
    struct termios modes = terminal->shell_modes;
    modes.c_iflag &= ~(tcflag_t)(IXON | BRKINT | PARMRK | ICRNL | INLCR | IGNCR);
    modes.c_oflag &= ~(tcflag_t)ONLCR;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ISIG | IEXTEN | ECHO | ECHONL);
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

static void leave_raw_mode(const struct wl_terminal *terminal)
{
    endwin();
    wl_output_queue_drain(wl_now_ns() + LEAVING_WAIT_NS);
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal->shell_modes);
}

static void follow_size(struct wl_terminal *terminal)
{
    struct winsize size;
    if (ioctl(STDIN_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0)
        resize_term(size.ws_row, size.ws_col);
    wl_terminal_invalidate(terminal);
}

enum wl_status wl_terminal_open(bool colour, struct wl_terminal **terminal, struct wl_error *err)
{
    /* An exported LINES or COLUMNS would otherwise pin the size. */
    use_env(FALSE);

    struct termios modes;
    const char *type = terminal_type();
    if (type == NULL || tcgetattr(STDIN_FILENO, &modes) != 0)
        return wl_fail(err, WL_ERR_USAGE, "this terminal cannot show the console; check TERM");
    /* Armed first, or ncurses would take SIGTSTP and stop in the middle of a key's response. */
    arm(&modes, output_fd());
    struct wl_terminal *made = calloc(1, sizeof *made);
    if (made != NULL && wl_output_queue_open(output_fd()))
        made->output = fdopen(dup(wl_output_queue_fd()), "w");
    if (made != NULL && made->output != NULL &&
        (made->screen = newterm(type, made->output, stdin)) == NULL)
        fclose(made->output);
    if (made == NULL || made->screen == NULL) {
        disarm();
        free(made);
        return wl_fail(err, WL_ERR_USAGE, "cannot start the console on a '%s' terminal", type);
    }
    /* What takes the terminal out of the console's mode, without terminfo's padding marks. */
    static const char *const leaving[] = {"sgr0", "op", "cnorm", "rmkx", "rmcup"};
    for (size_t i = 0; i < WL_COUNT(leaving); i++)
        wl_text_append(rescue.sequence, sizeof rescue.sequence, "%.*s",
                       (int)strcspn(capability(leaving[i]), "$"), capability(leaving[i]));

    made->shell_modes = modes;
    enter_raw_mode(made);
    /* The VT series predates UTF-8, and the kernel console's fonts lack most block characters. */
    const bool vt = strncmp(type, "vt", 2) == 0 && type[2] >= '0' && type[2] <= '9';
    made->unicode =
        wl_locale_is_utf8() && !vt && strcmp(type, "linux") != 0 && strcmp(type, "ansi") != 0;
    if (colour && has_colors() && start_color() == OK) {
        made->colours = COLORS;
        made->default_colours = use_default_colors() == OK;
    }
    raw();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    leaveok(stdscr, TRUE);
    typeahead(-1);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    follow_size(made);
    *terminal = made;
    return WL_OK;
}

void wl_terminal_close(struct wl_terminal *terminal)
{
    if (terminal == NULL)
        return;
    leave_raw_mode(terminal);
    disarm();
    delscreen(terminal->screen);
    fclose(terminal->output);
    wl_canvas_release(&terminal->shown);
    free(terminal);
}

struct wl_terminal_traits wl_terminal_traits(const struct wl_terminal *terminal)
{
    return (struct wl_terminal_traits){terminal->colours >= 8, terminal->unicode, COLS, LINES};
}

static bool same_style(struct wl_style a, struct wl_style b)
{
    return a.ink == b.ink && a.paper == b.paper && a.attributes == b.attributes;
}

static void use_style(const struct wl_terminal *terminal, struct wl_style style)
{
    style = wl_style_reduce(style, terminal->colours);
    int pair = 0;
    if (style.ink != WL_COLOUR_DEFAULT || style.paper != WL_COLOUR_DEFAULT) {
        const bool defaults = terminal->default_colours;
        pair = alloc_pair(style.ink >= 0 || defaults ? style.ink : COLOR_WHITE,
                          style.paper >= 0 || defaults ? style.paper : COLOR_BLACK);
    }
    const attr_t attributes = (style.attributes & WL_BOLD ? A_BOLD : 0) |
                              (style.attributes & WL_DIM ? A_DIM : 0) |
                              (style.attributes & WL_UNDERLINE ? A_UNDERLINE : 0) |
                              (style.attributes & WL_REVERSE ? A_REVERSE : 0);
    attr_set(attributes, (short)(pair > 0 ? pair : 0), NULL);
}

bool wl_terminal_show(struct wl_terminal *terminal, const struct wl_canvas *canvas)
{
    if (!wl_output_queue_drain(wl_now_ns() + 2 * WL_MS))
        return false;
    struct wl_canvas *shown = &terminal->shown;
    if (shown->width != canvas->width || shown->height != canvas->height) {
        if (!wl_canvas_reset(shown, canvas->width, canvas->height))
            return false;
        for (int i = 0; i < canvas->width * canvas->height; i++)
            shown->cells[i].code = UINT32_MAX;
    }
    int sent = 0;
    const struct wl_style *in_use = NULL;
    for (int i = 0; i < canvas->width * canvas->height; i++) {
        const struct wl_canvas_cell *cell = &canvas->cells[i];
        if (cell->code == shown->cells[i].code && same_style(cell->style, shown->cells[i].style))
            continue;
        shown->cells[i] = *cell;
        if (cell->code == 0)
            continue;
        if (in_use == NULL || !same_style(*in_use, cell->style))
            use_style(terminal, cell->style);
        in_use = &cell->style;
        const wchar_t character = (wchar_t)cell->code;
        mvaddnwstr(i / canvas->width, i % canvas->width, &character, 1);
        if (++sent % SLICE_CELLS != 0)
            continue;
        refresh();
        if (wl_output_queue_backlog() > SLICE_BACKLOG_BYTES &&
            !wl_output_queue_drain(wl_now_ns() + 10 * WL_MS))
            return false;
    }
    if (in_use != NULL)
        refresh();
    return true;
}

void wl_terminal_invalidate(struct wl_terminal *terminal)
{
    wl_canvas_release(&terminal->shown);
    erase();
    clearok(curscr, TRUE);
}

/* Each key by its name in ncurses, and by its usual sequence's end in case terminfo lacks it. */
static const struct {
    int key;
    int curses;
    const char *tail;
} keys[] = {
    {WL_KEY_UP, KEY_UP, "A"},
    {WL_KEY_DOWN, KEY_DOWN, "B"},
    {WL_KEY_RIGHT, KEY_RIGHT, "C"},
    {WL_KEY_LEFT, KEY_LEFT, "D"},
    {WL_KEY_HOME, KEY_HOME, "H"},
    {WL_KEY_END, KEY_END, "F"},
    {WL_KEY_HOME, KEY_HOME, "1~"},
    {WL_KEY_END, KEY_END, "4~"},
    {WL_KEY_PAGE_UP, KEY_PPAGE, "5~"},
    {WL_KEY_PAGE_DOWN, KEY_NPAGE, "6~"},
    {WL_KEY_BACK_TAB, KEY_BTAB, "Z"},
    {WL_KEY_F1, KEY_F(1), "P"},
    {WL_KEY_ENTER, KEY_ENTER, ""},
    {WL_KEY_ENTER, '\n', ""},
    {WL_KEY_BACKSPACE, KEY_BACKSPACE, ""},
    {WL_KEY_BACKSPACE, '\b', ""},
};

/* A sequence that terminfo does not list would otherwise arrive as letters, and letters are
 * commands, so this takes the rest of it. */
static int translate(int key)
{
    char tail[32] = "";
    int byte = key == WL_KEY_ESCAPE ? getch() : ERR;
    if (byte == '[' || byte == 'O') {
        timeout(ESCAPE_DELAY_MS);
        for (size_t len = 0; len == 0 || (byte >= ' ' && byte < '@' && len + 1 < sizeof tail);)
            tail[len++] = (char)(byte = getch());
        timeout(0);
        key = ERR;
    } else if (byte != ERR) {
        ungetch(byte);
    }
    for (size_t i = 0; i < WL_COUNT(keys); i++)
        if (keys[i].curses == key || (*tail != '\0' && strcmp(tail, keys[i].tail) == 0))
            return keys[i].key;
    return key >= 0 && key <= UINT8_MAX ? key : WL_KEY_NONE;
}

int wl_terminal_key(struct wl_terminal *terminal, int64_t deadline_ns)
{
    int key = getch();
    if (key == ERR) {
        struct pollfd input = {STDIN_FILENO, POLLIN, 0};
        if (wl_poll_until(&input, 1, deadline_ns) > 0) {
            if (input.revents & (POLLHUP | POLLERR | POLLNVAL))
                return WL_KEY_HANG_UP;
            key = getch();
        }
    }
    if (key != ERR)
        return terminal->verbatim && key <= UINT8_MAX ? key : translate(key);
    if (take_signal(SIGTSTP))
        return WL_KEY_STOP;
    if (take_signal(SIGCONT))
        enter_raw_mode(terminal); /* after SIGSTOP, which cannot be caught, the shell has had it */
    else if (!take_signal(SIGWINCH))
        return WL_KEY_NONE;
    follow_size(terminal);
    return WL_KEY_RESIZE;
}

void wl_terminal_verbatim(struct wl_terminal *terminal, bool on)
{
    if (on != terminal->verbatim)
        keypad(stdscr, !on);
    terminal->verbatim = on;
}

void wl_terminal_suspend(struct wl_terminal *terminal, bool whole_job)
{
    leave_raw_mode(terminal);
    struct sigaction ours;
    sigaction(SIGTSTP, &rescue.before[0], &ours);
    kill(whole_job ? 0 : getpid(), SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
    /* Continued in the background, this stops again until the job is in the foreground. */
    enter_raw_mode(terminal);
    take_signal(SIGCONT);
    follow_size(terminal);
    refresh();
}
