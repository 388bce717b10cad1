/* The one event stream. A live run, a replay and a report feed these to the same model. */
#pragma once

#include <stdbool.h>

#include "wirelag/base/clock.h"
#include "wirelag/model/key_note.h"

#define WL_LABEL_SIZE 128                       /* a segment's label, with its terminator */
#define WL_META_PASTE_BYTES "limit_paste_bytes" /* the longest that arrived whole */
#define WL_META_PASTE_LOSES "limit_paste_loses" /* whether a longer one was seen not to */
#define WL_META_PASTE_GAP "limit_gap_us"        /* between bytes, with which it did */
#define WL_META_TEXT "text"                     /* the name of an enum wl_text_state */
#define WL_META_PACED "paced" /* "no" once answers have come faster than the baud rate allows */

/* The names of the log events that end a failed run. */
#define WL_LOG_LAST_SCREEN "last screen"
#define WL_LOG_LAST_OUTPUT "last output"

enum wl_outcome {
    WL_OUTCOME_OK,
    WL_OUTCOME_MERGED,
    WL_OUTCOME_LOST,
    WL_OUTCOME_WRONG,
    WL_OUTCOME_OVERLAPPED,
    WL_OUTCOME_UNSETTLED,
    WL_OUTCOME_UNKNOWN,
    WL_OUTCOME_WARMUP,
    WL_OUTCOME_COUNT,
};

/* Why a key is in no latency figure: its constant, the sample's `name`, and words that follow a
 * count of keys. A sample of format 1 or 2 may have no reason. */
#define WL_REASONS(X)                                                        \
    X(ORDER, "order", "showed out of order")                                 \
    X(PAYLOAD, "payload", "showed as something else")                        \
    X(HOST, "host", "delayed by this machine")                               \
    X(LATE, "late", "showed only after the timeout")                         \
    X(BACKGROUND, "background", "could not be told from unasked output")     \
    X(OVERLAP, "overlap", "could not be told from other keys")               \
    X(NO_EFFECT, "no-effect", "drew nothing")                                \
    X(GARBLED, "garbled", "answered with output that the line had damaged")  \
    X(EDITOR, "editor", "sent as the editor restarted or stopped answering") \
    X(LINK, "link", "sent as the link went down")                            \
    X(INTERRUPTED, "interrupted", "still on the way when measuring stopped")

#define WL_REASON_CONSTANT(id, ...) WL_REASON_##id,
enum wl_reason { WL_REASON_NONE, WL_REASONS(WL_REASON_CONSTANT) WL_REASON_COUNT };

/* What became of the user's text, as WL_META_TEXT gives it. */
enum wl_text_state {
    WL_TEXT_UNCHANGED,
    WL_TEXT_NOT_SEEN,
    WL_TEXT_LETTERS_LEFT,
    WL_TEXT_CHANGED,
    WL_TEXT_STATE_COUNT,
};

/* A row a workload: its constant, its name in files and options, its struct wl_workload_ops, and
 * what a sample is. `edit` has no samples of its own: it visits the eight that follow it. */
#define WL_WORKLOADS(X)                                                                      \
    X(TYPING, "typing", wl_typing_workload, "one key at a time")                             \
    X(ERASE, "erase", wl_erase_workload, "one erase at a time")                              \
    X(IDLE, "idle", wl_idle_workload, "no keys: what the board sends anyway")                \
    X(REPEAT, "repeat", wl_repeat_workload, "a held key")                                    \
    X(BURST, "burst", wl_burst_workload, "several keys back to back")                        \
    X(PASTE, "paste", wl_paste_workload, "a row at line rate")                               \
    X(IGNORED, "ignored", wl_ignored_workload, "keys that draw nothing, then one that must") \
    X(MODES, "modes", wl_modes_workload, "leave and enter insert mode, then a key")          \
    X(EDIT, "edit", wl_edit_workload, "real editing: the next eight in turn")                \
    X(LINE_END, "line-end", wl_edit_workload, "a letter at the end of a line")               \
    X(LINE_MIDDLE, "line-middle", wl_edit_workload, "a letter in the middle of a line")      \
    X(LONG_LINE, "long-line", wl_edit_workload, "a letter past the right edge")              \
    X(ENTER, "enter", wl_edit_workload, "a line break")                                      \
    X(JOIN, "join", wl_edit_workload, "erasing a line break")                                \
    X(CURSOR, "cursor", wl_edit_workload, "an arrow key that does not scroll")               \
    X(SCROLL, "scroll", wl_edit_workload, "an arrow key that scrolls")                       \
    X(PAGE, "page", wl_edit_workload, "Page Down or Page Up")                                \
    X(MIXED, "mixed", wl_mixed_workload, "real use: words, Enter and held arrow keys")       \
    X(REPEAT_SCROLL, "repeat-scroll", wl_repeat_scroll_workload, "Down and Up, held")        \
    X(KEYS, "keys", wl_keys_workload, "your own typing")

enum { WL_ACTIONS_MAX = 32, WL_WORKLOAD_NAME_SIZE = 32 };

#define WL_WORKLOAD_CONSTANT(id, ...) WL_WORKLOAD_##id,
enum wl_workload {
    WL_WORKLOADS(WL_WORKLOAD_CONSTANT)
        WL_WORKLOAD_ACTION, /* the first of those that profiles and sessions name */
    WL_WORKLOAD_COUNT = WL_WORKLOAD_ACTION + WL_ACTIONS_MAX,
};

enum { WL_EDIT_KINDS = WL_WORKLOAD_PAGE - WL_WORKLOAD_EDIT };

/* Whether it is one of the eight that `edit` visits. */
static inline bool wl_workload_edits(enum wl_workload workload)
{
    return workload > WL_WORKLOAD_EDIT && workload <= WL_WORKLOAD_PAGE;
}

/* What a key of `mixed` or `repeat-scroll` was. */
enum wl_key_kind {
    WL_KEY_KIND_NONE,
    WL_KEY_KIND_LETTER,
    WL_KEY_KIND_ERASE,
    WL_KEY_KIND_ENTER,
    WL_KEY_KIND_SCROLL, /* Up or Down, held */
    WL_KEY_KIND_PAGE,
    WL_KEY_KIND_COUNT,
};

/* A sample's fields: X(ID, type, member, column, form, none). The struct, the model's store, the
 * replay's packing and the session file all derive from this table, so a new figure is one row at
 * its end. `none` is what an empty or missing cell reads as. `form` says how the cell is written:
 *   TIME      microseconds, not negative; empty for `none`
 *   OFFSET    the same, with a sign
 *   COUNT     a whole number that fits `type`, not negative
 *   OPTIONAL  the same, but empty for `none`
 *   WORD      a name from an enumeration */
#define WL_SAMPLE_FIELDS(X)                                                                       \
    /* From 1, warm-up keys included. */                                                          \
    X(SEQ, uint64_t, seq, "seq", COUNT, 0)                                                        \
    X(RTT, int64_t, rtt_ns, "rtt_us", TIME, WL_NO_TIME)                                           \
    X(VISIBLE, int64_t, visible_ns, "visible_us", TIME, WL_NO_TIME)                               \
    X(SETTLE, int64_t, settle_ns, "settle_us", TIME, WL_NO_TIME)                                  \
    /* Of the response; 0 for a merged key, whose bytes an earlier key has. */                    \
    X(BYTES, uint32_t, bytes, "bytes", COUNT, 0)                                                  \
    X(WORKLOAD, enum wl_workload, workload, "workload", WORD, WL_WORKLOAD_TYPING)                 \
    X(STATUS, enum wl_outcome, outcome, "status", WORD, WL_OUTCOME_COUNT)                         \
    /* How long after it was due the key was sent. */                                             \
    X(LAG, int64_t, lag_ns, "lag_us", OFFSET, WL_NO_TIME)                                         \
    /* True if the three figures count from when it was due, not from when it was sent. */        \
    X(TIMED_FROM, bool, from_due, "timed_from", WORD, false)                                      \
    /* Its share of the run's time, without erasing, handshakes and pauses. */                    \
    X(SPAN, int64_t, span_ns, "span_us", TIME, WL_NO_TIME)                                        \
    /* Written at once, up to and including this key. */                                          \
    X(SENT_BYTES, uint32_t, sent_bytes, "sent_bytes", COUNT, 0)                                   \
    /* These two are 0 when the line is unknown or unpaced. */                                    \
    X(BAUD, uint32_t, baud, "baud", OPTIONAL, 0)                                                  \
    X(FRAME_BITS, uint8_t, frame_bits, "frame_bits", OPTIONAL, 0)                                 \
    /* Where the cursor was when the key was sent, from 1; and the cells that its response        \
     * changed. */                                                                                \
    X(CURSOR_ROW, uint8_t, cursor_row, "cursor_row", OPTIONAL, 0)                                 \
    X(CURSOR_COLUMN, uint16_t, cursor_column, "cursor_column", OPTIONAL, 0)                       \
    X(CELLS, uint16_t, cells_changed, "cells_changed", OPTIONAL, UINT16_MAX)                      \
    /* The response's bytes by class (enum wl_use), which add up to `bytes`. */                   \
    X(NEW, uint16_t, new_bytes, "new_bytes", OPTIONAL, UINT16_MAX)                                \
    X(SHIFTED, uint16_t, shifted_bytes, "shifted_bytes", OPTIONAL, UINT16_MAX)                    \
    X(SAME, uint16_t, same_bytes, "same_bytes", OPTIONAL, UINT16_MAX)                             \
    X(MOVEMENT, uint16_t, movement_bytes, "movement_bytes", OPTIONAL, UINT16_MAX)                 \
    X(STYLE, uint16_t, style_bytes, "style_bytes", OPTIONAL, UINT16_MAX)                          \
    X(OTHER, uint16_t, other_bytes, "other_bytes", OPTIONAL, UINT16_MAX)                          \
    /* What could be saved of the shifted bytes or the same ones, whichever are more. */          \
    X(SPARE, uint16_t, spare_bytes, "spare_bytes", OPTIONAL, UINT16_MAX)                          \
    /* Those that came before the key showed. */                                                  \
    X(EARLY, uint16_t, early_bytes, "early_bytes", OPTIONAL, UINT16_MAX)                          \
    /* From erasing before this key, where each batch follows the last one's frame at once: the   \
     * time from frame to frame, and how much longer the later batches waited than the first. */  \
    X(REDRAW, uint32_t, redraw_us, "redraw_us", OPTIONAL, 0)                                      \
    X(HELD, uint32_t, held_us, "held_us", OPTIONAL, 0)                                            \
    /* The bytes of unasked output that came during `span_ns`. */                                 \
    X(BACKGROUND, uint32_t, background_bytes, "background_bytes", OPTIONAL, UINT32_MAX)           \
    /* These three are for keys that are typed in phrases. Under one seed and one text, the keys  \
     * with the same number, from 1, are the same key at the same moment of the same phrase. */   \
    X(KEY_KIND, enum wl_key_kind, key_kind, "key", WORD, WL_KEY_KIND_NONE)                        \
    X(KEY_NUMBER, uint32_t, key_number, "key_number", OPTIONAL, 0)                                \
    /* 1 for a phrase's last key, whose visible is the time to catch up. */                       \
    X(ENDS_PHRASE, uint8_t, ends_phrase, "ends_phrase", OPTIONAL, 0)                              \
    /* What curses needs for the same change of screen, or wirelag's own redrawing if shorter. */ \
    X(REFERENCE, uint16_t, reference_bytes, "reference_bytes", OPTIONAL, 0)                       \
    /* How long text was gone that the response wiped and drew again. */                          \
    X(BLANK, uint32_t, blank_us, "blank_us", OPTIONAL, 0)

/* One key. Under the idle workload it is a stretch of listening instead: only `bytes` and `span_ns`
 * mean anything, and it does not count as sent. Any time may be WL_NO_TIME, even when `ok`. */
struct wl_sample {
#define WL_MEMBER(id, type, member, ...) type member;
    WL_SAMPLE_FIELDS(WL_MEMBER)
#undef WL_MEMBER
};

enum wl_event_kind {
    /* value: the stimulus in key notation; name: that of an enum wl_reason, or for an `ok` key
     * the stages that the firmware reported, as in "decode=120;edit=340" */
    WL_EVENT_SAMPLE,
    WL_EVENT_META,     /* name, value: a setting or a fact about the run; a later one replaces it */
    WL_EVENT_MARK,     /* `segment` is the current one from here on */
    WL_EVENT_LINK,     /* name: that of an enum wl_link_event; value: a sentence */
    WL_EVENT_WARNING,  /* name: its topic; value: a sentence that replaces the topic's last one */
    WL_EVENT_PROFILER, /* value: one line of profiler text, without its line break */
    WL_EVENT_LOG,      /* value: one line of other text that the board printed */
    /* A silence far beyond the usual wait, and over the budget, after a key that had to draw.
     * name: the workload; value: its length in whole microseconds. It has a `segment`. If the key
     * was a sample, the event follows that sample and has the same time; else it was an erase or
     * another key that is not timed. */
    WL_EVENT_STALL,
    WL_EVENT_RX,       /* value: raw bytes from the board, one read's worth */
    WL_EVENT_TX,       /* value: raw bytes to the board */
    WL_EVENT_RESPONSE, /* name: an earlier sample's number; value: its response, as it is kept */
    WL_EVENT_KIND_COUNT,
    WL_EVENT_LATEST,   /* like a response, but not to be kept; these are never saved */
    WL_EVENT_DRAWN,    /* from the probe to the timing, and on to the explainer */
    WL_EVENT_KEY_NOTE, /* from the probe to the timing */
};

enum { WL_STAGE_TEXT_MAX = 255 };

enum wl_drawn_kind {
    WL_DRAWN_BYTES,   /* value: bytes that have reached the probe's screen */
    WL_DRAWN_PRINTED, /* `to` bytes of text have come that the screen does not get */
    WL_DRAWN_AMENDED, /* value: what the probe has drawn on its screen by itself */
    WL_DRAWN_STAGES,  /* value: a stage string's text; empty if it was cut or too long */
    WL_DRAWN_PART, /* of the next sample's response; last, an empty one where another may begin */
    WL_DRAWN_RECOVER, /* these three were done to the screen */
    WL_DRAWN_RECOVER_ALL,
    WL_DRAWN_CLEAR,
};

struct wl_drawn {
    enum wl_drawn_kind kind;
    uint64_t from;     /* how many bytes had reached the screen before it */
    uint64_t to;       /* of a part */
    bool starts_burst; /* the line was silent before these bytes */
};

enum wl_link_event {
    WL_LINK_EVENT_UP,
    WL_LINK_EVENT_DOWN,
    WL_LINK_EVENT_GONE, /* down for good */
    WL_LINK_EVENT_RELEASED,
    WL_LINK_EVENT_HANDSHAKE,
    WL_LINK_EVENT_FAILED,
    WL_LINK_EVENT_RESET,
    WL_LINK_EVENT_KNOB,
    WL_LINK_EVENT_COUNTERS,
    WL_LINK_EVENT_OVERFLOW,
    WL_LINK_EVENT_REFUSED, /* the link cannot do what was asked; never saved */
    WL_LINK_EVENT_NONE,    /* another kind of event, or a name that this version does not know */
};

/* The strings are never NULL, are terminated, and are only borrowed for the call that passes the
 * event. They may hold anything a board or file can: make them printable before showing them.
 * A sample is delivered once it is decided, so it may follow events with a later time. */
struct wl_event {
    enum wl_event_kind kind;
    int64_t time_ns;     /* since the start of the session; for a sample, when it was sent */
    const char *segment; /* of a sample, a mark or a stall */
    const char *name;
    const char *value;
    size_t value_len; /* raw bytes may include NUL */
    struct wl_sample sample;
    struct wl_drawn drawn;
    struct wl_key_note note;
};

struct wl_sink {
    void (*emit)(void *context, const struct wl_event *event);
    void *context;
};

/* An event with only a name and a text value. */
struct wl_event wl_event_text(enum wl_event_kind kind, int64_t time_ns, const char *name,
                              const char *value);

const char *wl_label_or_none(const char *label); /* never empty; takes NULL */

/* The names used in files, JSON and options. Parsing ignores case. */
const char *wl_outcome_name(enum wl_outcome outcome);
const char *wl_reason_name(enum wl_reason reason);   /* empty for none */
const char *wl_key_kind_name(enum wl_key_kind kind); /* empty for none */
const char *wl_text_state_name(enum wl_text_state state);
const char *wl_workload_name(enum wl_workload workload);
const char *wl_workload_name_at(size_t index); /* NULL past the last */
const char *wl_event_kind_name(enum wl_event_kind kind);
const char *wl_link_event_name(enum wl_link_event what);
enum wl_link_event wl_link_event_of(const struct wl_event *event);
bool wl_workload_parse(const char *name, enum wl_workload *workload);

/* Like wl_workload_parse, but a new name of a-z, 0-9, '-' and '_' becomes an action's, for as long
 * as the process runs. False for any other, or past WL_ACTIONS_MAX. Only for the main thread. */
bool wl_workload_add(const char *name, enum wl_workload *workload);
