/* The letters and the erase that are on their way into the scratch text. It reads off the screen
 * what became of each, gives the keys their fates, and keeps the keyboard's count true. */
#pragma once

#include "keys/keyboard.h"

enum { WL_FLIGHT_MAX = 80 };

struct wl_awaited {
    struct wl_key *key;
    uint8_t letter;
    bool is_overdue;
    bool follows_late; /* an overdue letter has shown since it was sent */
};

/* Starts with only the first two set. */
struct wl_flight {
    struct wl_keyboard *keyboard;
    struct wl_scratch *scratch;
    struct wl_awaited letters[WL_FLIGHT_MAX];
    size_t count;
    struct wl_key *erase; /* of the text's last character, or NULL */

    struct wl_timer progress; /* when a letter last went out or showed */
    int64_t shown_ns;         /* when the latest showed, and when its frame began */
    int64_t frame_ns;
    int64_t sent_ns;    /* and when it had been sent */
    int64_t wait_ns;    /* from its sending until it showed */
    uint16_t shown_row; /* which the caret was on then */
    uint64_t shown_count;
    uint64_t lost_count;
};

/* `key` may ask for WL_EFFECT_CHANGE or _APPEND; the rest of its effect is filled in. False if
 * refused. */
bool wl_flight_send(struct wl_flight *flight, struct wl_key key, const struct wl_keys *lead,
                    uint8_t letter);
bool wl_flight_send_erase(struct wl_flight *flight, struct wl_key key);

/* What erasing the character at that offset will show. */
struct wl_effect wl_erase_effect(const struct wl_scratch *scratch, size_t offset);

/* Erases that it has not followed have left so much of the text. */
void wl_flight_shorten(struct wl_flight *flight, size_t len);

bool wl_flight_has_letter(const struct wl_flight *flight, uint32_t code);

/* Those that have not shown by now are late if they ever do. */
void wl_flight_mark_overdue(struct wl_flight *flight);

/* Takes in the letters that stand next in line. */
void wl_flight_look(struct wl_flight *flight);

/* The erase has left `len` characters. */
void wl_flight_erased(struct wl_flight *flight, size_t len);

/* The first letter is in the text, though the screen does not show it. */
void wl_flight_take_unseen(struct wl_flight *flight);

struct wl_reading {
    bool is_legible;  /* the text is where it was, whatever has become of it */
    bool is_expected; /* it is whole, and only letters that were sent have come, in their order */
    bool has_last_letter;
    bool erase_is_undone; /* its character still shows */
};

/* `is_fresh`: the editor has just drawn its whole screen. */
struct wl_reading wl_flight_read(struct wl_flight *flight, bool is_fresh);

/* What says that a character is still there after its erase. */
enum wl_erase_evidence {
    WL_ERASE_IN_DOUBT,   /* only the screen, whose answer may have been damaged */
    WL_ERASE_UNANSWERED, /* nothing was drawn on its row; but the whole answer may have been lost */
    WL_ERASE_DISPROVED,  /* the editor has drawn it again, or has put the cursor behind it */
};

/* Takes a legible screen for the truth. Letters behind the last that shows stay awaited. */
void wl_flight_settle(struct wl_flight *flight, bool is_fresh, enum wl_erase_evidence evidence);

/* Forgets the keys; their fates are the caller's to give. */
void wl_flight_clear(struct wl_flight *flight);
