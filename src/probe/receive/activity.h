/* Where and when the board has drawn, in as much detail as driving it needs: whether its answer is
 * over, whether it has started afresh, and which rows it keeps changing by itself. */
#pragma once

#include "wirelag/base/clock.h"
#include "wirelag/screen/screen.h"

struct wl_row_activity {
    int64_t written_ns;
    int64_t unasked_ns; /* when it was last written with no key awaited */
    int64_t changed_ns; /* and when its text last changed so, and the time before */
    int64_t changed_before_ns;
    uint32_t hash;
};

/* Starts with only the first two set. */
struct wl_activity {
    struct wl_screen *screen;
    int64_t quiet_ns;
    bool listening; /* no key is awaited */

    int64_t drawn_ns;      /* of the latest byte */
    int64_t foreground_ns; /* of the latest write to a row that is not written unasked */
    int64_t flowing_ns;    /* when the last silence of `quiet_ns` ended */
    bool is_restless;      /* it draws unasked with no such silence */

    bool is_full_screen; /* it has placed the cursor by its row, as no prompt does */
    int64_t addressed_ns;
    int64_t wiped_ns;
    struct wl_position own_cursor; /* its last place outside the rows that change unasked */
    int64_t bell_ns;               /* or flash */
    uint8_t first_byte;            /* since this was last set to 0 */
    int64_t noise_ns;
    int64_t text_glyph_ns;  /* above the last row */
    bool drew_under_cursor; /* which was not hidden for that glyph */
    unsigned moves_outside; /* to cells that the screen does not have */
    unsigned parameters[2]; /* of the sequence that is arriving */
    unsigned parameter;
    struct wl_row_activity rows[WL_SCREEN_MAX_ROWS];

    uint16_t watched_row;
    uint16_t watched_column; /* where the cursor last was on that row */
    int64_t placed_ns;       /* when it was last put there by its column's number */
    int64_t glyph_ns[WL_SCREEN_MAX_COLUMNS];
};

/* Call for each read, and then for each of the editor's bytes with the token that it completed. */
void wl_activity_read(struct wl_activity *activity, int64_t before_ns, int64_t time_ns);
void wl_activity_byte(struct wl_activity *activity, uint8_t byte, struct wl_token token,
                      int64_t time_ns);

/* Call when listening starts, and after each batch of bytes while it lasts. */
void wl_activity_compare_rows(struct wl_activity *activity, bool unasked);

/* Whether the row's text has lately kept changing with no key awaited. */
bool wl_row_is_background(const struct wl_activity *activity, int row);

unsigned wl_rows_written_since(const struct wl_activity *activity, int64_t since_ns);

/* One past the lowest row that the board has ever written. */
uint16_t wl_rows_in_use(const struct wl_activity *activity);

/* Whether a full-screen program has drawn its whole screen since then. */
bool wl_repainted_since(const struct wl_activity *activity, int64_t since_ns);

/* Whether the editor believes in a larger screen than wirelag was told of. */
bool wl_draws_outside(const struct wl_activity *activity);

/* An editor's first paint comes unasked, but says nothing about what it draws by itself later. */
void wl_activity_forget_first_paint(struct wl_activity *activity);
