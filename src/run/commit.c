#include "commit.h"

#include "knob_command.h"
#include "wirelag/clock.h"

#define PATIENCE_NS (3 * WL_S)

static void keep_line(void *context, const char *line, size_t len)
{
    *(struct wl_phrase *)context = wl_phrase("%.*s", (int)len, line);
}

struct wl_phrase wl_checkout_commit(void)
{
    static const char script[] = "exec git describe --always --dirty --exclude='*' 2>/dev/null";
    struct wl_phrase commit = {""};
    struct wl_knob_command git = {.show_line = keep_line, .context = &commit};
    struct wl_error ignored;
    enum wl_status status = wl_knob_command_start(&git, script, "", &ignored);
    const int64_t end_ns = wl_now_ns() + PATIENCE_NS;
    while (status == WL_OK && !wl_knob_command_poll(&git, &status, &ignored) &&
           wl_now_ns() < end_ns)
        wl_poll_until(NULL, 0, wl_now_ns() + WL_MS);
    wl_knob_command_end(&git);
    return commit;
}
