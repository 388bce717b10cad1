/* What each phase is called, and what stands where there are no figures yet. */
#include "view.h"

const struct wl_phase_words wl_phases[] = {
    [WL_UI_HANDSHAKE] = {"HANDSHAKE", WL_ROLE_ACCENT, "pause",
                         "Putting the editor into insert mode. View 4 shows what the board sends."},
    [WL_UI_MEASURING] = {"INSERT", WL_ROLE_GOOD, "pause", NULL},
    [WL_UI_DONE] = {"DONE", WL_ROLE_ACCENT, "measure more",
                    "The samples asked for are in. Space measures as many again."},
    [WL_UI_PAUSED] = {"PAUSED", WL_ROLE_WARNING, "go on",
                      "Paused: nothing is typed. Space goes on."},
    [WL_UI_TURNING] = {"KNOB", WL_ROLE_ACCENT, NULL, NULL},
    [WL_UI_FLASHING] = {"FLASHING", WL_ROLE_ACCENT, NULL, NULL},
    [WL_UI_PASSING_THROUGH] = {"PASSTHROUGH", WL_ROLE_WARNING, "pause", NULL},
    [WL_UI_NO_EDITOR] = {"NO EDITOR", WL_ROLE_BAD, "try again", NULL},
    [WL_UI_LINK_DOWN] = {"LINK DOWN", WL_ROLE_BAD, NULL,
                         "Waiting for the board to come back. The outage counts as no loss."},
    [WL_UI_RELEASED] =
        {"RELEASED", WL_ROLE_WARNING, NULL,
         "The port is free for flashing. r takes it back, and starts a new segment."},
    [WL_UI_STOPPED] = {"STOPPED", WL_ROLE_BAD, NULL,
                       "Measuring is over. s saves the session, and q prints its summary."},
    [WL_UI_PLAYING] = {"REPLAY", WL_ROLE_ACCENT, "pause", NULL},
    [WL_UI_HELD] = {"REPLAY PAUSED", WL_ROLE_WARNING, "play", NULL},
    [WL_UI_ENDED] = {"REPLAY ENDED", WL_ROLE_ACCENT, "play again", NULL},
};

void wl_draw_empty(const struct wl_scene *scene, struct wl_area area)
{
    const struct wl_ui_state *state = scene->state;
    const struct wl_counts *counts = &scene->summary.counts;
    const char *advice = wl_phases[state->phase].advice;
    const double seconds = counts->span_ns / (double)WL_S;
    if (state->problem != NULL && counts->sent == 0 && state->phase == WL_UI_NO_EDITOR) {
        wl_write_notice(
            area, WL_ROLE_BAD, "No editor answered",
            wl_phrase("%s. Space tries again; i lets you type on the board.", state->problem).text);
    } else if (state->problem != NULL && counts->sent == 0) {
        wl_write_notice(area, WL_ROLE_BAD, "The board is gone", state->problem);
    } else if (counts->idle > 0) {
        wl_write_notice(area, WL_ROLE_TITLE, "Listening, with no keys",
                        wl_phrase("The board sent %s in %.1f s, or %.1f a second.",
                                  wl_count_words(counts->bytes, "byte").text, seconds,
                                  seconds > 0 ? (double)counts->bytes / seconds : 0)
                            .text);
    } else if (counts->sent > 0) {
        wl_write_notice(area, WL_ROLE_BAD, "No key has been timed",
                        "View 4 shows the board's screen and view 6 the counts. A slow board may "
                        "need a longer --timeout.");
    } else if (state->replay != NULL) {
        wl_write_notice(area, WL_ROLE_TITLE, "No samples here",
                        state->phase == WL_UI_ENDED
                            ? "The session ends without one in this segment."
                            : "Press . for the next one.");
    } else if (state->phase == WL_UI_MEASURING && !wl_workload_has_phrases(state->workload)) {
        wl_write_notice(area, WL_ROLE_TITLE, "Warming up", "The first few keys are not counted.");
    } else {
        wl_write_notice(area, WL_ROLE_TITLE, "No samples yet", advice != NULL ? advice : "");
    }
}
