#include "wirelag/model/event.h"

#include <string.h>
#include <strings.h>

static const char *const outcome_names[WL_OUTCOME_COUNT] = {
    "ok", "merged", "lost", "wrong", "overlapped", "unsettled", "unknown", "warmup",
};

#define NAME_OF(id, name, ...) name,
static char workload_names[WL_WORKLOAD_COUNT][WL_WORKLOAD_NAME_SIZE] = {WL_WORKLOADS(NAME_OF)};

static const char *const link_event_names[WL_LINK_EVENT_NONE] = {
    "up",    "down", "gone",     "released", "handshake", "failed",
    "reset", "knob", "counters", "overflow", "refused",
};

static const char *const kind_names[WL_EVENT_KIND_COUNT] = {
    "sample", "meta", "mark", "link", "warning", "profiler", "log", "stall", "rx", "tx", "response",
};

struct wl_event wl_event_text(enum wl_event_kind kind, int64_t time_ns, const char *name,
                              const char *value)
{
    return (struct wl_event){.kind = kind,
                             .time_ns = time_ns,
                             .segment = "",
                             .name = name,
                             .value = value,
                             .value_len = strlen(value)};
}

const char *wl_label_or_none(const char *label)
{
    return label != NULL && *label != '\0' ? label : "(no label)";
}

const char *wl_outcome_name(enum wl_outcome outcome)
{
    return outcome_names[outcome];
}

const char *wl_reason_name(enum wl_reason reason)
{
    static const char *const names[WL_REASON_COUNT] = {"", WL_REASONS(NAME_OF)};
    return names[reason];
}

const char *wl_key_kind_name(enum wl_key_kind kind)
{
    static const char *const names[WL_KEY_KIND_COUNT] = {"",      "letter", "erase",
                                                         "enter", "scroll", "page"};
    return names[kind];
}

const char *wl_text_state_name(enum wl_text_state state)
{
    static const char *const names[WL_TEXT_STATE_COUNT] = {"unchanged", "not seen", "letters left",
                                                           "changed"};
    return names[state];
}

const char *wl_workload_name(enum wl_workload workload)
{
    return workload_names[workload];
}

const char *wl_workload_name_at(size_t index)
{
    return index < WL_WORKLOAD_COUNT && workload_names[index][0] != '\0' ? workload_names[index]
                                                                         : NULL;
}

const char *wl_event_kind_name(enum wl_event_kind kind)
{
    return kind_names[kind];
}

const char *wl_link_event_name(enum wl_link_event what)
{
    return link_event_names[what];
}

enum wl_link_event wl_link_event_of(const struct wl_event *event)
{
    for (enum wl_link_event what = 0; what < WL_LINK_EVENT_NONE; what++)
        if (event->kind == WL_EVENT_LINK && strcasecmp(link_event_names[what], event->name) == 0)
            return what;
    return WL_LINK_EVENT_NONE;
}

/* The workload of that name, or else the first free one. */
static enum wl_workload find_workload(const char *name)
{
    size_t i = 0;
    while (wl_workload_name_at(i) != NULL && strcasecmp(workload_names[i], name) != 0)
        i++;
    return (enum wl_workload)i;
}

bool wl_workload_parse(const char *name, enum wl_workload *workload)
{
    *workload = find_workload(name);
    return wl_workload_name_at(*workload) != NULL;
}

bool wl_workload_add(const char *name, enum wl_workload *workload)
{
    const size_t len = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-");
    if (wl_workload_parse(name, workload))
        return true;
    if (*workload == WL_WORKLOAD_COUNT || len == 0 || len >= WL_WORKLOAD_NAME_SIZE ||
        name[len] != '\0')
        return false;
    memcpy(workload_names[*workload], name, len);
    return true;
}
