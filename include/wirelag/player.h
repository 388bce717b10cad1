/* A position in a saved session, with the model and the board's screen as they were then. */
#pragma once

#include "wirelag/session.h"
#include "wirelag/ui.h"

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
