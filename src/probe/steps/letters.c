#include "steps/letters.h"

#include <string.h>

/* An editor that has fallen out of insert mode takes letters for commands. In the vi family the
 * first SAFE_LEN change no text. Only a paste gets past them, and its slash opens a search that
 * swallows the rest. None enters insert mode, which would make a fall look like lost keys. */
static const char alphabet[] = "bkenjmtfvyBEHLMNWGFT,;^$%_+-|*123456789"
                               "/?0gzqYVKQ#=:!@\\&~.<>uUZ";

enum {
    SAFE_LEN = 39,
    LETTERS_IN_FLIGHT_MAX = WL_FLIGHT_MAX - 10, /* which leaves room for fences */
    RECENT_LETTERS = 4, /* as many as are read back from the caret, and one to spare */
};

static size_t choices_len(const struct wl_letters *letters, const struct wl_context *cx)
{
    return cx->config->stimulus.len + (letters->beyond_safe ? strlen(alphabet) : SAFE_LEN);
}

/* The user's letters come first. */
static uint8_t choice(const struct wl_context *cx, size_t index)
{
    const struct wl_keys *own = &cx->config->stimulus;
    return index < own->len ? own->bytes[index] : (uint8_t)alphabet[index - own->len];
}

static bool can_be_seen(const struct wl_context *cx, uint8_t letter)
{
    return letter > ' ' && letter < 0x7f && letter != cx->scratch->tail[0] &&
           !wl_flight_has_letter(cx->flight, letter);
}

/* Whether it can be seen, and is not among the last `recent` characters of the text. */
static bool is_new(const struct wl_context *cx, uint8_t letter, size_t recent)
{
    const struct wl_scratch *scratch = cx->scratch;
    for (size_t i = scratch->len > recent ? scratch->len - recent : 0; i < scratch->len; i++)
        if (scratch->text[i] == letter)
            return false;
    return can_be_seen(cx, letter);
}

static bool is_free(const struct wl_context *cx, uint8_t letter)
{
    return is_new(cx, letter, WL_SCRATCH_MAX);
}

static size_t room(const struct wl_context *cx)
{
    const size_t cells = wl_scratch_room(cx->scratch);
    const size_t most = cells < LETTERS_IN_FLIGHT_MAX ? cells : LETTERS_IN_FLIGHT_MAX;
    return most > cx->flight->count ? most - cx->flight->count : 0;
}

size_t wl_letters_left(const struct wl_letters *letters, const struct wl_context *cx)
{
    const size_t most = room(cx);
    bool counted[128] = {false};
    size_t count = 0;
    for (size_t i = letters->next; i < choices_len(letters, cx) && count < most; i++) {
        const uint8_t letter = choice(cx, i);
        if (is_free(cx, letter) && !counted[letter]) {
            counted[letter] = true;
            count++;
        }
    }
    return count;
}

uint8_t wl_letters_next(struct wl_letters *letters, const struct wl_context *cx, uint8_t wish)
{
    if (room(cx) == 0)
        return 0;
    if (can_be_seen(cx, wish))
        return wish;
    while (letters->next < choices_len(letters, cx)) {
        const bool own = letters->next < cx->config->stimulus.len;
        const uint8_t letter = choice(cx, letters->next++);
        if (own ? can_be_seen(cx, letter) : is_free(cx, letter))
            return letter;
        if (own && !letters->told)
            wl_emit_warning(cx->channel, "stimulus",
                            "'%c' of --stimulus was left out: it could not be told from %s", letter,
                            letter == cx->scratch->tail[0]
                                ? "the same letter behind the cursor"
                                : "the same letter, sent just before and not yet seen");
        letters->told |= own;
    }
    return 0;
}

uint8_t wl_letter_at(size_t offset)
{
    return (uint8_t)alphabet[offset % SAFE_LEN];
}

uint8_t wl_letters_spare(const struct wl_context *cx)
{
    for (const char *letter = "bkenjhlwmtfvy"; *letter != '\0'; letter++)
        if (is_new(cx, (uint8_t)*letter, RECENT_LETTERS))
            return (uint8_t)*letter;
    return 0;
}
