/* Picks one key's response out of the chunks, and says whether that can be trusted. */
#ifndef WIRELAG_PROBE_RESPONSE_H
#define WIRELAG_PROBE_RESPONSE_H

#include "receive/background.h"

struct wl_response {
    size_t from; /* the chunks that it spans, background among them */
    size_t to;
    size_t key_chunk;
    int64_t first_ns;
    int64_t last_ns;
    int64_t longest_pause_ns;
    uint32_t bytes;
    uint32_t signature;
    uint64_t places;
    struct wl_layout layout;
    bool trimmed;  /* some of the editor's output was left out as background */
    bool doubtful; /* it could not be told apart from other output */
};

/* Whether a chunk in a response's span belongs to it. */
bool wl_response_has(const struct wl_background *background, const struct wl_chunk *chunk);

/* Builds the response around the chunk that drew a key which was sent at `sent_ns`. */
struct wl_response wl_response_around(const struct wl_chunk_list *list,
                                      const struct wl_background *background, size_t key_chunk,
                                      int64_t sent_ns, int64_t quiet_ns);

/* Among several keys' responses: whether its start or its end may have gone to a neighbour. */
bool wl_response_lacks_start(const struct wl_response *response, const struct wl_chunk_list *list,
                             const struct wl_background *background);
bool wl_response_lacks_end(const struct wl_response *response, const struct wl_chunk_list *list,
                           const struct wl_background *background);

/* Teaches the background what a response looks like. `alone`: it answered a single key, and the
 * line went quiet after it. */
void wl_response_learn(const struct wl_response *response, struct wl_chunk_list *list,
                       struct wl_background *background, int64_t watched_ns, bool alone);

#endif
