#include "stage.h"

#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <wchar.h>

#include "wirelag/model/responses.h"

int stage_open(void **state)
{
    require(setlocale(LC_CTYPE, "C.UTF-8") != NULL);
    struct stage *stage = calloc(1, sizeof *stage);
    require(stage != NULL);
    const struct wl_ui_setup setup = {WL_SPARK_BUDGET_DEFAULT, .last = 50};
    struct wl_error err;
    assert_int_equal(wl_theme_load("default", &stage->canvas.theme, &err), WL_OK);
    stage->model = wl_model_new();
    stage->ui = wl_ui_new(&setup);
    stage->knobs[0] = (struct wl_ui_knob){"fps", "60", {"15", "30", "60", "120"}, 4, false};
    stage->knobs[1] = (struct wl_ui_knob){"drain", NULL, {"off", "on"}, 2, false};
    stage->state = (struct wl_ui_state){.model = stage->model,
                                        .phase = WL_UI_MEASURING,
                                        .target = "/dev/ttyUSB0 115200 8N1",
                                        .resettable = true,
                                        .clock_ns = 134 * WL_S,
                                        .suggested_file = "offered.csv",
                                        .knobs = stage->knobs,
                                        .knob_count = 2};
    stage->rng.state = 7;
    stage->next = (struct wl_sample){
        .span_ns = 120 * WL_MS, .bytes = 13, .sent_bytes = 1, .baud = 115200, .frame_bits = 10};
    stage->label = "";
    *state = stage;
    return 0;
}

int stage_close(void **state)
{
    struct stage *stage = *state;
    wl_canvas_release(&stage->canvas);
    wl_screen_free(stage->state.screen);
    wl_ui_free(stage->ui);
    wl_model_free(stage->model);
    free(stage->text);
    free(stage);
    return 0;
}

static struct wl_event event_now(const struct stage *stage, enum wl_event_kind kind,
                                 const char *name, const char *value)
{
    struct wl_event event =
        wl_event_text(kind, (int64_t)stage->next.seq * 120 * WL_MS, name, value);
    event.segment = stage->label;
    return event;
}

void stage_event(struct stage *stage, enum wl_event_kind kind, const char *name, const char *value)
{
    const struct wl_event event = event_now(stage, kind, name, value);
    wl_model_add(stage->model, &event);
}

void stage_mark(struct stage *stage, const char *label)
{
    stage->label = label;
    stage_event(stage, WL_EVENT_MARK, "", "");
}

static void add_sample(struct stage *stage)
{
    stage->next.seq++;
    struct wl_event event = event_now(stage, WL_EVENT_SAMPLE, "", "a");
    event.sample = stage->next;
    wl_model_add(stage->model, &event);
}

void stage_keys(struct stage *stage, int count, double low_ms, double high_ms, double paint_ms)
{
    for (int i = 0; i < count; i++) {
        const double rtt_ms = low_ms + (high_ms - low_ms) * wl_rng_unit(&stage->rng);
        stage->next.outcome = WL_OUTCOME_OK;
        stage->next.rtt_ns = llround(rtt_ms * 1e6);
        stage->next.visible_ns = stage->next.rtt_ns + llround(fmin(0.5, paint_ms) * 1e6);
        stage->next.settle_ns = stage->next.rtt_ns + llround(paint_ms * 1e6);
        add_sample(stage);
    }
}

void stage_outcome(struct stage *stage, enum wl_outcome outcome)
{
    stage->next.outcome = outcome;
    stage->next.rtt_ns = stage->next.visible_ns = stage->next.settle_ns = WL_NO_TIME;
    add_sample(stage);
}

void stage_response(struct stage *stage, const char *items, const char *stages)
{
    const int64_t byte_ns = 86806;
    stage->next.seq++;
    struct wl_event event = event_now(stage, WL_EVENT_SAMPLE, stages, "a");
    struct wl_sample *key = &event.sample;
    *key = stage->next;
    key->outcome = WL_OUTCOME_OK;
    key->bytes = 0;
    uint16_t *const uses[] = {&key->new_bytes,      &key->shifted_bytes, &key->same_bytes,
                              &key->movement_bytes, &key->style_bytes,   &key->other_bytes};
    char kept[8192] = "";
    for (int len = 0; *items == '|'; items += 2 + len) {
        const char *letter = strchr(WL_USE_LETTERS, items[1]);
        len = (int)strcspn(items + 2, "|");
        wl_text_append(kept, sizeof kept, "\036%c", items[1]);
        if (letter != NULL) {
            *uses[letter - WL_USE_LETTERS] += (uint16_t)len;
            key->bytes += (uint32_t)len;
            wl_text_append(kept, sizeof kept, "%d ", (int)(2000 + key->bytes * byte_ns / WL_US));
        }
        wl_text_append(kept, sizeof kept, "%.*s", len, items + 2);
    }
    key->spare_bytes = key->shifted_bytes;
    key->rtt_ns = 2 * WL_MS + byte_ns;
    key->visible_ns = key->settle_ns = 2 * WL_MS + key->bytes * byte_ns;
    wl_model_add(stage->model, &event);
    stage_event(stage, WL_EVENT_RESPONSE, wl_phrase("%d", (int)key->seq).text, kept);
}

static void print_line(struct stage *stage, int *lines, const char *format, ...) WL_PRINTF(3, 4);

static void print_line(struct stage *stage, int *lines, const char *format, ...)
{
    char line[160];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    if ((*lines)-- > 0)
        stage_event(stage, WL_EVENT_PROFILER, "", line);
}

void stage_profiler(struct stage *stage, double us_per_byte, int lines)
{
    static const char *const links[] = {"unidirectional transmission", "unidirectional reception",
                                        "bidirectional"};
    static const int payloads[] = {2, 4, 8, 16, 32, 64, 128, 250};
    print_line(stage, &lines, "=== Running SWC Profiler ===");
    for (int scenario = 1; scenario <= 3; scenario++) {
        print_line(stage, &lines, "SCENARIO %d: Measuring processing time for %s link.", scenario,
                   links[scenario - 1]);
        for (size_t i = 0; i < WL_COUNT(payloads); i++)
            print_line(stage, &lines, "Current Payload size: %3d bytes", payloads[i]);
        for (size_t i = 0; i < WL_COUNT(payloads); i++) {
            const double out_us = (payloads[i] + 4) * us_per_byte;
            const double in_us = fmax(payloads[i] - 80, 0) * us_per_byte;
            print_line(stage, &lines, "< Payload size: %d bytes >", payloads[i]);
            if (scenario != 2)
                print_line(stage, &lines, "\tTX Processing Time: %7.3f us",
                           scenario == 1 ? 47 + out_us : 42);
            if (scenario != 1)
                print_line(stage, &lines, "\tRX Processing Time: %7.3f us",
                           scenario == 2 ? 53 + in_us : 57 + in_us + out_us);
        }
    }
    print_line(stage, &lines, "=== SWC Profiler Summary ===");
    print_line(stage, &lines, "<<< Constants >>>");
    print_line(stage, &lines, " TX Base processing time: 47.000 us");
    print_line(stage, &lines, " RX Base processing time: 53.000 us");
    print_line(stage, &lines, " RX Payload processing threshold: 80.000 Bytes");
    print_line(stage, &lines, " RX-TX Base processing time: 57.000 us");
    print_line(stage, &lines, " SPI Time per Byte: %.6f us / Byte", us_per_byte);
    print_line(stage, &lines, " SPI Speed: %.3f Mbps", 8 / us_per_byte);
}

void stage_session(struct stage *stage)
{
    stage_event(stage, WL_EVENT_META, "profile", "modal");
    stage_event(stage, WL_EVENT_META, "budget", "30ms");
    stage_event(stage, WL_EVENT_LINK, "handshake", "the editor is in insert mode");
    stage_mark(stage, "fps=30");
    stage_keys(stage, 300, 0.5, 33.8, 1.1);
    stage_profiler(stage, 0.2, INT_MAX);
    stage_event(stage, WL_EVENT_LOG, "", "battery at 3.7 V");
    stage_mark(stage, "fps=60");
    stage_keys(stage, 60, 0.5, 17.2, 1.1);
    stage_outcome(stage, WL_OUTCOME_LOST);
    stage_keys(stage, 39, 0.5, 17.2, 1.1);
}

const char *stage_draw(struct stage *stage, int width, int height)
{
    require(wl_canvas_reset(&stage->canvas, width, height));
    wl_ui_draw(stage->ui, &stage->state, &stage->canvas);
    free(stage->text);
    stage->text = malloc((size_t)height * ((size_t)width * 4 + 1) + MB_LEN_MAX);
    require(stage->text != NULL);
    size_t len = 0;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const uint32_t code = stage->canvas.cells[y * width + x].code;
            const size_t used = code != 0 ? wcrtomb(stage->text + len, (wchar_t)code, NULL) : 0;
            require(used <= 4);
            len += used;
        }
        while (len > 0 && stage->text[len - 1] == ' ')
            len--;
        stage->text[len++] = '\n';
    }
    stage->text[len] = '\0';
    return stage->text;
}

struct wl_ui_action stage_key(struct stage *stage, int key)
{
    return wl_ui_key(stage->ui, &stage->state, key);
}

struct wl_ui_action stage_type(struct stage *stage, const char *keys)
{
    struct wl_ui_action action = {.verb = WL_DO_NOTHING};
    for (; *keys != '\0'; keys++)
        action = stage_key(stage, (uint8_t)*keys);
    return action;
}
