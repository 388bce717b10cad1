/* Decides which segment each key belongs to. In the console, it starts one whenever the board may
 * have changed, names it by what is known, and joins it to the last if nothing had. Elsewhere the
 * labels stay as they were asked for, and it only warns. It has no clock of its own. */
#pragma once

#include "period_watch.h"
#include "wirelag/session/session.h"

struct wl_segmenter_io {
    void *context;
    void (*emit)(void *context, const struct wl_event *event); /* to the model, and on */
    /* Changes the labels of the past, in the model too. NULL if labels are to stay as they are. */
    enum wl_status (*relabel)(void *context, const struct wl_relabel *edit, struct wl_error *err);
    struct wl_phrase (*commit)(void *context); /* of the firmware as it is now, or empty */
};

/* Why the board may not be what it was. */
enum wl_upset {
    WL_UPSET_NONE,
    WL_UPSET_HARMLESS, /* a replug, a reset on request or the user's typing: it may prove the same
                        */
    WL_UPSET_FIRMWARE, /* a restart, or a port that was lent out: it may be another build */
};

/* A stretch of time under one label. */
struct wl_span {
    char label[WL_LABEL_SIZE];
    int64_t since_ns;
    bool has_keys;
    bool unnamed;   /* nobody chose its label, so a better one may replace it */
    bool automatic; /* it began because the board may have changed */
    bool named_by_cap;
    bool may_join;               /* the span before */
    char cap[WL_LABEL_SIZE / 4]; /* empty until it is known */
    char commit[WL_LABEL_SIZE / 2];
};

struct wl_segmenter {
    struct wl_segmenter_io io;
    const struct wl_model *model;
    int64_t start_unix_ns;
    struct wl_span now;
    struct wl_span before; /* a sample may come after the next span has begun */
    enum wl_upset upset;
    int64_t upset_ns;
    struct wl_period_watch watch;
    enum wl_workload watched; /* WL_WORKLOAD_COUNT to start afresh at the next key */
    bool has_news;            /* a key has come since the last review */
    int64_t latest_ns;
};

void wl_segmenter_init(struct wl_segmenter *self, struct wl_segmenter_io io,
                       const struct wl_model *model, int64_t start_unix_ns);

/* Keys sent from now on get this label. It is `unnamed` if it only stands for the lack of one. */
void wl_segmenter_begin(struct wl_segmenter *self, const char *label, bool unnamed, int64_t now_ns);

/* The next key starts a segment. */
void wl_segmenter_upset(struct wl_segmenter *self, enum wl_upset upset, int64_t now_ns);

/* Passes an event of the measuring thread on. */
void wl_segmenter_add(struct wl_segmenter *self, const struct wl_event *event);

/* Splits, names and joins segments. This may rebuild the model, so call it between events. */
void wl_segmenter_review(struct wl_segmenter *self);

/* The user's edit. A label that exists is joined, and NULL drops the keys. */
enum wl_status wl_segmenter_rename(struct wl_segmenter *self, const char *from, const char *to,
                                   struct wl_error *err);

/* If the board may have changed since a label was last chosen, a name for it that says nothing of
 * its knobs: the user's, the commit or the time. Otherwise empty. */
struct wl_phrase wl_segmenter_build_name(const struct wl_segmenter *self);
