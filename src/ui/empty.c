/* What stands where there are no figures yet, and what to do next. */
#include "format.h"
#include "view.h"
#include "wirelag/text.h"

const char *wl_phase_advice(enum wl_ui_phase phase)
{
    switch (phase) {
    case WL_UI_HANDSHAKE:
        return "Putting the editor into insert mode. View 4 shows what the board sends.";
    case WL_UI_DONE:
        return "The samples asked for are in. Space measures as many again.";
    case WL_UI_PAUSED:
        return "Paused: nothing is typed. Space goes on.";
    case WL_UI_TURNING:
        return "Setting the knob. Measuring goes on when the board is ready.";
    case WL_UI_RELEASED:
        return "The port is free for flashing. r takes it back; m does so under a new label.";
    case WL_UI_LINK_DOWN:
        return "Waiting for the board to come back. The outage counts as no loss.";
    case WL_UI_STOPPED:
        return "Measuring is over. s saves the session, and q prints its summary.";
    default:
        return NULL;
    }
}

void wl_draw_empty(const struct wl_scene *scene, struct wl_area area)
{
    const struct wl_ui_state *state = scene->state;
    const struct wl_counts *counts = &scene->summary.counts;
    char text[WL_UI_TEXT_SIZE] = "";
    if (state->problem != NULL && counts->sent == 0) {
        const bool no_editor = state->phase == WL_UI_NO_EDITOR;
        wl_text_append(text, sizeof text, "%s%s", state->problem,
                       no_editor ? ". Space tries again; i lets you type on the board." : "");
        wl_write_notice(area, WL_ROLE_BAD, no_editor ? "No editor answered" : "The board is gone",
                        text);
    } else if (counts->idle > 0) {
        const double seconds = counts->span_ns / (double)WL_S;
        wl_text_append(text, sizeof text, "The board sent %s in %.1f s, or %.1f a second.",
                       wl_count_words(counts->bytes, "byte").text, seconds,
                       seconds > 0 ? (double)counts->bytes / seconds : 0);
        wl_write_notice(area, WL_ROLE_TITLE, "Listening, with no keys", text);
    } else if (counts->sent > 0) {
        wl_write_notice(area, WL_ROLE_BAD, "No key has been timed",
                        "View 4 shows the board's screen and view 6 the counts. A slow board may "
                        "need a longer --timeout.");
    } else if (state->replay != NULL) {
        wl_write_notice(area, WL_ROLE_TITLE, "No samples here",
                        state->phase == WL_UI_ENDED
                            ? "The session ends without one in this segment."
                            : "Press . for the next one.");
    } else if (state->phase == WL_UI_MEASURING) {
        wl_write_notice(area, WL_ROLE_TITLE, "Warming up", "The first few keys are not counted.");
    } else {
        wl_write_notice(area, WL_ROLE_TITLE, "No samples yet",
                        wl_phase_advice(state->phase) != NULL ? wl_phase_advice(state->phase) : "");
    }
}
