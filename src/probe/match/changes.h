/* What has changed on the board's screen since a key was sent, and when each cell last did. */
#ifndef WIRELAG_PROBE_CHANGES_H
#define WIRELAG_PROBE_CHANGES_H

#include "match/picture.h"

struct wl_cell_history {
    uint64_t before; /* its character and style */
    uint64_t shown;
    int64_t written_ns; /* when a glyph was put in it, since it was last compared; or 0 */
    int64_t changed_ns; /* or 0 */
};

/* Starts with only `screen` and `cells` set, the latter with room for a whole screen. */
struct wl_changes {
    struct wl_screen *screen;
    struct wl_cell_history *cells;
    struct wl_picture before;
    struct wl_position cursor;
    int64_t token_ns; /* of the latest token */
    int64_t held_ns;  /* since when synchronized output has held the picture, or 0 */
    bool paints_caret;
    uint32_t caret_style;
};

/* The caret is at `at`. If the cursor is not, the editor paints its own, as vis does. */
void wl_changes_learn_caret(struct wl_changes *changes, struct wl_position at);
struct wl_position wl_caret(const struct wl_changes *changes);
struct wl_picture wl_picture_now(const struct wl_changes *changes);

/* The character so many places before the caret, following a line that has wrapped; or 0. */
uint32_t wl_before_caret(const struct wl_changes *changes, unsigned places);

void wl_changes_start(struct wl_changes *changes);

/* Call for each token, and wl_changes_compare after a batch of them. Returns whether the token
 * moved the cursor. */
bool wl_changes_token(struct wl_changes *changes, struct wl_token token, int64_t time_ns);
void wl_changes_compare(struct wl_changes *changes);

/* How many cells of `count` rows differ from before. */
uint32_t wl_changed_cells(const struct wl_changes *changes, uint16_t row, uint16_t count);

/* The time of the last change between the two, or 0. */
int64_t wl_last_change_ns(const struct wl_changes *changes, int64_t from_ns, int64_t to_ns);

#endif
