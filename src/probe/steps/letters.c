#include "steps/letters.h"

#include <string.h>

/* An editor that has fallen out of insert mode takes letters for commands. In the vi family the
 * first SAFE_LEN change no text. Only a paste gets past them, and its slash opens a search that
 * swallows the rest. None enters insert mode, which would make a fall look like lost keys. */
static const char alphabet[] = "bkenjmtfvyBEHLMNWGFT,;^$%_+-|*123456789"
                               "/?0gzqYVKQ#=:!@\\&~.<>uUZ";

enum { SAFE_LEN = 39 };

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

static bool can_be_seen(const struct wl_pending *pending, uint8_t letter)
{
    return letter > ' ' && letter < 0x7f && letter != pending->typed.tail[0] &&
           !wl_pending_has_letter(pending, letter);
}

static bool is_free(const struct wl_pending *pending, uint8_t letter)
{
    for (size_t i = 0; i < pending->typed.len; i++)
        if (pending->typed.text[i] == letter)
            return false;
    return can_be_seen(pending, letter);
}

static size_t room(const struct wl_pending *pending)
{
    const size_t cells = wl_typed_room(&pending->typed);
    const size_t most = cells < WL_PENDING_MAX ? cells : WL_PENDING_MAX;
    return most > pending->count ? most - pending->count : 0;
}

size_t wl_letters_left(const struct wl_letters *letters, const struct wl_context *cx)
{
    const size_t most = room(cx->pending);
    bool counted[128] = {false};
    size_t count = 0;
    for (size_t i = letters->next; i < choices_len(letters, cx) && count < most; i++) {
        const uint8_t letter = choice(cx, i);
        if (is_free(cx->pending, letter) && !counted[letter]) {
            counted[letter] = true;
            count++;
        }
    }
    return count;
}

uint8_t wl_letters_next(struct wl_letters *letters, const struct wl_context *cx, uint8_t wish)
{
    if (room(cx->pending) == 0)
        return 0;
    if (can_be_seen(cx->pending, wish))
        return wish;
    while (letters->next < choices_len(letters, cx)) {
        const bool own = letters->next < cx->config->stimulus.len;
        const uint8_t letter = choice(cx, letters->next++);
        if (own ? can_be_seen(cx->pending, letter) : is_free(cx->pending, letter))
            return letter;
        if (own && !letters->told)
            wl_emit_warning(cx->channel, "stimulus",
                            "'%c' of --stimulus was left out: it could not be told from %s", letter,
                            letter == cx->typed->tail[0]
                                ? "the same letter behind the cursor"
                                : "the same letter, sent just before and not yet seen");
        letters->told |= own;
    }
    return 0;
}

uint8_t wl_letters_spare(const struct wl_context *cx, size_t nth)
{
    for (const char *letter = alphabet; *letter != '\0'; letter++)
        if (is_free(cx->pending, (uint8_t)*letter) && nth-- == 0)
            return (uint8_t)*letter;
    return 0;
}
