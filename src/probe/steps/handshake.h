/* Puts the editor into insert mode and proves it: a marker is typed letter by letter, and each
 * letter has to show up on the screen beside the last. */
#ifndef WIRELAG_PROBE_HANDSHAKE_H
#define WIRELAG_PROBE_HANDSHAKE_H

#include "steps/erase.h"
#include "steps/send_keys.h"

/* Starts with only `before` set, and is used for every handshake of a run. */
struct wl_handshake {
    uint32_t *before; /* room for the screen's characters before a marker letter */
    enum { WL_SHAKE_SETTLE, WL_SHAKE_ENTER, WL_SHAKE_LETTER, WL_SHAKE_QUIET, WL_SHAKE_ERASE } state;
    struct wl_timer since;
    struct wl_send_keys enter;
    struct wl_eraser eraser;
    bool proved; /* when it is done; false if it was no longer wanted */
    bool ever_proved;
    unsigned attempts; /* each sends the editor into insert mode */
    unsigned resends;
    int64_t give_up_ns;
    uint8_t letter;
    struct wl_typed_text old; /* what was typed before things went wrong */
    bool old_shown;

    /* Evidence for a failure; the counts are the receiver's at the start. */
    uint64_t total_bytes;
    uint64_t editor_bytes;
    uint64_t noise_bytes;
    bool letters_shown;
    char why[320];
};

/* It keeps trying for `patience_ns`, which may be WL_NEVER. */
void wl_handshake_start(struct wl_handshake *shake, const struct wl_context *cx,
                        int64_t patience_ns);
struct wl_step wl_handshake(struct wl_handshake *shake, const struct wl_context *cx);

#endif
