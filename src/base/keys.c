#include "wirelag/base/keys.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "wirelag/base/clock.h"

#define WAIT_MAX_NS (60 * WL_S)
#define KEY_TEXT_SIZE 12

/* Formatting uses the first name that fits. */
static const struct {
    const char *name;
    const char *bytes;
} names[] = {
    {"Up", "\033\377A"},   {"Down", "\033\377B"}, {"Right", "\033\377C"}, {"Left", "\033\377D"},
    {"Home", "\033\377H"}, {"End", "\033\377F"},  {"PageUp", "\033[5~"},  {"PageDown", "\033[6~"},
    {"Esc", "\033"},       {"CR", "\r"},          {"LF", "\n"},           {"Tab", "\t"},
    {"Space", " "},        {"BS", "\b"},          {"Del", "\177"},        {"lt", "<"},
    {"Enter", "\r"},       {"gt", ">"},
};

/* The step that further bytes or waiting belong to, or NULL past the limit. */
static struct wl_keys_step *open_step(struct wl_keys *keys, bool for_bytes)
{
    if (keys->step_count > 0 && !(for_bytes && keys->steps[keys->step_count - 1].wait_ns > 0))
        return &keys->steps[keys->step_count - 1];
    if (keys->step_count == WL_KEYS_MAX_STEPS)
        return NULL;
    keys->steps[keys->step_count] = (struct wl_keys_step){.end = keys->len};
    return &keys->steps[keys->step_count++];
}

static enum wl_status too_long(struct wl_error *err)
{
    return wl_fail(err, WL_ERR_USAGE, "a key sequence holds at most %d bytes and %d waits",
                   WL_KEYS_MAX_BYTES, WL_KEYS_MAX_WAITS);
}

enum wl_status wl_keys_add(struct wl_keys *keys, const uint8_t *bytes, size_t len,
                           struct wl_error *err)
{
    if (len == 0)
        return WL_OK;
    struct wl_keys_step *step = open_step(keys, true);
    if (step == NULL || len > WL_KEYS_MAX_BYTES - keys->len)
        return too_long(err);
    memcpy(keys->bytes + keys->len, bytes, len);
    keys->len += len;
    step->end = keys->len;
    return WL_OK;
}

static enum wl_status add_wait(struct wl_keys *keys, const char *text, struct wl_error *err)
{
    int64_t wait_ns = 0;
    if (wl_duration_parse(text + strspn(text, " "), &wait_ns, err) != WL_OK)
        return wl_fail(err, WL_ERR_USAGE, "in <Wait>: %s", err->text);
    struct wl_keys_step *step = open_step(keys, false);
    if (keys->step_count > WL_KEYS_MAX_WAITS)
        return too_long(err);
    if (step->wait_ns + wait_ns > WAIT_MAX_NS)
        return wl_fail(err, WL_ERR_USAGE, "a <Wait> lasts at most 60s");
    step->wait_ns += wait_ns;
    return WL_OK;
}

/* The byte that a name such as C-c or 0x7f stands for, or -1. */
static int named_byte(const char *name)
{
    const size_t len = strlen(name);
    if (len == 3 && strncasecmp(name, "C-", 2) == 0) {
        const int upper = name[2] >= 'a' && name[2] <= 'z' ? name[2] - 'a' + 'A' : name[2];
        return upper >= '@' && upper <= '_' ? upper - '@' : -1;
    }
    if (len == 4 && strncasecmp(name, "0x", 2) == 0 && isxdigit((uint8_t)name[2]) &&
        isxdigit((uint8_t)name[3]))
        return (int)strtol(name + 2, NULL, 16);
    return -1;
}

static enum wl_status add_named(struct wl_keys *keys, const char *name, struct wl_error *err)
{
    if (strncasecmp(name, "Wait ", 5) == 0)
        return add_wait(keys, name + 5, err);
    for (size_t i = 0; i < WL_COUNT(names); i++)
        if (strcasecmp(name, names[i].name) == 0)
            return wl_keys_add(keys, (const uint8_t *)names[i].bytes, strlen(names[i].bytes), err);
    const int value = named_byte(name);
    if (value < 0)
        return wl_fail(
            err, WL_ERR_USAGE,
            "unknown key <%s>; write keys like <Esc>, <CR>, <BS>, <Up>, <C-c>, <0x7f> or "
            "<Wait 150ms>, and <lt> for '<'",
            name);
    const uint8_t byte = (uint8_t)value;
    return wl_keys_add(keys, &byte, 1, err);
}

enum wl_status wl_keys_add_text(struct wl_keys *keys, const char *text, struct wl_error *err)
{
    enum wl_status status = WL_OK;
    while (*text != '\0' && status == WL_OK) {
        size_t len = strcspn(text, "<");
        if (len > 0) {
            status = wl_keys_add(keys, (const uint8_t *)text, len, err);
        } else {
            char name[40] = "";
            len = strcspn(text, ">") + 1;
            if (text[len - 1] != '>' || len - 2 >= sizeof name)
                return wl_fail(err, WL_ERR_USAGE, "'%.20s' has no closing '>'; write <lt> for '<'",
                               text);
            memcpy(name, text + 1, len - 2);
            status = add_named(keys, name, err);
        }
        text += len;
    }
    return status;
}

enum wl_status wl_keys_parse(const char *text, struct wl_keys *keys, struct wl_error *err)
{
    *keys = (struct wl_keys){0};
    return wl_keys_add_text(keys, text, err);
}

void wl_keys_follow_cursor_mode(uint8_t *bytes, size_t len)
{
    for (size_t i = 1; i + 1 < len; i++)
        if (bytes[i - 1] == '\033' && (bytes[i] == '[' || bytes[i] == 'O') && bytes[i + 1] != 0 &&
            strchr("ABCDHF", bytes[i + 1]) != NULL)
            bytes[i] = WL_KEYS_CURSOR_MODE;
}

/* Writes the first key of the bytes, and returns how many it takes. */
static size_t format_key(const uint8_t *bytes, size_t len, bool at_edge, char key[KEY_TEXT_SIZE])
{
    const uint8_t byte = bytes[0];
    const bool plain = byte < 0x7f && byte != '<' && (byte > ' ' || (byte == ' ' && !at_edge));
    for (size_t i = 0; !plain && i < WL_COUNT(names); i++) {
        const size_t count = strlen(names[i].bytes);
        if (count <= len && memcmp(bytes, names[i].bytes, count) == 0) {
            snprintf(key, KEY_TEXT_SIZE, "<%s>", names[i].name);
            return count;
        }
    }
    snprintf(key, KEY_TEXT_SIZE, plain ? "%c" : "<0x%02x>", byte);
    return 1;
}

const char *wl_keys_format(const uint8_t *bytes, size_t len, char *out, size_t size)
{
    char *end = out;
    *end = '\0';
    for (size_t i = 0; i < len;) {
        char key[KEY_TEXT_SIZE];
        i += format_key(bytes + i, len - i, i == 0 || i == len - 1, key);
        if ((size_t)(end - out) + strlen(key) >= size)
            break;
        end = stpcpy(end, key);
    }
    return out;
}
