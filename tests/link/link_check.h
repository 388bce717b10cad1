/* What the tests of all kinds of link share. Waits end on their condition, or fail after a minute.
 */
#pragma once

#include "support/fake_port.h"
#include "support/process.h"
#include "support/unit.h"
#include "wirelag/base/clock.h"
#include "wirelag/link/link.h"

#define PATIENCE_NS (60 * WL_S)

#ifdef WIRELAG_POSIX
#define BUILT_FOR_LINUX false
#else
#define BUILT_FOR_LINUX true
#endif

/* Skips a test of what the files for other systems cannot do. */
void require_linux(void);

struct wl_link_config port_config(const char *path);

struct wl_link *open_link(struct wl_link_config config);
void reopen_link(struct wl_link *link);

/* These expect a failure, with `part` in its message. */
void open_fails(struct wl_link_config config, enum wl_status status, const char *part);
void reopen_fails(struct wl_link *link, const char *part);

void send_text(struct wl_link *link, const char *text);

/* Reads until the text has come, and returns all that was read. Valid until the next call. */
const char *read_until(struct wl_link *link, const char *text);

/* Reads until the link is down, likewise. */
const char *read_to_end(struct wl_link *link);

/* Passes every byte value each way between the link and the descriptor at its far end. */
void assert_transparent(struct wl_link *link, int far_fd);

/* With nothing to read, waits last and reads give 0. */
void assert_idle(struct wl_link *link);
