/* Curses runs in a process of its own. ncurses 6.4 keeps one list of windows for all of a process's
 * screens, so resizing or closing the console's screen would resize or free this one's too. */
#include "reference.h"

#include <curses.h>
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define COMBINING_MARK L'\u0301' /* stands for any, since the screen does not keep them */

enum {
    CHILD_SOCKET = 3,
    PATIENCE_SECONDS = 5, /* a drawing takes well under a millisecond */
    BASIC_COLOURS = 16,
    FURTHER_COLOURS = 240,
    STYLE_INK_SHIFT = 16,
};

/* Both processes see it. A byte on the socket passes it from one to the other. */
struct exchange {
    struct wl_picture before;
    struct wl_picture after;
    bool fits;
    char drawing[WL_REFERENCE_MAX_BYTES + 1];
};

struct wl_reference {
    struct exchange *exchange;
    pid_t child;
    int socket; /* -1 once the child has failed */
};

/* Of a colour beyond the basic ones a cell has only a hash, which picks a stand-in. */
static int colour_of(int8_t basic, bool is_default, uint32_t hash)
{
    if (basic >= 0)
        return basic;
    return is_default ? -1 : BASIC_COLOURS + (int)(hash % FURTHER_COLOURS);
}

static cchar_t character_of(const struct wl_cell *cell, uint32_t plain_style, bool has_cursor)
{
    const uint32_t ink = cell->style >> STYLE_INK_SHIFT;
    const uint32_t paper = cell->style & WL_STYLE_PAPER;
    const uint32_t plain_paper = plain_style & WL_STYLE_PAPER;
    /* A cell is also marked inverse for the cursor's sake, but its style is not. */
    const bool is_plain_inverse = paper == plain_paper + 1;
    const bool is_inverse = has_cursor ? is_plain_inverse : cell->inverse;
    const bool is_blank = wl_cell_is_blank(cell);
    const bool shows_ink = !is_blank || is_inverse || cell->underline;
    const bool has_plain_ink =
        ink == plain_style >> STYLE_INK_SHIFT || cell->bold || cell->underline;
    const int foreground = shows_ink ? colour_of(cell->colour, has_plain_ink, ink) : -1;
    const int background =
        colour_of(cell->background, paper == plain_paper || is_plain_inverse, paper);
    int pair = foreground < 0 && background < 0 ? 0 : alloc_pair(foreground, background);
    const attr_t attributes = (cell->bold && shows_ink ? A_BOLD : 0) |
                              (cell->underline ? A_UNDERLINE : 0) | (is_inverse ? A_REVERSE : 0);
    const wchar_t text[] = {is_blank ? L' ' : (wchar_t)(cell->code % WL_MARKED_CODE),
                            cell->code >= WL_MARKED_CODE ? COMBINING_MARK : L'\0', L'\0'};
    cchar_t character;
    setcchar(&character, text, attributes, 0, &pair);
    return character;
}

static void put_row(const struct wl_picture *picture, int row)
{
    cchar_t characters[WL_SCREEN_MAX_COLUMNS];
    int count = 0;
    for (int column = 0; column < picture->columns; column++) {
        const struct wl_cell *cell = &picture->cells[row * picture->columns + column];
        const bool has_cursor = row == picture->cursor.row && column == picture->cursor.column;
        if (cell->code != 0)
            characters[count++] = character_of(cell, picture->plain_style, has_cursor);
    }
    mvadd_wchnstr(row, 0, characters, count);
}

static bool row_differs(const struct wl_picture *a, const struct wl_picture *b, int row)
{
    for (int at = row * a->columns; at < (row + 1) * a->columns; at++)
        if (a->cells[at].code != b->cells[at].code || a->cells[at].style != b->cells[at].style)
            return true;
    return false;
}

/* Leaves in `output` what that took, and nothing else. */
static void show(const struct wl_picture *picture, struct wl_picture *shown, FILE *output)
{
    const bool resized = picture->rows != shown->rows || picture->columns != shown->columns;
    if (resized)
        resize_term(picture->rows, picture->columns);
    for (int row = 0; row < picture->rows; row++)
        if (resized || row_differs(picture, shown, row))
            put_row(picture, row);
    move(picture->cursor.row, picture->cursor.column);
    lseek(fileno(output), 0, SEEK_SET);
    refresh();
    wl_picture_copy(shown, picture);
}

static void draw(struct exchange *exchange, FILE *output)
{
    static struct wl_picture shown;
    show(&exchange->before, &shown, output);
    show(&exchange->after, &shown, output);
    const off_t len = lseek(fileno(output), 0, SEEK_CUR);
    exchange->fits = len >= 0 && len <= WL_REFERENCE_MAX_BYTES &&
                     pread(fileno(output), exchange->drawing, (size_t)len, 0) == len;
    if (exchange->fits)
        exchange->drawing[len] = '\0';
}

/* The child takes no signal and holds none of the parent's files, least of all the board's port.
 * It ends when its socket closes. */
static _Noreturn void serve(struct exchange *exchange, int socket)
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    dup2(socket, CHILD_SOCKET);
    closefrom(CHILD_SOCKET + 1);
    for (int fd = 0; fd < CHILD_SOCKET; fd++)
        close(fd);

    setlocale(LC_CTYPE, "C.UTF-8");
    FILE *output = tmpfile(); /* curses writes only to a descriptor */
    if (output == NULL || newterm("xterm-256color", output, output) == NULL)
        _exit(EXIT_FAILURE);
    start_color();
    use_default_colors();
    nonl();
    typeahead(-1);
    idlok(stdscr, TRUE);
    for (char turn; read(CHILD_SOCKET, &turn, 1) == 1; send(CHILD_SOCKET, &turn, 1, MSG_NOSIGNAL))
        draw(exchange, output);
    _exit(EXIT_SUCCESS);
}

static void start_child(struct wl_reference *reference)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return;
    reference->child = fork();
    if (reference->child == 0)
        serve(reference->exchange, sockets[1]);
    close(sockets[1]);
    reference->socket = sockets[0];
    const struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(reference->socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
}

static void stop_child(struct wl_reference *reference)
{
    if (reference->socket >= 0)
        close(reference->socket);
    if (reference->child > 0) {
        kill(reference->child, SIGKILL);
        while (waitpid(reference->child, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    reference->socket = -1;
    reference->child = 0;
}

struct wl_reference *wl_reference_new(void)
{
    struct wl_reference *reference = malloc(sizeof *reference);
    if (reference == NULL)
        return NULL;
    *reference = (struct wl_reference){.socket = -1};
    reference->exchange = mmap(NULL, sizeof(struct exchange), PROT_READ | PROT_WRITE,
                               MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (reference->exchange == MAP_FAILED) {
        free(reference);
        return NULL;
    }
    start_child(reference);
    return reference;
}

void wl_reference_free(struct wl_reference *reference)
{
    if (reference == NULL)
        return;
    stop_child(reference);
    munmap(reference->exchange, sizeof(struct exchange));
    free(reference);
}

static bool pass_turn(int socket)
{
    char turn = 0;
    if (send(socket, &turn, 1, MSG_NOSIGNAL) != 1)
        return false;
    ssize_t len = 0;
    while ((len = read(socket, &turn, 1)) < 0 && errno == EINTR)
        continue;
    return len == 1;
}

const char *wl_reference_draw(struct wl_reference *reference, const struct wl_picture *before,
                              const struct wl_picture *after)
{
    struct exchange *exchange = reference->exchange;
    if (reference->socket < 0)
        return NULL;
    wl_picture_copy(&exchange->before, before);
    wl_picture_copy(&exchange->after, after);
    if (!pass_turn(reference->socket)) {
        stop_child(reference);
        return NULL;
    }
    return exchange->fits ? exchange->drawing : NULL;
}
