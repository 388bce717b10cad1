/* Why keys took as long as they did: what their bytes were spent on, and the stages that the
 * firmware reported. docs/causes.md gives the methods. Only for the main thread. */
#pragma once

#include "wirelag/base/phrase.h"
#include "wirelag/model/model.h"

/* Of two classes that fit one sequence, the earlier holds. WL_USE_NONE, which is also their number,
 * is for a byte that is no part of the response and for a cell that it left alone. */
enum wl_use {
    WL_USE_NEW,
    WL_USE_SHIFTED,
    WL_USE_SAME,
    WL_USE_MOVEMENT,
    WL_USE_STYLE,
    WL_USE_OTHER,
    WL_USE_NONE,
};

#define WL_USE_LETTERS "nhsmtob"

const char *wl_use_name(enum wl_use use);

/* Stages in a string; different names, for as long as the process runs; bytes in a name. */
enum { WL_STAGES_MAX = 10, WL_STAGE_NAMES = 64, WL_STAGE_NAME_MAX = 31 };

struct wl_stage {
    unsigned id : 6; /* names are numbered as they first appear */
    unsigned us : 26;
};

struct wl_stages {
    size_t count;
    struct wl_stage items[WL_STAGES_MAX];
};

/* Reads "decode=120;edit=340". Gives no stages if that is damaged or past a limit. */
struct wl_stages wl_stages_parse(const char *text);
struct wl_stages wl_model_stages(const struct wl_model *model, size_t index);
const char *wl_stage_name(unsigned id); /* printable UTF-8 */

/* The time in one stage, or in all if `id` is WL_STAGE_NAMES; WL_NO_TIME if there is none. */
int64_t wl_stage_ns(const struct wl_stages *stages, unsigned id);

/* Bytes are means over the responses that were classified. */
struct wl_causes {
    uint64_t classified;
    double total_bytes;
    double bytes[WL_USE_NONE];
    double early_bytes; /* that came before the key showed */
    enum wl_use wasted; /* the class with the largest saving, or WL_USE_NONE if that is slight */
    double spare_bytes; /* that saving */
    bool saves_more;    /* it leaves out movement and style that are large beside it */
    double byte_ns;     /* 0 unless a line is known to have paced them */
    size_t stage_count;
    unsigned stage_ids[WL_STAGE_NAMES];     /* in the firmware's order */
    struct wl_stats stages[WL_STAGE_NAMES]; /* by id; only the counts, median and p95 */
    struct wl_stats unexplained;            /* settle less the wire and the stages */
};

/* The first goes over all the group's samples. */
struct wl_causes wl_group_causes(const struct wl_group *group);
struct wl_causes wl_key_causes(const struct wl_model *model, size_t index);

enum wl_cause { WL_CAUSE_USES, WL_CAUSE_SAVING, WL_CAUSE_EARLY, WL_CAUSE_STAGES, WL_CAUSE_COUNT };

/* A sentence, or empty if there is nothing to say. */
struct wl_phrase wl_cause_phrase(const struct wl_causes *causes, enum wl_cause cause);

/* A kept response is a text of items, each after a separator and a letter for its enum wl_use: the
 * steps of the response, and then the cells of the screen that it left. */
#define WL_ITEM_SEPARATOR '\036'
#define WL_CELL_LETTERS "NHSMTOU"
#define WL_RESPONSE_MAX_BYTES 65536

struct wl_item {
    bool is_step; /* one control or sequence, or a run of text; or else a run of cells */
    enum wl_use use;
    int64_t after_ns; /* from the key's sending to a step's last byte */
    const char *text; /* not terminated; among cells, a line feed ends each row */
    size_t len;
};

/* Moves past one item. False at the end, or where the text is damaged. */
bool wl_next_item(const char **response, struct wl_item *item);

/* Empty unless the model has the whole of it. A seek makes no difference. */
const char *wl_model_response(const struct wl_model *model, size_t index);

/* Each gives an index or SIZE_MAX. The typical key is the kept one nearest to the median. */
size_t wl_model_find_sample(const struct wl_model *model, uint64_t seq);
size_t wl_model_typical_key(const struct wl_model *model, const struct wl_group *group);
