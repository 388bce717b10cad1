#include "desk.h"

#include "support/unit.h"

#include "wirelag/base/phrase.h"

static void deliver(void *context, const struct wl_event *event)
{
    struct desk *desk = context;
    desk->kept += event->kind == WL_EVENT_RESPONSE;
    wl_model_add(desk->model, event);
}

struct desk *desk_new(bool blank)
{
    struct desk *desk = calloc(1, sizeof *desk);
    require(desk != NULL);
    *desk = (struct desk){wl_model_new(), .segment = "", .board_ns = 2 * WL_MS};
    desk->explainer = wl_explainer_new(80, 24, desk->model, (struct wl_sink){deliver, desk});
    desk_draw(desk, blank ? "\033[2J" : "");
    return desk;
}

void desk_free(struct desk *desk)
{
    wl_explainer_free(desk->explainer);
    wl_model_free(desk->model);
    free(desk);
}

static void tell(struct desk *desk, struct wl_drawn drawn, const char *text)
{
    struct wl_event event = wl_event_text(WL_EVENT_DRAWN, desk->now_ns, "", text);
    event.drawn = drawn;
    wl_explainer_add(desk->explainer, &event);
}

void desk_draw(struct desk *desk, const char *output)
{
    tell(desk, (struct wl_drawn){WL_DRAWN_BYTES, desk->drawn, 0, false}, output);
    desk->drawn += strlen(output);
}

struct wl_sample desk_key(struct desk *desk, const char *response)
{
    const char *opening = desk->opening != NULL ? desk->opening : "";
    const uint32_t len = (uint32_t)(strlen(opening) + strlen(response));
    struct wl_event key = wl_event_text(WL_EVENT_SAMPLE, desk->now_ns += WL_S, "", "x");
    const int64_t settle_ns = desk->board_ns + desk->pause_ns + (1 + len) * DESK_BYTE_NS;
    key.segment = desk->segment;
    key.sample = (struct wl_sample){.seq = ++desk->seq,
                                    .rtt_ns = desk->board_ns + 2 * DESK_BYTE_NS,
                                    .visible_ns = settle_ns,
                                    .settle_ns = settle_ns,
                                    .bytes = len,
                                    .workload = desk->workload,
                                    .sent_bytes = 1,
                                    .baud = 115200,
                                    .frame_bits = 10,
                                    .cursor_row = 1};
    desk->now_ns += settle_ns - desk->pause_ns;
    desk_draw(desk, opening);
    desk->now_ns += desk->pause_ns;
    desk_draw(desk, response);
    if (desk->stages != NULL)
        tell(desk, (struct wl_drawn){WL_DRAWN_STAGES, desk->drawn, 0, false}, desk->stages);
    tell(desk, (struct wl_drawn){WL_DRAWN_PART, desk->drawn - len, desk->drawn, false}, "");
    wl_explainer_add(desk->explainer, &key);
    return wl_model_sample(desk->model, wl_model_sample_count(desk->model) - 1).sample;
}

static char description[1 << 18];

static void put(void *context, enum wl_use use, const char *text)
{
    (void)context;
    if (use == WL_USE_NONE)
        wl_text_append(description, sizeof description, "%s", text);
    else if (*text != '\0')
        wl_text_append(description, sizeof description, "[%c:%s]", WL_USE_LETTERS[use], text);
}

const char *desk_describe(const struct desk *desk, enum wl_key_part part, int width)
{
    description[0] = '\0';
    wl_describe_key(desk->model, wl_model_sample_count(desk->model) - 1, part,
                    (struct wl_key_pen){put, NULL, width});
    return description;
}
