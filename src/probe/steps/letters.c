#include "steps/letters.h"

#include <string.h>

/* An editor that has fallen out of insert mode takes letters for commands. In the vi family the
 * first SAFE_LEN change no text. Only a paste gets past them, and its slash opens a search that
 * swallows the rest. None enters insert mode, which would make a fall look like lost keys. */
static const char alphabet[] = "bkenjmtfvyBEHLMNWGFT,;^$%_+-|*123456789"
                               "/?0gzqYVKQ#=:!@\\&~.<>uUZ";

static const char lower_case[] = "bkenjhlwmtfvy";

enum {
    LONG_LINE_MAX = WL_SCRATCH_MAX - 12, /* which leaves room for fences */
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

static size_t room_past_edge(const struct wl_context *cx)
{
    const size_t line_room =
        LONG_LINE_MAX > cx->scratch->len ? LONG_LINE_MAX - cx->scratch->len : 0;
    const size_t most = line_room < LETTERS_IN_FLIGHT_MAX ? line_room : LETTERS_IN_FLIGHT_MAX;
    return most > cx->flight->count ? most - cx->flight->count : 0;
}

/* It goes round the 13 letters in steps of two, then of three and so on, so that a pair comes again
 * only after 143. Steps of one are left to the letters that fill the line up to the edge. */
static uint8_t letter_past_edge(size_t index)
{
    const size_t count = strlen(lower_case);
    const size_t step = 2 + index / count % (count - 2);
    return (uint8_t)lower_case[(index % count + 1) * step % count];
}

size_t wl_letters_left(const struct wl_letters *letters, const struct wl_context *cx)
{
    if (letters->are_past_edge)
        return room_past_edge(cx);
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
    if (letters->are_past_edge)
        return room_past_edge(cx) > 0 ? letter_past_edge(letters->next++) : 0;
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
    for (const char *letter = lower_case; *letter != '\0'; letter++)
        if (is_new(cx, (uint8_t)*letter, RECENT_LETTERS))
            return (uint8_t)*letter;
    return 0;
}
