/* The console's loop and options, which demo, live, replay and the choice of a target share. */
#pragma once

#include "wirelag/cli/cli.h"
#include "wirelag/session/session.h"
#include "wirelag/ui/ui.h"

/* --theme --ascii --ui-fps --last --json */
extern const struct wl_option_group wl_console_options;

enum wl_advance { WL_STILL, WL_CHANGED };

/* What is behind the console. `advance`, which is called at least ten times a second, and `hold`
 * may be NULL. Time that the program spent suspended has not elapsed. */
struct wl_console_source {
    void *context;
    enum wl_advance (*advance)(void *context, int64_t elapsed_ns);
    void (*describe)(void *context, struct wl_ui_state *state);
    void (*act)(void *context, const struct wl_ui_action *action);
    bool (*hold)(void *context, bool held); /* before suspending; and after, if it gave true */
};

struct wl_console;

typedef enum wl_status wl_console_fn(struct wl_console *console, struct wl_args *args,
                                     struct wl_error *err);

/* Checks the options and loads the theme, then lends `use` a console. Leaves the terminal alone. */
enum wl_status wl_with_console(struct wl_args *args, wl_console_fn *use, struct wl_error *err);

struct wl_ui *wl_console_ui(struct wl_console *console);

/* Takes the terminal until the user quits or a signal asks the program to end,
 * and then restores it. */
enum wl_status wl_console_run(struct wl_console *console, const struct wl_console_source *source,
                              struct wl_error *err);

/* A source's copy of the board's screen. Unless `size` is COLUMNSxROWS, it is 80x24. */
struct wl_screen *wl_board_screen_new(const char *size); /* NULL when out of memory */
void wl_board_screen_add(struct wl_screen *screen, const struct wl_event *event);

/* On stdout, as text or JSON. */
enum wl_status wl_console_print_summary(const struct wl_args *args, const struct wl_model *model,
                                        struct wl_error *err);

/* Measures the target that `args` names until the user quits, and then prints the summary. With a
 * NULL console, it measures one block instead. */
wl_console_fn wl_live_run;

/* A position in a saved session, with the model and the board's screen as they were then. */
#define WL_SPEED_MIN 0.01
#define WL_SPEED_MAX 100000.0

struct wl_player;

/* Starts at the beginning, playing. The recording must outlive it. Fails with WL_ERR_FILE. */
enum wl_status wl_player_new(const struct wl_recording *recording, double speed,
                             struct wl_player **player, struct wl_error *err);
void wl_player_free(struct wl_player *player);

/* Lets so much real time pass. True if anything on show has changed. */
bool wl_player_advance(struct wl_player *player, int64_t elapsed_ns);

/* Brings the board's screen towards the position, by a bounded amount of work. One call is enough
 * for any part that has been drawn before. True if it has changed. */
bool wl_player_update_screen(struct wl_player *player);

/* Carries out a replay's action. Returns NULL, or a sentence on why it could not. */
const char *wl_player_act(struct wl_player *player, const struct wl_ui_action *action);

/* The state lasts until the next call on the player. */
void wl_player_describe(struct wl_player *player, struct wl_ui_state *state);

/* The model of the whole session. This moves the position to its end. */
const struct wl_model *wl_player_finish(struct wl_player *player);
