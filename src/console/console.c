/* Sleeps, reads keys, lets the source move on, and draws when something has changed. */
#include "wirelag/console/console.h"

#include <stdlib.h>
#include <string.h>

#include "wirelag/base/ini.h"
#include "wirelag/report/report.h"
#include "wirelag/run/run.h"
#include "wirelag/stats/summary.h"

#define IDLE_TICK_NS (100 * WL_MS)
#define KEY_FRAME_NS (25 * WL_MS)   /* the answer to a key comes this soon under any --ui-fps */
#define TYPING_FRAME_NS (2 * WL_MS) /* so that the lag felt while typing is the board's */
#define ATTENTION_NS WL_S           /* how long a key keeps the console that quick */
#define RECHECK_NS (500 * WL_MS)    /* for state that changes with no event, such as a full disk */
#define KEYS_AT_ONCE_MAX 256

static const struct wl_option options[] = {
    {"theme", 0, WL_OPTION_PATH, "NAME|FILE", .help = "the console's colours",
     .choices = wl_theme_builtin_name},
    {"ascii", 0, WL_OPTION_FLAG, .help = "draw with ASCII characters only"},
    {"ui-fps", 0, WL_OPTION_NUMBER, "N", "20",
     "the most times a second that the console redraws by itself", .min = 0.1, .max = 240},
    {"last", 0, WL_OPTION_COUNT, "N", "100", "how many keys the histograms show after n is pressed",
     .min = 1, .max = WL_EXACT_MAX},
    {"json", 0, WL_OPTION_FLAG, .help = "print the closing summary as JSON"},
    {0},
};

const struct wl_option_group wl_console_options = {"Console", options};

struct wl_console {
    struct wl_ui *ui;
    struct wl_terminal *terminal;
    struct wl_canvas canvas;
    const char *theme_file; /* that --theme gave, which follows the named themes; or NULL */
    size_t next_theme;
    bool colour;
    int64_t frame_ns;
    bool frame_rate_given;

    bool stale; /* the screen */
    bool key_unanswered;
    bool quit_refused; /* by the last key, so that the same again quits */
    int64_t advanced_ns;
    int64_t drawn_ns;
    int64_t key_ns;
};

enum wl_status wl_with_console(struct wl_args *args, wl_console_fn *use, struct wl_error *err)
{
    struct wl_ui_setup setup = {.last = wl_arg_count(args, "last")};
    const char *name = wl_arg_given(args, "theme") ? wl_arg_text(args, "theme") : "default";
    /* By the convention, asking for a theme outranks NO_COLOR. */
    const char *no_colour = getenv("NO_COLOR");
    struct wl_console console = {
        .canvas.ascii = wl_arg_flag(args, "ascii"),
        .colour = no_colour == NULL || *no_colour == '\0' || wl_arg_given(args, "theme"),
        .frame_ns = (int64_t)((double)WL_S / wl_arg_number(args, "ui-fps")),
        .frame_rate_given = wl_arg_given(args, "ui-fps"),
    };
    char each[256];
    for (size_t i = 0; wl_theme_name_at(i, each, sizeof each); i++)
        console.next_theme = strcmp(each, name) == 0 ? i + 1 : console.next_theme;
    console.theme_file = console.next_theme == 0 ? name : NULL;
    enum wl_status status = wl_spark_budget_from_args(args, &setup.budget, err);
    if (status == WL_OK)
        status = wl_theme_load(name, &console.canvas.theme, err);
    if (status != WL_OK)
        return status;
    if ((console.ui = wl_ui_new(&setup)) == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    status = use(&console, args, err);
    wl_canvas_release(&console.canvas);
    wl_ui_free(console.ui);
    return status;
}

struct wl_ui *wl_console_ui(struct wl_console *console)
{
    return console->ui;
}

static void cycle_theme(struct wl_console *console)
{
    char name[WL_PATH_SIZE];
    struct wl_error err;
    if (!wl_theme_name_at(console->next_theme++, name, sizeof name)) {
        console->next_theme = console->theme_file == NULL;
        wl_text_copy(name, sizeof name,
                     console->theme_file != NULL ? console->theme_file : "default");
    }
    if (!wl_terminal_traits(console->terminal).colour)
        wl_ui_say(console->ui, WL_ROLE_TEXT, "%s, so the theme stays monochrome.",
                  console->colour ? "This terminal has no colours" : "NO_COLOR is set");
    else if (wl_theme_load(name, &console->canvas.theme, &err) == WL_OK)
        wl_ui_say(console->ui, WL_ROLE_TEXT, "Theme: %s", console->canvas.theme.name);
    else
        wl_ui_say(console->ui, WL_ROLE_BAD, "%s", err.text);
}

static void suspend(struct wl_console *console, const struct wl_console_source *source,
                    bool whole_job)
{
    const bool held = source->hold != NULL && source->hold(source->context, true);
    wl_terminal_suspend(console->terminal, whole_job);
    if (held)
        source->hold(source->context, false);
    console->advanced_ns = wl_now_ns();
}

static struct wl_ui_state state_of(const struct wl_console_source *source)
{
    struct wl_ui_state state = {0};
    source->describe(source->context, &state);
    return state;
}

/* False when the console is to end. */
static bool take_key(struct wl_console *console, const struct wl_console_source *source, int key)
{
    console->stale = true;
    console->key_unanswered = true;
    if (key == WL_KEY_STOP)
        suspend(console, source, false);
    if (key == WL_KEY_STOP || key == WL_KEY_RESIZE || key == WL_KEY_HANG_UP)
        return key != WL_KEY_HANG_UP;
    console->key_ns = wl_now_ns();
    const struct wl_ui_state state = state_of(source);
    const struct wl_ui_action action = wl_ui_key(console->ui, &state, key);
    wl_terminal_verbatim(console->terminal, wl_ui_passing_through(console->ui));
    console->quit_refused = action.verb == WL_DO_QUIT && !console->quit_refused &&
                            wl_ui_warn_of_quitting(console->ui, &state);
    if (console->quit_refused)
        return true;
    if (action.verb == WL_DO_SUSPEND)
        suspend(console, source, true);
    else if (action.verb == WL_DO_REDRAW)
        wl_terminal_invalidate(console->terminal);
    else if (action.verb == WL_DO_THEME)
        cycle_theme(console);
    else if (action.verb >= WL_DO_CHOOSE)
        source->act(source->context, &action);
    /* A replay that has just been moved or started plays from now. */
    console->advanced_ns = action.verb != WL_DO_NOTHING ? wl_now_ns() : console->advanced_ns;
    return action.verb != WL_DO_QUIT && action.verb != WL_DO_CHOOSE;
}

static void draw(struct wl_console *console, const struct wl_console_source *source, int64_t now_ns)
{
    const struct wl_terminal_traits terminal = wl_terminal_traits(console->terminal);
    console->drawn_ns = now_ns;
    console->key_unanswered = false;
    if (!wl_canvas_reset(&console->canvas, terminal.width, terminal.height))
        return;
    wl_ui_age_message(console->ui, now_ns);
    const struct wl_ui_state state = state_of(source);
    wl_ui_draw(console->ui, &state, &console->canvas);
    console->stale = !wl_terminal_show(console->terminal, &console->canvas);
}

/* The least time between two frames just now. */
static int64_t frame_gap_ns(const struct wl_console *console, int64_t now_ns)
{
    const bool typing = wl_ui_passing_through(console->ui) && !console->frame_rate_given &&
                        now_ns - console->key_ns < ATTENTION_NS;
    if (typing)
        return TYPING_FRAME_NS;
    return console->key_unanswered ? wl_min_ns(console->frame_ns, KEY_FRAME_NS) : console->frame_ns;
}

static void loop(struct wl_console *console, const struct wl_console_source *source)
{
    int64_t changed_ns = 0;
    while (wl_signals_count() == 0) {
        const int64_t now_ns = wl_now_ns();
        const enum wl_advance progress =
            source->advance != NULL
                ? source->advance(source->context, now_ns - console->advanced_ns)
                : WL_STILL;
        console->advanced_ns = now_ns;
        changed_ns = progress == WL_CHANGED ? now_ns : changed_ns;
        console->stale |= progress == WL_CHANGED || now_ns - console->drawn_ns >= RECHECK_NS;
        if (console->stale && now_ns - console->drawn_ns >= frame_gap_ns(console, now_ns))
            draw(console, source, now_ns);

        const int64_t gap_ns = frame_gap_ns(console, now_ns);
        const bool lively = now_ns - wl_max_ns(changed_ns, console->key_ns) < ATTENTION_NS;
        int64_t wake_ns = now_ns + (lively ? wl_min_ns(gap_ns, IDLE_TICK_NS) : IDLE_TICK_NS);
        if (console->stale)
            wake_ns = wl_min_ns(wake_ns, console->drawn_ns + gap_ns);
        for (int count = 0; count < KEYS_AT_ONCE_MAX; count++) {
            const int key = wl_terminal_key(console->terminal, count == 0 ? wake_ns : now_ns);
            if (key == WL_KEY_NONE)
                break;
            if (!take_key(console, source, key))
                return;
        }
    }
}

enum wl_status wl_console_run(struct wl_console *console, const struct wl_console_source *source,
                              struct wl_error *err)
{
    wl_signals_catch();
    enum wl_status status = wl_terminal_open(console->colour, &console->terminal, err);
    if (status != WL_OK)
        return status;
    console->canvas.ascii |= !wl_terminal_traits(console->terminal).unicode;
    if (!wl_terminal_traits(console->terminal).colour)
        status = wl_theme_load("monochrome", &console->canvas.theme, err);
    console->stale = true;
    console->advanced_ns = wl_now_ns();
    console->drawn_ns = console->advanced_ns - console->frame_ns;
    if (status == WL_OK)
        loop(console, source);
    wl_terminal_close(console->terminal);
    console->terminal = NULL;
    return status;
}

enum wl_status wl_console_print_summary(const struct wl_args *args, const struct wl_model *model,
                                        struct wl_error *err)
{
    wl_prepare_to_print();
    if (wl_arg_flag(args, "json"))
        return wl_report_write_json(stdout, wl_report_json(model), err);
    return wl_report_closing(stdout, model, err);
}

struct wl_screen *wl_board_screen_new(const char *size)
{
    uint16_t columns = 80;
    uint16_t rows = 24;
    if (size != NULL)
        wl_screen_parse_size(size, &columns, &rows);
    return wl_screen_new(columns, rows);
}

void wl_board_screen_add(struct wl_screen *screen, const struct wl_event *event)
{
    if (event->kind == WL_EVENT_RX)
        wl_screen_feed(screen, (const uint8_t *)event->value, event->value_len);
    else if (event->kind == WL_EVENT_LINK) /* an outage or a reset can cut a sequence in half */
        wl_screen_recover(screen, false);
}
