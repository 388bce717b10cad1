/* Searches for the longest paste that arrives whole, a row longer each time. Then it looks for a
 * gap between bytes that lets a longer one through, starting from the time that the board took for
 * each. */
#include "steps/erase.h"
#include "steps/flood.h"
#include "steps/marker.h"

#define PASTE_NS_MAX \
    (10 * WL_S) /* a board that takes longer would keep the search going for ages */
#define GAP_NS_MAX (500 * WL_MS)
#define GAP_STEP_NS (100 * WL_US)

enum { PASTE_BYTES_MAX = 1024 };

struct search {
    enum { MARK, FLOOD, ERASE } state;
    union {
        struct wl_marker marker;
        struct wl_flood flood;
        struct wl_eraser eraser;
    };
    size_t whole_bytes;
    int64_t gap_ns; /* 0 until a paste has lost bytes */
    bool has_gap;   /* that works */
    bool is_over;
};

static void tell(const struct search *search, const struct wl_context *cx)
{
    wl_emit_message(cx->channel, WL_EVENT_META, WL_META_PASTE_BYTES, "%zu", search->whole_bytes);
    wl_emit_message(cx->channel, WL_EVENT_META, WL_META_PASTE_LOSES, "%s",
                    search->gap_ns > 0 ? "yes" : "no");
    if (search->has_gap)
        wl_emit_message(cx->channel, WL_EVENT_META, WL_META_PASTE_GAP, "%lld",
                        (long long)(search->gap_ns / WL_US));
}

static void learn(struct search *search)
{
    const struct wl_flood *flood = &search->flood;
    const bool is_whole = flood->whole_len == flood->len;
    if (search->gap_ns > 0) {
        search->has_gap = is_whole;
        search->gap_ns *= is_whole ? 1 : 2;
        search->is_over = is_whole || search->gap_ns > GAP_NS_MAX;
        return;
    }
    search->whole_bytes =
        flood->whole_len > search->whole_bytes ? flood->whole_len : search->whole_bytes;
    search->is_over = is_whole && (flood->len >= PASTE_BYTES_MAX || flood->took_ns > PASTE_NS_MAX);
    const int64_t arrived = wl_max_ns((int64_t)(flood->len - flood->lost_count), 1);
    if (!is_whole)
        search->gap_ns = (flood->took_ns / arrived / GAP_STEP_NS + 1) * GAP_STEP_NS;
}

static struct wl_step start_flood(struct search *search, const struct wl_context *cx)
{
    if (search->is_over)
        tell(search, cx);
    if (search->is_over || wl_interrupted(cx))
        return WL_DONE;
    if (cx->keyboard->erase.len != 1 || cx->scratch->len != cx->scratch->marker_len)
        return WL_FAILED("the search needs an erase key of one byte that takes each paste back");
    search->flood =
        (struct wl_flood){PASTE_BYTES_MAX, search->whole_bytes, .gap_ns = search->gap_ns};
    search->state = FLOOD;
    return WL_AGAIN;
}

static struct wl_step run(void *state, const struct wl_context *cx)
{
    struct search *search = state;
    if (search->state == FLOOD) {
        WL_AWAIT(wl_flood(&search->flood, cx));
        learn(search);
        search->eraser = (struct wl_eraser){.target_len = cx->scratch->marker_len};
        search->state = ERASE;
    }
    WL_AWAIT(search->state == MARK ? wl_plant_marker(&search->marker, cx)
                                   : wl_erase(&search->eraser, cx));
    return start_flood(search, cx);
}

const struct wl_workload_ops wl_paste_limit_search = {run, .state_size = sizeof(struct search)};
