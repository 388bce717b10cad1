/* Everything known about a session, built from its events. One thread only. It keeps every sample,
 * in about 100 bytes. Unless a call says otherwise, its cost does not grow with their number.
 * Pointers that it gives out last until the next add, seek or clear. Labels, names and texts are as
 * they came: make them printable before showing them. */
#pragma once

#include "wirelag/model/counts.h"

#define WL_SEGMENTS_MAX 4096
#define WL_SAMPLES_MAX 1000000000
#define WL_META_MAX 256    /* names; further ones are passed over */
#define WL_WARNINGS_MAX 64 /* topics; likewise */
#define WL_LOG_MAX 1000    /* entries; older ones are forgotten */
#define WL_NO_SEGMENT SIZE_MAX

struct wl_model;
struct wl_group; /* the samples of one segment and workload */
struct wl_spark;

struct wl_model *wl_model_new(void); /* NULL when out of memory */
void wl_model_free(struct wl_model *model);

/* An event past a limit or the end of memory is left out, and wl_model_status says so from then on,
 * with WL_ERR_FILE. The warning with the topic "model" says the same. */
void wl_model_add(struct wl_model *model, const struct wl_event *event);
enum wl_status wl_model_status(const struct wl_model *model, struct wl_error *err);

/* Forgets the samples and all segments but the current one. The rest stays. */
void wl_model_clear(struct wl_model *model);

/* Forgets everything, but goes on keeping history if it did. */
void wl_model_reset(struct wl_model *model);

/* Replay. Call wl_model_keep_history on a new model, add the whole session, then seek either way.
 * The model is then as it was after its first `samples` samples and, of the other events before the
 * next sample, those up to `time_ns` (WL_NEVER for all). A seek counts samples from the nearest
 * checkpoint. Adding an event seeks to the end first. RX and TX events are not kept. */
void wl_model_keep_history(struct wl_model *model);
bool wl_model_keeps_history(const struct wl_model *model);
void wl_model_seek(struct wl_model *model, size_t samples, int64_t time_ns);

/* Samples, in the order they came, warm-up keys included. Once the session is known to be unpaced,
 * none has a baud rate, so nothing can work out a wire time from one. */
struct wl_record {
    struct wl_sample sample;
    int64_t time_ns;
    size_t segment;
    enum wl_reason reason;
    bool scrolls_up; /* a held key that was Up, not Down */
};

size_t wl_model_sample_count(const struct wl_model *model); /* up to where it was sought */
size_t wl_model_stored_count(const struct wl_model *model); /* all; any of them can be read */
struct wl_record wl_model_sample(const struct wl_model *model, size_t index);
const struct wl_counts *wl_model_counts(const struct wl_model *model); /* over all groups */

/* Segments, in order of first appearance in a mark or a sample. The current segment is that of the
 * last mark or sample, and the current workload that of the last sample. */
size_t wl_model_segment_count(const struct wl_model *model);
const char *wl_model_segment_label(const struct wl_model *model, size_t segment);
size_t wl_model_find_segment(const struct wl_model *model, const char *label); /* or NO_SEGMENT */
size_t wl_model_current_segment(const struct wl_model *model);                 /* likewise */
enum wl_workload wl_model_current_workload(const struct wl_model *model);

/* Fails with WL_ERR_USAGE, naming `path` and the labels that there are, if `label` is not one. */
enum wl_status wl_model_require_segment(const struct wl_model *model, const char *path,
                                        const char *label, struct wl_error *err);

/* NULL if there is no such segment, or it has no sample or stall of that workload. */
const struct wl_group *wl_model_group(const struct wl_model *model, size_t segment,
                                      enum wl_workload workload);

/* Every group in turn, by segment and then workload. Start with NULL; ends with NULL. */
const struct wl_group *wl_model_next_group(const struct wl_model *model,
                                           const struct wl_group *after);

const char *wl_group_label(const struct wl_group *group);
size_t wl_group_segment(const struct wl_group *group);
const struct wl_model *wl_group_model(const struct wl_group *group);
enum wl_workload wl_group_workload(const struct wl_group *group);

/* A group's samples without its warm-up keys. */
size_t wl_group_sample_count(const struct wl_group *group);
struct wl_record wl_group_sample(const struct wl_group *group, size_t index);
size_t wl_group_model_index(const struct wl_group *group, size_t index); /* for wl_model_sample */
int64_t wl_group_value(const struct wl_group *group, size_t index, enum wl_series series);
uint64_t wl_group_warmup_count(const struct wl_group *group);

/* A WL_EVENT_STALL. One that names `edit` belongs to the kind of key that was being timed. */
struct wl_stall_record {
    int64_t length_ns;
    size_t samples_before; /* of its group */
    bool on_sample;        /* it fell on the last of those, and not on an untimed key */
};

size_t wl_group_stall_count(const struct wl_group *group);
struct wl_stall_record wl_group_stall(const struct wl_group *group, size_t index);

/* Changes whenever the group or a setting does. A seek changes how many samples a group has, but
 * never which one stands at an index, so what was worked out from the first so many still holds. */
uint64_t wl_group_revision(const struct wl_group *group);

/* A place for what is worked out from a group. It starts empty, and is released with the group.
 */
struct wl_memo {
    void *state;
    void (*release)(void *state);
};

enum wl_memo_owner { WL_MEMO_STATS, WL_MEMO_DIAGNOSIS, WL_MEMO_COUNT };

struct wl_memo *wl_group_memo(const struct wl_group *group, enum wl_memo_owner owner);

/* Meta rows by name and warnings by topic, in order of first appearance; NULL past the last. */
struct wl_note {
    const char *name;
    const char *value;
};

const char *wl_model_meta(const struct wl_model *model, const char *name); /* or NULL */
const struct wl_note *wl_model_meta_at(const struct wl_model *model, size_t index);
const struct wl_note *wl_model_warning_at(const struct wl_model *model, size_t index);
bool wl_model_text_state(const struct wl_model *model, enum wl_text_state *state); /* if known */
bool wl_model_is_simulated(const struct wl_model *model);
int64_t wl_model_budget_ns(const struct wl_model *model); /* or WL_NO_TIME */

/* The meta rows that figures depend on. Each holds for the whole session, wherever its row stands.
 */
struct wl_recorded_settings {
    struct wl_budget budget;
    bool records_stalls;     /* formats 1 and 2 have no row for them */
    double latency_timer_ns; /* of the adapter, or 0 */
    bool unpaced;            /* the run found that the baud rate means nothing */
    bool baud_is_emulated;   /* wirelag itself paces the line */
    bool over_network;
};

const struct wl_recorded_settings *wl_model_settings(const struct wl_model *model);

/* Marks (the text is the label), link events, warnings and log lines, oldest first. */
struct wl_log_entry {
    enum wl_event_kind kind;
    int64_t time_ns;
    char name[32]; /* these two are printable, and cut to fit */
    char text[256];
};

size_t wl_model_log_count(const struct wl_model *model);
const struct wl_log_entry *wl_model_log_at(const struct wl_model *model, size_t index);

/* What the link events add up to. */
struct wl_link_history {
    uint64_t outages;
    int64_t outage_ns; /* of those that have ended */
    bool down;
    uint64_t resets;
    uint64_t failures;  /* of a handshake */
    char counters[256]; /* the last `counters` and `overflow` sentences, printable, or empty */
    char overflow[256];
};

const struct wl_link_history *wl_model_link(const struct wl_model *model);

/* The parser that profiler lines are fed to. Never NULL. */
const struct wl_spark *wl_model_spark(const struct wl_model *model);
