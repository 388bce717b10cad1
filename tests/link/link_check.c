/* What the tests of all kinds of link share. */
#include "link_check.h"

#include <unistd.h>

struct wl_link_config port_config(const char *path)
{
    return (struct wl_link_config){
        .kind = WL_LINK_PORT, .address = path, .line = WL_LINE_8N1(115200), .low_latency = true};
}

struct wl_link *open_link(struct wl_link_config config)
{
    struct wl_link *link = NULL;
    struct wl_error err;
    if (wl_link_open(&config, &link, &err) != WL_OK)
        fail_msg("%s", err.text);
    require(link != NULL);
    return link;
}

void reopen_link(struct wl_link *link)
{
    struct wl_error err;
    if (wl_link_reopen(link, &err) != WL_OK)
        fail_msg("%s", err.text);
    assert_string_equal(link->down_reason, "");
}

void open_fails(struct wl_link_config config, enum wl_status status, const char *part)
{
    struct wl_link *link = NULL;
    struct wl_error err;
    assert_int_equal(wl_link_open(&config, &link, &err), status);
    assert_null(link);
    assert_contains(err.text, part);
}

void reopen_fails(struct wl_link *link, const char *part)
{
    struct wl_error err;
    assert_int_equal(wl_link_reopen(link, &err), WL_ERR_LINK);
    assert_contains(err.text, part);
}

void send_text(struct wl_link *link, const char *text)
{
    assert_int_equal(wl_link_write(link, (const uint8_t *)text, strlen(text)), strlen(text));
}

/* Stops at `text`, or if that is NULL at the link's end. */
static const char *collect(struct wl_link *link, const char *text)
{
    static char seen[1 << 18];
    const int64_t deadline_ns = wl_now_ns() + PATIENCE_NS;
    size_t len = 0;
    seen[0] = '\0';
    while (text == NULL || strstr(seen, text) == NULL) {
        wl_link_wait(link, -1, deadline_ns);
        const ssize_t got = wl_link_read(link, (uint8_t *)seen + len, sizeof seen - 1 - len);
        if (got == WL_LINK_DOWN && text == NULL)
            break;
        if (got == WL_LINK_DOWN || wl_now_ns() >= deadline_ns)
            fail_msg("stopped (%s) after:\n%s", link->down_reason, seen);
        require(got >= 0);
        len += (size_t)got;
        seen[len] = '\0';
    }
    return seen;
}

const char *read_until(struct wl_link *link, const char *text)
{
    return collect(link, text);
}

const char *read_to_end(struct wl_link *link)
{
    return collect(link, NULL);
}

void assert_transparent(struct wl_link *link, int far_fd)
{
    const int64_t deadline_ns = wl_now_ns() + PATIENCE_NS;
    uint8_t every[256];
    uint8_t got[sizeof every];
    for (size_t i = 0; i < sizeof every; i++)
        every[i] = (uint8_t)(UINT8_MAX - i);

    assert_int_equal(write(far_fd, every, sizeof every), sizeof every);
    for (size_t len = 0; len < sizeof got;) {
        wl_link_wait(link, -1, deadline_ns);
        const ssize_t more = wl_link_read(link, got + len, sizeof got - len);
        require(more >= 0 && wl_now_ns() < deadline_ns);
        len += (size_t)more;
    }
    assert_memory_equal(got, every, sizeof every);

    /* In another order, so that an echo of the first lot cannot pass. */
    for (size_t i = 0; i < sizeof every; i++)
        every[i] = (uint8_t)i;
    assert_int_equal(wl_link_write(link, every, sizeof every), sizeof every);
    for (size_t len = 0; len < sizeof got;) {
        struct pollfd far = {.fd = far_fd, .events = POLLIN};
        require(wl_poll_until(&far, 1, deadline_ns) == 1);
        const ssize_t more = read(far_fd, got + len, sizeof got - len);
        require(more > 0);
        len += (size_t)more;
    }
    assert_memory_equal(got, every, sizeof every);
}

void assert_idle(struct wl_link *link)
{
    const int64_t deadline_ns = wl_now_ns() + 30 * WL_MS;
    int wakings = 0;
    do {
        uint8_t byte;
        wl_link_wait(link, -1, deadline_ns);
        assert_int_equal(wl_link_read(link, &byte, 1), 0);
        wakings++;
    } while (wl_now_ns() < deadline_ns);
    assert_in_range(wakings, 1, 3);
}

void require_linux(void)
{
    if (!BUILT_FOR_LINUX)
        skip();
}
