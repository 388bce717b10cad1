/* What the figures say about causes, in English. */
#pragma once

#include "wirelag/stats/causes.h"
#include "wirelag/stats/kinds.h"

#define WL_SENTENCE_SIZE 256

struct wl_phrase wl_bytes_phrase(double bytes); /* "1,394" or "2.5" */

/* A sentence of under 78 columns, or empty: how frames are paced. */
struct wl_phrase wl_pacing_text(const struct wl_pacing *pacing);

/* The board's time as waiting and work, to the digits that are known. Empty if no key waits. */
struct wl_phrase wl_work_text(const struct wl_split *split);

/* "8 of 200 keys took over 50 ms to settle, with about 1,500 bytes each". Empty if none did. */
const char *wl_slow_text(const struct wl_summary *summary, char out[WL_SENTENCE_SIZE]);

enum wl_cause { WL_CAUSE_USES, WL_CAUSE_SAVING, WL_CAUSE_EARLY, WL_CAUSE_STAGES, WL_CAUSE_COUNT };

/* A sentence, or empty if there is nothing to say. */
struct wl_phrase wl_cause_phrase(const struct wl_causes *causes, enum wl_cause cause);

/* "The worst kind is page: a median settle of 148 ms, with 1747 bytes a key." */
struct wl_phrase wl_worst_kind_phrase(const struct wl_kinds *kinds);

/* "2 lost, 1 wrong", or "0". */
struct wl_phrase wl_not_ok_phrase(const struct wl_counts *counts);

/* What became of the keys with that status, by reason where they have one: "2 drew nothing, 1 sent
 * as the link went down". Empty for `ok`. */
struct wl_phrase wl_reasons_phrase(const struct wl_counts *counts, enum wl_outcome outcome);

/* Each of these is a sentence, or empty if there is nothing to say. */
struct wl_phrase wl_status_phrase(const struct wl_counts *counts, enum wl_outcome outcome);
struct wl_phrase wl_stalls_phrase(const struct wl_stalls *stalls);
struct wl_phrase wl_background_phrase(const struct wl_counts *counts);
struct wl_phrase wl_damaged_stages_phrase(const struct wl_model *model);

const char *wl_text_state_sentence(enum wl_text_state state);
