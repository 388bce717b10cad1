#include "keys/keyboard.h"

#include <assert.h>
#include <string.h>

enum { ALL_EDIT_KEYS = (1U << WL_EDIT_KEY_COUNT) - 1 };

static struct wl_receiver *receiver_of(const struct wl_keyboard *keyboard)
{
    return keyboard->log->receiver;
}

static int64_t now_ns(const struct wl_keyboard *keyboard)
{
    return keyboard->log->channel->now_ns;
}

static struct wl_key *send(struct wl_keyboard *keyboard, const struct wl_key *key,
                           const uint8_t *bytes, size_t len)
{
    struct wl_key *sent = wl_key_log_add(keyboard->log, key, bytes, len);
    if (sent != NULL) {
        sent->caret = wl_caret(keyboard->page->view);
        if (sent->effect.kind == WL_EFFECT_CHANGE)
            sent->effect.row = (uint8_t)sent->caret.row;
    }
    wl_send(keyboard->log->channel, bytes, len);
    keyboard->may_take_back_up = false;
    return sent;
}

void wl_keyboard_lose_track(struct wl_keyboard *keyboard)
{
    keyboard->has_track = keyboard->has_walked = keyboard->may_refund = false;
    keyboard->sent_count = keyboard->shown_count = 0;
}

void wl_keyboard_start(struct wl_keyboard *keyboard)
{
    wl_keyboard_lose_track(keyboard);
    keyboard->has_track = true;
}

void wl_keyboard_count_marker(struct wl_keyboard *keyboard, size_t len)
{
    keyboard->sent_count = len < keyboard->sent_count ? len : keyboard->sent_count;
    keyboard->shown_count = keyboard->sent_count;
}

void wl_keyboard_trust(struct wl_keyboard *keyboard)
{
    keyboard->trusted_ns = now_ns(keyboard);
}

struct wl_key *wl_press_letter(struct wl_keyboard *keyboard, const struct wl_key *key,
                               const struct wl_keys *lead, uint8_t letter)
{
    assert(letter >= ' ' && letter < 0x7f);
    if (!keyboard->has_track)
        return NULL;
    if (lead != NULL) {
        wl_receiver_listen(receiver_of(keyboard), false);
        wl_send(keyboard->log->channel, lead->bytes, lead->len);
    }
    keyboard->sent_count++;
    keyboard->typed_ns = now_ns(keyboard);
    return send(keyboard, key, &letter, 1);
}

void wl_keyboard_count_shown(struct wl_keyboard *keyboard, size_t count)
{
    keyboard->shown_count += keyboard->has_track ? count : 0;
}

void wl_keyboard_limit_shown(struct wl_keyboard *keyboard, size_t count)
{
    keyboard->shown_count = count < keyboard->shown_count ? count : keyboard->shown_count;
}

void wl_keyboard_erase_by_command(struct wl_keyboard *keyboard)
{
    struct wl_error err;
    wl_keys_parse("<Esc>s<Esc>a", &keyboard->erase, &err);
    keyboard->erases_by_command = true;
}

bool wl_keyboard_may_erase(const struct wl_keyboard *keyboard)
{
    return keyboard->sent_count > 0 && keyboard->shown_count > 0;
}

struct wl_key *wl_press_erase(struct wl_keyboard *keyboard, const struct wl_key *key)
{
    if (!wl_keyboard_may_erase(keyboard))
        return NULL;
    assert(keyboard->has_track);
    struct wl_keys erase = keyboard->erase;
    /* Escape cannot move the cursor left of the first column, so `a` would lead past the user's
     * first character. */
    const bool is_command = keyboard->erases_by_command && erase.bytes[erase.len - 1] == 'a';
    if (is_command && wl_caret(keyboard->page->view).column == 1)
        erase.bytes[erase.len - 1] = 'i';
    keyboard->sent_count--;
    keyboard->shown_count--;
    keyboard->may_refund = true;
    return send(keyboard, key, erase.bytes, erase.len);
}

void wl_keyboard_refund_erase(struct wl_keyboard *keyboard)
{
    if (keyboard->may_refund) {
        keyboard->sent_count++;
        keyboard->shown_count++;
    }
    keyboard->may_refund = false;
}

void wl_keyboard_refund_on_own_line(struct wl_keyboard *keyboard, size_t count)
{
    if (keyboard->has_track && keyboard->scratch->has_own_line) {
        keyboard->sent_count += count;
        keyboard->shown_count += count;
    }
}

/* Enter at a shell runs whatever letters that has been given. So after letters it goes out only if
 * the board has printed nothing unheard-of, such as a crash, since the editor last proved itself.
 */
static bool may_press_enter(const struct wl_keyboard *keyboard)
{
    struct wl_scratch *scratch = keyboard->scratch;
    const bool may_have_crashed = receiver_of(keyboard)->unfamiliar_ns > keyboard->proved_ns;
    const bool line_may_have_letters =
        keyboard->typed_ns >= wl_max_ns(keyboard->proved_ns, keyboard->entered_ns);
    if (!keyboard->has_walked || (may_have_crashed && line_may_have_letters))
        return false;
    /* A marker that has taken in anything but letters may have taken in a shell's prompt. */
    for (size_t i = 0; i < scratch->len; i++)
        if (scratch->text[i] < 'a' || scratch->text[i] > 'z')
            return false;
    /* That command cannot take a line break back. */
    if (keyboard->erases_by_command)
        return false;
    if (scratch->len < WL_MARKER_LEN || !wl_scratch_shows_only(scratch, scratch->len))
        return false;
    const struct wl_page_difference difference = wl_page_compare(keyboard->page, WL_PAGE_IN_PLACE);
    return difference.rows == 1 && difference.row == scratch->at.row &&
           wl_page_only_gained(keyboard->page, difference, scratch->at.column);
}

const char *wl_why_no_enter(const struct wl_keyboard *keyboard)
{
    if (keyboard->profile->keys[WL_EDIT_KEY_NEWLINE].len == 0)
        return "the profile has no key for it";
    if (keyboard->erases_by_command)
        return "the editor's erase key would not take a line break back; for Vim, give --profile "
               "vim";
    return "the screen did not show the text by itself, as Enter needs; a pop-up or a message may "
           "be in the way";
}

static bool changes_line(enum wl_edit_key which)
{
    return which == WL_EDIT_KEY_UP || which == WL_EDIT_KEY_DOWN || which == WL_EDIT_KEY_PAGE_UP ||
           which == WL_EDIT_KEY_PAGE_DOWN;
}

static bool turns_page(enum wl_edit_key which)
{
    return which == WL_EDIT_KEY_PAGE_UP || which == WL_EDIT_KEY_PAGE_DOWN;
}

bool wl_keyboard_has_key(const struct wl_keyboard *keyboard, enum wl_edit_key which)
{
    return keyboard->profile->keys[which].len > 0 && (keyboard->unknown_keys >> which & 1U) == 0;
}

void wl_keyboard_forget_edit_keys(struct wl_keyboard *keyboard)
{
    keyboard->unknown_keys = ALL_EDIT_KEYS;
}

const char *wl_why_no_edit_keys(const struct wl_keyboard *keyboard)
{
    if (keyboard->unknown_keys != ALL_EDIT_KEYS)
        return NULL;
    return "this vi may take a cursor key for commands; give --profile vim or nvi";
}

bool wl_keyboard_adopt_typed_key(struct wl_keyboard *keyboard, enum wl_edit_key which)
{
    const struct wl_keys *keys = &keyboard->profile->keys[which];
    const struct wl_page *page = keyboard->page;
    struct wl_scratch *scratch = keyboard->scratch;
    const struct wl_position caret = wl_caret(page->view);
    const size_t len = (size_t)(caret.column - page->caret.column);
    const struct wl_page_difference difference = wl_page_compare(page, WL_PAGE_IN_PLACE);
    if (!keyboard->has_track || scratch->len > 0 || caret.row != page->caret.row || len == 0 ||
        len >= keys->len || difference.rows != 1 || difference.row != caret.row ||
        !wl_page_only_gained(page, difference, page->caret.column))
        return false;
    const uint8_t introducer = keyboard->log->channel->application_keys ? 'O' : '[';
    for (size_t i = 0; i < len; i++) {
        const uint8_t byte = keys->bytes[keys->len - len + i];
        scratch->text[i] = byte == WL_KEYS_CURSOR_MODE ? introducer : byte;
    }
    if (!wl_screen_shows(page->view->screen, page->caret, scratch->text, len))
        return false;
    scratch->at = page->caret;
    scratch->len = keyboard->sent_count = keyboard->shown_count = len;
    wl_scratch_settle_in(scratch);
    /* An arrow key that has worked before has only lost a byte. */
    const bool has_worked = keyboard->has_walked && changes_line(which) && !turns_page(which);
    keyboard->unknown_keys |= has_worked ? 0 : 1U << which;
    return true;
}

bool wl_keyboard_may_press(const struct wl_keyboard *keyboard, enum wl_edit_key which)
{
    const struct wl_page *page = keyboard->page;
    if (!wl_keyboard_has_key(keyboard, which))
        return false;
    /* Home is how a view that has scrolled sideways is brought back, to be compared. */
    if (!changes_line(which) && which != WL_EDIT_KEY_NEWLINE)
        return keyboard->has_track || which == WL_EDIT_KEY_HOME;
    if (!keyboard->has_track || !page->is_taken || !page->has_every_row)
        return false;
    if (which == WL_EDIT_KEY_NEWLINE)
        return may_press_enter(keyboard);
    if (which == WL_EDIT_KEY_DOWN && keyboard->may_take_back_up)
        return true;
    /* An editor may run an unknown key's bytes as commands, and ~ changes text in vi. */
    return keyboard->scratch->len == 0 && (keyboard->has_walked || !turns_page(which)) &&
           wl_page_compare(page, WL_PAGE_IN_PLACE).rows == 0;
}

struct wl_key *wl_press_edit_key(struct wl_keyboard *keyboard, const struct wl_key *key,
                                 enum wl_edit_key which)
{
    wl_receive(receiver_of(keyboard));
    if (!wl_keyboard_may_press(keyboard, which))
        return NULL;
    const struct wl_keys *keys = &keyboard->profile->keys[which];
    if (which == WL_EDIT_KEY_NEWLINE) {
        keyboard->entered_ns = now_ns(keyboard);
        keyboard->scratch->sprawls = true;
    }
    return send(keyboard, key, keys->bytes, keys->len);
}

bool wl_keyboard_start_hold(struct wl_keyboard *keyboard, enum wl_edit_key which,
                            size_t unread_bytes)
{
    wl_receive(receiver_of(keyboard));
    const bool may_hold = keyboard->has_walked && unread_bytes <= keyboard->safe_bytes &&
                          wl_keyboard_may_press(keyboard, which);
    keyboard->held_ns = may_hold ? now_ns(keyboard) : 0;
    return may_hold;
}

struct wl_key *wl_press_held_key(struct wl_keyboard *keyboard, const struct wl_key *key,
                                 enum wl_edit_key which)
{
    const struct wl_keys *keys = &keyboard->profile->keys[which];
    if (!keyboard->has_track || receiver_of(keyboard)->unfamiliar_ns >= keyboard->held_ns)
        return NULL;
    return send(keyboard, key, keys->bytes, keys->len);
}

enum wl_page_leeway wl_leeway_of(enum wl_edit_key which)
{
    if (which == WL_EDIT_KEY_UP || which == WL_EDIT_KEY_PAGE_UP)
        return WL_PAGE_GOING_UP;
    return changes_line(which) ? WL_PAGE_GOING_DOWN : WL_PAGE_SAME_LINE;
}

bool wl_keyboard_follow_move(struct wl_keyboard *keyboard, enum wl_edit_key which)
{
    struct wl_page *page = keyboard->page;
    const struct wl_page_difference difference = wl_page_compare(page, WL_PAGE_IN_PLACE);
    const unsigned in_place = difference.rows;
    /* A key that is taken for text leaves most rows alone. A few match by chance, such as braces.
     */
    const bool has_turned = turns_page(which) && in_place > 2 * difference.same_rows;
    const bool has_scrolled =
        in_place > 0 && changes_line(which) && wl_page_compare(page, wl_leeway_of(which)).rows == 0;
    if (in_place > 0 && !has_turned && !has_scrolled) {
        /* At a shell, Up has brought a command back, and Down takes it away. */
        keyboard->may_take_back_up = which == WL_EDIT_KEY_UP && !keyboard->has_walked;
        return false;
    }
    const bool has_left_line = has_scrolled || wl_caret(page->view).row != page->caret.row;
    if (changes_line(which) && !turns_page(which) && has_left_line) {
        keyboard->has_walked = true;
        keyboard->proved_ns = now_ns(keyboard);
    }
    wl_page_take(page, page->has_every_row);
    page->has_new_rows |= in_place > 0;
    return true;
}

bool wl_keyboard_sees_command_line(const struct wl_keyboard *keyboard)
{
    const struct wl_view *view = keyboard->page->view;
    const struct wl_picture picture = wl_picture_take(view);
    uint16_t row = (uint16_t)(picture.rows - 1);
    while (row > 0 && picture.lens[row] == 0)
        row--;
    /* An editor that is reading commands already has a colon of its own there. */
    const uint16_t column = wl_row_cells(view->screen, row)[0].code == ':' ? 1 : 0;
    return view->activity->is_full_screen && keyboard->line_len > 0 &&
           (wl_screen_shows(view->screen, (struct wl_position){0, row}, keyboard->line,
                            keyboard->line_len) ||
            wl_screen_shows(view->screen, (struct wl_position){column, row}, keyboard->line,
                            keyboard->line_len));
}

static bool has_enter(const uint8_t *bytes, size_t len)
{
    return memchr(bytes, '\r', len) != NULL || memchr(bytes, '\n', len) != NULL;
}

bool wl_press_script(struct wl_keyboard *keyboard, enum wl_author author, const uint8_t *bytes,
                     size_t len)
{
    const bool is_command = len == 1 && wl_keyboard_sees_command_line(keyboard);
    if (has_enter(bytes, len) && author == WL_BY_WIRELAG && !is_command)
        return false;
    for (size_t i = 0; i < len; i++) {
        const bool is_printable = bytes[i] >= ' ' && bytes[i] < 0x7f;
        keyboard->line_len = is_printable ? keyboard->line_len : 0;
        if (is_printable && keyboard->line_len < WL_COMMAND_LINE_MAX)
            keyboard->line[keyboard->line_len++] = bytes[i];
    }
    /* An editor without modes takes them for text. */
    keyboard->sent_count += keyboard->has_track && keyboard->scratch->len == 0 ? len : 0;
    keyboard->typed_ns = now_ns(keyboard);
    send(keyboard, NULL, bytes, len);
    return true;
}

struct wl_key *wl_press_users_key(struct wl_keyboard *keyboard, const struct wl_key *key,
                                  const uint8_t *bytes, size_t len)
{
    keyboard->typed_ns = now_ns(keyboard);
    return send(keyboard, key, bytes, len);
}
