/* What to type. Letters on the row are all different, so the screen shows which key went missing.
 */
#include <string.h>

#include "state.h"

/* An editor that has fallen out of insert mode takes letters for commands. In the vi family the
 * first SAFE_LEN change no text. Only a paste gets past them, and its slash opens a search that
 * swallows the rest. None enters insert mode, which would make a fall look like lost keys. */
static const char alphabet[] = "bkenjmtfvyBEHLMNWGFT,;^$%_+-|*123456789"
                               "/?0gzqYVKQ#=:!@\\&~.<>uUZ";

enum {
    SAFE_LEN = 39,
    TYPING_RUN = 10,
    BURST_RUN = 18,
    SCHEDULE_RUN = 16,
};

static size_t choices_len(const struct wl_probe *probe)
{
    const bool paste = probe->typist.block.workload == WL_WORKLOAD_PASTE;
    return probe->config->stimulus.len + (paste ? strlen(alphabet) : SAFE_LEN);
}

/* The user's letters come first. */
static uint8_t choice(const struct wl_probe *probe, size_t index)
{
    const struct wl_keys *own = &probe->config->stimulus;
    return index < own->len ? own->bytes[index] : (uint8_t)alphabet[index - own->len];
}

static bool is_free(const struct wl_probe *probe, uint8_t letter)
{
    for (size_t i = 0; i < probe->window.count; i++)
        if (probe->window.keys[i].letter == letter)
            return false;
    return letter > ' ' && letter < 0x7f && letter != probe->row.tail[0] &&
           !wl_row_holds(&probe->row, letter);
}

size_t wl_letters_run_len(const struct wl_probe *probe)
{
    if (probe->typist.block.rate_hz > 0)
        return SCHEDULE_RUN;
    if (probe->typist.block.workload == WL_WORKLOAD_BURST)
        return BURST_RUN;
    return probe->config->stimulus.len > 0 ? probe->config->stimulus.len : TYPING_RUN;
}

size_t wl_letters_left(const struct wl_probe *probe)
{
    const size_t taken = probe->window.count;
    const size_t room =
        wl_row_room(&probe->row) < WL_WINDOW_KEYS ? wl_row_room(&probe->row) : WL_WINDOW_KEYS;
    bool counted[128] = {false};
    size_t count = 0;
    for (size_t i = probe->typist.next_letter; i < choices_len(probe); i++) {
        const uint8_t letter = choice(probe, i);
        if (taken + count < room && is_free(probe, letter) && !counted[letter]) {
            counted[letter] = true;
            count++;
        }
    }
    return count;
}

uint8_t wl_letters_next(struct wl_probe *probe, uint8_t wish)
{
    struct wl_typist *typist = &probe->typist;
    if (probe->window.count >= WL_WINDOW_KEYS || probe->window.count >= wl_row_room(&probe->row))
        return 0;
    if (is_free(probe, wish))
        return wish;
    while (typist->next_letter < choices_len(probe)) {
        const uint8_t letter = choice(probe, typist->next_letter++);
        if (is_free(probe, letter))
            return letter;
    }
    return 0;
}

uint8_t wl_letters_spare(const struct wl_probe *probe, size_t nth)
{
    for (const char *letter = alphabet; *letter != '\0'; letter++)
        if (is_free(probe, (uint8_t)*letter) && nth-- == 0)
            return (uint8_t)*letter;
    return 0;
}
