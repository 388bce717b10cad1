/* A host on a made-up clock. */
#include "host.h"

#include "wirelag/base/text.h"

struct host *host_new(const char *settings)
{
    struct wl_sim_config config = wl_sim_defaults();
    config.profiler = false;
    char words[256], *rest = NULL;
    wl_text_copy(words, sizeof words, settings);
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        struct wl_error err;
        if (wl_sim_set(&config, word, &err) != WL_OK)
            fail_msg("%s", err.text);
    }
    struct host *host = calloc(1, sizeof *host);
    require(host != NULL);
    host->sim = wl_sim_new(&config, 0);
    host->screen = wl_screen_new(WL_SIM_COLUMNS, WL_SIM_ROWS);
    require(host->sim != NULL && host->screen != NULL);
    return host;
}

struct host *host_inserting(const char *settings)
{
    struct host *host = host_new(settings);
    host_type(host, "i");
    return host;
}

void host_free(struct host *host)
{
    wl_sim_free(host->sim);
    wl_screen_free(host->screen);
    free(host);
}

void host_write(struct host *host, const char *keys)
{
    host->len = 0;
    host->bytes[0] = '\0';
    host->sent_ns = host->now_ns;
    assert_int_equal(wl_sim_write(host->sim, host->now_ns, (const uint8_t *)keys, strlen(keys)),
                     strlen(keys));
}

void host_wait(struct host *host, int64_t duration_ns)
{
    int64_t end_ns = host->now_ns + duration_ns;
    while (wl_sim_next_ns(host->sim) <= end_ns) {
        host->now_ns = wl_max_ns(host->now_ns, wl_sim_next_ns(host->sim));
        uint8_t byte;
        if (wl_sim_read(host->sim, host->now_ns, &byte, 1) == 0)
            continue;
        wl_screen_feed(host->screen, &byte, 1);
        if (host->len + 1 < sizeof host->bytes) {
            host->arrival_ns[host->len] = host->now_ns;
            host->bytes[host->len++] = (char)byte;
            host->bytes[host->len] = '\0';
        }
    }
    host->now_ns = end_ns;
}

void host_type(struct host *host, const char *keys)
{
    host_write(host, keys);
    host_wait(host, 5 * WL_S);
}

int64_t host_rtt_ns(const struct host *host)
{
    require(host->len > 0);
    return host->arrival_ns[0] - host->sent_ns;
}

int64_t host_settle_ns(const struct host *host)
{
    require(host->len > 0);
    return host->arrival_ns[host->len - 1] - host->sent_ns;
}

const char *host_row(struct host *host, size_t row)
{
    const struct wl_cell *cells = wl_screen_cells(host->screen) + row * WL_SIM_COLUMNS;
    size_t len = 0;
    for (size_t i = 0; i < WL_SIM_COLUMNS; i++) {
        host->row[i] = (char)(cells[i].code < 0x80 ? cells[i].code : '?');
        if (cells[i].code != ' ')
            len = i + 1;
    }
    host->row[len] = '\0';
    return host->row;
}
