/* What a session holds of a key besides its sample: the stages that the firmware reported, and
 * perhaps its response. docs/causes.md gives the formats. Only for the main thread. */
#pragma once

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
uint64_t wl_model_damaged_stages(const struct wl_model *model); /* samples with such a string */
const char *wl_stage_name(unsigned id);                         /* printable UTF-8 */

/* The time in one stage, or in all if `id` is WL_STAGE_NAMES; WL_NO_TIME if there is none. */
int64_t wl_stage_ns(const struct wl_stages *stages, unsigned id);

/* A kept response is a text of items, each after a separator and a letter for its enum wl_use: the
 * steps of the response, and then the cells of the screen that it left. */
#define WL_ITEM_SEPARATOR '\036'
#define WL_CELL_LETTERS "NHSMTOU"
#define WL_REFERENCE_ITEM "\036r" /* may come last, before the bytes that curses would send */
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

size_t wl_model_find_sample(const struct wl_model *model, uint64_t seq); /* or SIZE_MAX */

/* The group's keys whose responses are kept whole, by their index among the model's samples. */
void wl_group_each_kept(const struct wl_group *group, void (*take)(void *context, size_t index),
                        void *context);
