/* Any size, any keys and any text give a frame that is safe to send. */
#include <limits.h>
#include <wchar.h>

#include "stage.h"

static const char hostile[] = "\033]0;title\a\033[2J\xc2\x9b"
                              "31m\r\n\xff\xe2\x80\xae\xe2\x80\xac"
                              "e\xcc\x81 日本語 %s%n";

static void check_frame(struct stage *stage, int width, int height)
{
    require(wl_canvas_reset(&stage->canvas, width, height));
    wl_ui_draw(stage->ui, &stage->state, &stage->canvas);
    for (int i = 0; i < width * height; i++) {
        const uint32_t code = stage->canvas.cells[i].code;
        if (code >= ' ' && code < 0x7f)
            continue;
        const int cells = wcwidth((wchar_t)code);
        require(!stage->canvas.ascii);
        if (code == 0)
            require(i % width > 0 && wcwidth((wchar_t)stage->canvas.cells[i - 1].code) == 2);
        else
            require(cells == 1 ||
                    (cells == 2 && i % width + 1 < width && stage->canvas.cells[i + 1].code == 0));
    }
}

static void add_hostile_text(struct stage *stage)
{
    stage_mark(stage, hostile);
    stage_keys(stage, 30, 0, 0.2, 3000);
    stage_response(stage, wl_phrase("|n%s|N%s|U\n", hostile, hostile).text, "日本語=100;%s%n=5");
    stage_event(stage, WL_EVENT_META, hostile, hostile);
    stage_event(stage, WL_EVENT_WARNING, hostile, hostile);
    stage_event(stage, WL_EVENT_LINK, hostile, hostile);
    stage->state.target = stage->state.file = stage->state.problem = hostile;
    stage->knobs[0].name = stage->knobs[0].values[0] = hostile;
    stage->state.screen = wl_screen_new(80, 24);
    wl_screen_feed(stage->state.screen, (const uint8_t *)hostile, sizeof hostile - 1);
}

STAGED(every_view_draws_at_every_small_size)
{
    static const int widths[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 23, 24, 25, 40, 71, 72, 110, 140};
    stage_session(stage);
    add_hostile_text(stage);
    for (const char *key = "12345678?"; *key != '\0'; key++) {
        stage_key(stage, *key);
        for (size_t i = 0; i < WL_COUNT(widths); i++) {
            for (int height = 1; height <= 36; height++)
                check_frame(stage, widths[i], height);
        }
        check_frame(stage, 1200, 150);
    }
}

static void add_something(struct stage *stage, struct wl_rng *rng)
{
    static const char *const labels[] = {"", "a", hostile, "a label that is long enough to be cut"};
    static const double scales_ms[] = {0, 0.001, 1, 30, 1e4, 1e10};
    switch (wl_rng_below(rng, 12)) {
    case 0:
        stage_mark(stage, labels[wl_rng_below(rng, WL_COUNT(labels))]);
        break;
    case 1:
        stage_outcome(stage, (enum wl_outcome)wl_rng_below(rng, WL_OUTCOME_COUNT));
        break;
    case 2:
        stage->next.workload = (enum wl_workload)wl_rng_below(rng, 3);
        break;
    case 3:
        stage_profiler(stage, 0.01 + wl_rng_unit(rng), (int)wl_rng_below(rng, 130));
        break;
    case 4:
        if (wl_rng_below(rng, 4) == 0)
            wl_model_clear(stage->model);
        break;
    case 5:
        stage->state.phase = (enum wl_ui_phase)wl_rng_below(rng, WL_UI_STOPPED + 1);
        break;
    default:
        stage_keys(stage, 3, 0, scales_ms[wl_rng_below(rng, WL_COUNT(scales_ms))], 0);
        break;
    }
}

static void mash_keys(struct stage *stage, uint64_t seed)
{
    static const char common[] = "12345678h\t\r\x1b\x1d\x1d?azZ<>nb[]pkvmwsq+-";
    struct wl_rng rng = {seed};
    for (int i = 0; i < 3000; i++) {
        const int key = i % 3 == 0   ? (int)wl_rng_below(&rng, WL_KEY_F1 + 1)
                        : i % 7 == 0 ? WL_KEY_UP + (int)wl_rng_below(&rng, 6)
                                     : common[wl_rng_below(&rng, sizeof common - 1)];
        stage_key(stage, key);
        if (i % 4 == 0)
            add_something(stage, &rng);
        stage->canvas.ascii = i / 100 % 3 == 0;
        check_frame(stage, 1 + (int)wl_rng_below(&rng, 170), 1 + (int)wl_rng_below(&rng, 50));
    }
}

STAGED(random_keys_on_a_changing_session)
{
    add_hostile_text(stage);
    stage->state.unsaved_samples = 1;
    mash_keys(stage, 1);
}

STAGED(random_keys_on_a_replay)
{
    const struct wl_ui_chunk chunk = {WL_MS, (const uint8_t *)hostile, sizeof hostile};
    const struct wl_ui_replay replay = {INT64_MAX, 1, hostile,
                                        &chunk,    1, {3, [WL_UI_SLICES - 1] = 3}};
    stage->state.screen = wl_screen_new(80, 24);
    stage->state.replay = &replay;
    mash_keys(stage, 2);
}

STAGED(ascii_has_a_stand_in_for_every_glyph)
{
    stage_session(stage);
    stage_profiler(stage, 0.1, INT_MAX);
    stage->canvas.ascii = true;
    for (const char *key = "1z235b678"; *key != '\0'; key++) {
        stage_key(stage, *key);
        for (int scale = 1; scale <= 2; scale++) {
            stage_draw(stage, 80 * scale, 24 * scale);
            assert_ptr_equal(strchr(stage->text, '?'), strstr(stage->text, "? help"));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        staged_test(every_view_draws_at_every_small_size),
        staged_test(random_keys_on_a_changing_session),
        staged_test(random_keys_on_a_replay),
        staged_test(ascii_has_a_stand_in_for_every_glyph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
