#include "evidence.h"

#include <string.h>

#include "wirelag/base/keys.h"
#include "wirelag/base/text.h"

void wl_evidence_add(struct wl_evidence *evidence, const uint8_t *bytes, size_t len)
{
    const size_t fresh = len < sizeof evidence->tail ? len : sizeof evidence->tail;
    const size_t room = sizeof evidence->tail - fresh;
    const size_t kept = evidence->len < room ? evidence->len : room;
    memmove(evidence->tail, evidence->tail + evidence->len - kept, kept);
    memcpy(evidence->tail + kept, bytes + len - fresh, fresh);
    evidence->len = kept + fresh;
}

/* Returns false for a blank line, which it leaves out. */
static bool emit_line(struct wl_sink sink, const char *name, char *text)
{
    size_t len = strlen(text);
    while (len > 0 && text[len - 1] == ' ')
        text[--len] = '\0';
    const struct wl_event event = wl_event_text(WL_EVENT_LOG, 0, name, text);
    if (len > 0)
        sink.emit(sink.context, &event);
    return len > 0;
}

static bool emit_screen(struct wl_screen *screen, struct wl_sink sink)
{
    const struct wl_cell *cell = wl_screen_cells(screen);
    bool shown = false;
    for (uint16_t row = 0; row < wl_screen_rows(screen); row++) {
        char text[WL_SCREEN_MAX_COLUMNS + 1] = "";
        for (uint16_t x = 0; x < wl_screen_columns(screen); x++, cell++)
            text[x] = (char)(cell->code >= ' ' && cell->code < 0x7f ? cell->code : '?');
        shown |= emit_line(sink, WL_LOG_LAST_SCREEN, text);
    }
    return shown;
}

static bool emit_text(const struct wl_evidence *evidence, struct wl_sink sink)
{
    char text[sizeof evidence->tail + 1];
    const size_t len = wl_text_plain(text, evidence->tail, evidence->len);
    bool shown = false;
    for (size_t i = 0; i < len; i++)
        if (text[i] == '\t' || text[i] == '\0')
            text[i] = ' ';
    for (char *rest = text, *line; (line = strsep(&rest, "\r\n")) != NULL;) {
        wl_text_printable(line, strlen(line) + 1, line, strlen(line));
        shown |= emit_line(sink, WL_LOG_LAST_OUTPUT, line);
    }
    return shown;
}

/* Printed lines, such as a command's complaint, are kept off the screen. What a command that draws
 * nothing has there is in its output too. */
void wl_evidence_emit(const struct wl_evidence *evidence, struct wl_screen *screen, bool is_command,
                      struct wl_sink sink)
{
    const bool draws = !is_command || memchr(evidence->tail, '\033', evidence->len) != NULL;
    bool shown = draws && emit_screen(screen, sink);
    if (is_command || !shown)
        shown |= emit_text(evidence, sink);
    if (shown)
        return;
    char text[WL_KEYS_TEXT_SIZE];
    const size_t len = evidence->len < 64 ? evidence->len : 64;
    wl_keys_format((const uint8_t *)evidence->tail + evidence->len - len, len, text, sizeof text);
    emit_line(sink, WL_LOG_LAST_OUTPUT, text);
}
