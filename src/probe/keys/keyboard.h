/* Every key goes out through here, and here are the rules that keep the user's text safe:
 *
 * 1. No more characters are erased than were sent, nor more than were seen to arrive; and none once
 *    track of the text is lost.
 * 2. Once it is lost, nothing is typed until a new handshake.
 * 3. Up, Down and Enter go out only while the screen shows the page, and Enter only once arrow keys
 *    have walked through that. A built-in profile's Enter needs its command line on the screen.
 * 4. A key of several bytes waits for the keys before it, until letters have shown that the board
 *    loses no input under such a load.
 *
 * A function that may refuse returns NULL or false, and has then sent nothing. */
#pragma once

#include "keys/key_log.h"
#include "text/page.h"
#include "text/scratch.h"

enum { WL_COMMAND_LINE_MAX = 64 };

/* Starts with only the first five set, and with track lost. */
struct wl_keyboard {
    struct wl_key_log *log;
    const struct wl_profile *profile;
    struct wl_page *page;
    struct wl_scratch *scratch;
    struct wl_keys erase;   /* the profile's, unless that has proved not to work */
    bool erases_by_command; /* it has had to, at least once */
    unsigned unknown_keys;  /* a bit for each enum wl_edit_key that the editor has taken for text */

    bool has_track;
    int64_t trusted_ns; /* when a key last did what it should */
    size_t sent_count;  /* characters, less the erases */
    size_t shown_count; /* those of them that have shown */
    bool may_refund;

    bool has_walked;
    int64_t proved_ns;  /* when the editor last did what no shell does */
    int64_t typed_ns;   /* when anything last went out that a shell would take for text */
    int64_t entered_ns; /* and when Enter did, which empties its line */
    bool may_take_back_up;
    size_t safe_bytes; /* the most that have arrived whole while the board was painting */
    int64_t held_ns;   /* when the key that is being held went down */

    uint32_t line[WL_COMMAND_LINE_MAX]; /* what a script has typed since its last control */
    size_t line_len;
};

/* A handshake begins: nothing typed so far may be erased. */
void wl_keyboard_start(struct wl_keyboard *keyboard);
void wl_keyboard_lose_track(struct wl_keyboard *keyboard);

/* A marker is in. Whatever else was sent before it was a command, and no character. */
void wl_keyboard_count_marker(struct wl_keyboard *keyboard, size_t len);

/* The screen has just shown what it should. */
void wl_keyboard_trust(struct wl_keyboard *keyboard);

/* `lead` is keys of the profile that are written in front of the letter, or NULL. */
struct wl_key *wl_press_letter(struct wl_keyboard *keyboard, const struct wl_key *key,
                               const struct wl_keys *lead, uint8_t letter);

/* So many more of the characters that were sent are in the text; or at most so many are. */
void wl_keyboard_count_shown(struct wl_keyboard *keyboard, size_t count);
void wl_keyboard_limit_shown(struct wl_keyboard *keyboard, size_t count);

/* Sets `erase` to a command of the vi family. */
void wl_keyboard_erase_by_command(struct wl_keyboard *keyboard);

/* None is pressed from then on. The second gives the reason, or NULL if they are not forgotten. */
void wl_keyboard_forget_edit_keys(struct wl_keyboard *keyboard);
const char *wl_why_no_edit_keys(const struct wl_keyboard *keyboard);

bool wl_keyboard_may_erase(const struct wl_keyboard *keyboard);
struct wl_key *wl_press_erase(struct wl_keyboard *keyboard, const struct wl_key *key);

/* The last erase took no character: the editor has drawn it again, or only a line break or an
 * indent of its own has gone. What the screen merely still shows is no reason to call this. */
void wl_keyboard_refund_erase(struct wl_keyboard *keyboard);

/* So many erases have left their letters on a line of wirelag's own. Should the screen be wrong
 * about that, the next erase takes the line break, and nothing of the user's. */
void wl_keyboard_refund_on_own_line(struct wl_keyboard *keyboard, size_t count);

/* Whether the profile has it, and the editor is not known to take it for text. */
bool wl_keyboard_has_key(const struct wl_keyboard *keyboard, enum wl_edit_key which);

/* If the last bytes of that key have been typed where the caret was, and nothing else has happened,
 * they become the scratch text. Returns whether they have. */
bool wl_keyboard_adopt_typed_key(struct wl_keyboard *keyboard, enum wl_edit_key which);

const char *wl_why_no_enter(const struct wl_keyboard *keyboard);

bool wl_keyboard_may_press(const struct wl_keyboard *keyboard, enum wl_edit_key which);
struct wl_key *wl_press_edit_key(struct wl_keyboard *keyboard, const struct wl_key *key,
                                 enum wl_edit_key which);

/* Whether Up or Down may be held, if that can leave so many bytes waiting in the board. If so, its
 * presses follow without a look at the screen, until the board prints something new. */
bool wl_keyboard_start_hold(struct wl_keyboard *keyboard, enum wl_edit_key which,
                            size_t unread_bytes);
struct wl_key *wl_press_held_key(struct wl_keyboard *keyboard, const struct wl_key *key,
                                 enum wl_edit_key which);

enum wl_page_leeway wl_leeway_of(enum wl_edit_key which);

/* Call when the answer to a key that moves the caret is over. If the text is still the page's, the
 * page moves on with it. Returns whether it is. */
bool wl_keyboard_follow_move(struct wl_keyboard *keyboard, enum wl_edit_key which);

enum wl_author {
    WL_BY_WIRELAG, /* a built-in profile, which may have been given the wrong program */
    WL_BY_USER,    /* who has written or pressed these keys, and knows what Enter will do */
};

/* Sends a part of a script, whose effect nobody follows. */
bool wl_press_script(struct wl_keyboard *keyboard, enum wl_author author, const uint8_t *bytes,
                     size_t len);
struct wl_key *wl_press_users_key(struct wl_keyboard *keyboard, const struct wl_key *key,
                                  const uint8_t *bytes, size_t len);

/* Whether what the script has typed stands where editors have their command line. */
bool wl_keyboard_sees_command_line(const struct wl_keyboard *keyboard);
