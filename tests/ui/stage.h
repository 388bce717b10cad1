/* A console with made-up events behind it, and its frames as text. */
#pragma once

#include "support/unit.h"
#include "wirelag/base/rng.h"
#include "wirelag/ui/ui.h"

struct stage {
    struct wl_model *model;
    struct wl_ui *ui;
    struct wl_ui_state state; /* measuring on a port, with the knobs fps and drain */
    struct wl_ui_knob knobs[2];
    struct wl_canvas canvas;
    struct wl_rng rng;
    struct wl_sample next; /* what each sample starts from */
    const char *label;
    char *text;
};

/* cmocka fixtures. */
int stage_open(void **state);
int stage_close(void **state);

#define STAGED(name)                            \
    static void name##_on(struct stage *stage); \
    static void name(void **state)              \
    {                                           \
        name##_on(*state);                      \
    }                                           \
    static void name##_on(struct stage *stage)
#define staged_test(name) cmocka_unit_test_setup_teardown(name, stage_open, stage_close)

void stage_event(struct stage *stage, enum wl_event_kind kind, const char *name, const char *value);
void stage_mark(struct stage *stage, const char *label);

/* Keys with RTTs spread evenly over a band, visible 0.5 ms and settled `paint_ms` later. */
void stage_keys(struct stage *stage, int count, double low_ms, double high_ms, double paint_ms);
void stage_outcome(struct stage *stage, enum wl_outcome outcome);

/* A key that is answered after 2 ms, at the line's rate, and whose response is kept. Each of its
 * steps, and then each run of its screen's cells, stands after a '|' and the letter of its class.
 */
void stage_response(struct stage *stage, const char *items, const char *stages);

/* The first `lines` lines of a profiler run whose SPI takes so long a byte. */
void stage_profiler(struct stage *stage, double us_per_byte, int lines);

/* 30 fps and then 60, with one loss, a profiler run and a few log entries. */
void stage_session(struct stage *stage);

/* A frame without its trailing spaces, valid until the next. */
const char *stage_draw(struct stage *stage, int width, int height);

/* Each byte is a key. Returns the last one's action. */
struct wl_ui_action stage_type(struct stage *stage, const char *keys);
struct wl_ui_action stage_key(struct stage *stage, int key);

#define assert_lacks(text, part)                           \
    do {                                                   \
        if (strstr((text), (part)) != NULL)                \
            fail_msg("\"%s\" is in:\n%s", (part), (text)); \
    } while (0)
