/* Key notation: text as it stands, and <Esc> <CR> <LF> <Tab> <Space> <BS> (0x08) <Del> (0x7f)
 * <C-c> <0x7f> <lt> <Up> <PageDown> <Wait 150ms>. Names ignore case. Nothing here allocates. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "wirelag/base/error.h"

#define WL_KEYS_MAX_BYTES 256
#define WL_KEYS_MAX_WAITS 16
#define WL_KEYS_MAX_STEPS (WL_KEYS_MAX_WAITS + 1)
#define WL_KEYS_TEXT_SIZE (WL_KEYS_MAX_BYTES * 7 + 1)

/* What a cursor key sends depends on a mode of the terminal. It is kept as xterm's sequence with
 * this byte after the Escape, which whoever sends it replaces by '[' or 'O'. */
#define WL_KEYS_CURSOR_MODE 0xff

/* A step writes the bytes from the previous step's end up to its own, then waits. */
struct wl_keys_step {
    size_t end;
    int64_t wait_ns;
};

struct wl_keys {
    uint8_t bytes[WL_KEYS_MAX_BYTES];
    size_t len;
    struct wl_keys_step steps[WL_KEYS_MAX_STEPS];
    size_t step_count; /* 0 for an empty sequence */
};

/* Fails with WL_ERR_USAGE. */
enum wl_status wl_keys_parse(const char *text, struct wl_keys *keys, struct wl_error *err);

/* Adds literal bytes to the end. Fails with WL_ERR_USAGE past the limits. */
enum wl_status wl_keys_add(struct wl_keys *keys, const uint8_t *bytes, size_t len,
                           struct wl_error *err);

/* Adds more notation to the end. */
enum wl_status wl_keys_add_text(struct wl_keys *keys, const char *text, struct wl_error *err);

/* Marks the cursor keys in what a terminal sent, in either mode, with WL_KEYS_CURSOR_MODE. */
void wl_keys_follow_cursor_mode(uint8_t *bytes, size_t len);

/* Writes bytes in the notation, as printable ASCII with no space at either end; seven characters a
 * byte always suffice. Stops at a whole key when `size` runs out. Returns `out`. */
const char *wl_keys_format(const uint8_t *bytes, size_t len, char *out, size_t size);
