/* The keys that have been sent and have no status yet. The list opens with a send, and closes when
 * its last key has been seen and the line is quiet, or at the timeout. */
#pragma once

#include "match/changes.h"
#include "match/typed_text.h"
#include "receive/receive.h"

enum { WL_PENDING_MAX = 80 };

struct wl_pending;

/* What shows that a key has taken effect. `token` is called for each token that the editor draws,
 * `look` after each batch of them, and `close` before the keys are judged; `close` returns false if
 * the screen no longer bears out what was seen. `visible_ns` is for keys that show only with the
 * whole of their response. */
struct wl_expectation {
    void (*token)(struct wl_pending *pending, struct wl_token token, int64_t time_ns);
    void (*look)(struct wl_pending *pending);
    bool (*close)(struct wl_pending *pending);
    bool can_be_overdue; /* a key that is not seen in time waits for a later one to decide it */
    int64_t (*visible_ns)(const struct wl_pending *pending, const struct wl_response *response);
};

/* A letter appears behind the typed text; its last letter goes; anything comes back. */
extern const struct wl_expectation wl_expect_letter, wl_expect_erase, wl_expect_answer;

/* Anything on the screen changes; the caret or the text does; the last letter sent stands before
 * the caret. */
extern const struct wl_expectation wl_expect_change, wl_expect_text_change,
    wl_expect_letter_at_caret;

struct wl_key {
    /* Given by the sender. */
    const struct wl_expectation *expects;
    const struct wl_keys *keys; /* what was sent, unless it is a letter */
    enum wl_key_role role;
    uint8_t letter; /* or 0 */
    bool scheduled;
    bool may_do_nothing; /* so that without an effect it is unknown, not lost */
    bool untold;         /* an earlier key's answer may be taken for its own */
    uint32_t sent_bytes;
    int64_t due_ns;

    enum wl_workload workload; /* the block's, until the sender knows better */
    struct wl_position caret;  /* when it was sent */
    bool stamped; /* `sent_ns` is the time of the write, no longer that of the tick before it */
    bool overdue; /* the list closed without its being seen */
    bool seen;
    bool held;      /* seen in a synchronized frame that has not ended, so not visible yet */
    bool ambiguous; /* other output may have swallowed it or been taken for it */
    size_t offset;  /* where it was seen, from the end of the typed text */
    size_t chunk;
    int64_t sent_ns;
    int64_t visible_ns;
    int64_t span_ns;
};

/* When a cell of the typed row first got the character that it has. */
struct wl_print {
    int64_t time_ns;
    uint32_t code;
    uint16_t chunk;
    bool held;
};

struct wl_pending {
    struct wl_receiver *receiver;
    struct wl_typed_text typed;
    struct wl_changes changes; /* since the list opened */
    struct wl_key keys[WL_PENDING_MAX];
    size_t count;
    size_t overdue_count; /* the first so many */
    bool open;
    bool abandoned; /* the editor is lost, so the screen says nothing about these keys */
    bool spoiled;   /* the host stalled while the list was open */
    bool held;      /* the screen was, at the last token */
    struct wl_timer opened;
    int64_t last_sent_ns; /* of the latest key that was not a setup key */
    struct wl_print prints[WL_SCREEN_MAX_COLUMNS];
    uint32_t fresh[WL_SCREEN_MAX_COLUMNS]; /* what has appeared between the text and its tail */
    size_t fresh_len;
    bool suggests; /* a suggestion has been seen after the cursor, in this style */
    uint32_t suggestion_style;
};

/* Call in the tick that sends the key. */
void wl_pending_add(struct wl_pending *pending, struct wl_key key);

/* Gives the newest keys the time of the channel's last write. */
void wl_pending_stamp(struct wl_pending *pending);

void wl_pending_mark_seen(struct wl_pending *pending, struct wl_key *key, size_t chunk,
                          int64_t time_ns);

/* The receiver's `saw`. What a synchronized frame drew becomes visible when the frame ends. */
void wl_pending_saw(void *context, struct wl_token token, int64_t time_ns);

/* Notes a suggestion that starts at this offset. Its letters' times will not count. */
void wl_pending_learn_suggestion(struct wl_pending *pending, size_t offset);

/* Tells the demultiplexer which letters have not been seen yet. */
void wl_pending_sync_demux(struct wl_pending *pending);

bool wl_pending_has_letter(const struct wl_pending *pending, uint32_t code);

/* Moves the first `len` fresh characters onto the typed text. */
void wl_pending_accept_fresh(struct wl_pending *pending, size_t len);

/* Closes the list and removes its first `count` keys. The rest become overdue. */
void wl_pending_drop(struct wl_pending *pending, size_t count);

static inline struct wl_key *wl_last_key(struct wl_pending *pending)
{
    return &pending->keys[pending->count - 1];
}
