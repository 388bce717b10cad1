/* Tells the profiler's lines and other printed text from an editor's drawing, in one burst of
 * bytes. Such text never reaches the modelled screen, since the editor knows nothing of it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum wl_byte_source { WL_FROM_EDITOR, WL_FROM_LOG, WL_FROM_PROFILER };

/* Starts zeroed. */
struct wl_demux {
    bool finds_logs;   /* false where an answer may itself be a line of text */
    bool text_awaited; /* a response may hold lines of the editor's text, which look like a log */
    char marker[4];    /* a line that holds it is the editor's; may be empty */
    bool awaited[128]; /* letters on their way, whose echo is no part of a log line */

    uint64_t unfamiliar_lines; /* log lines that began like none before them */
    bool after_text;           /* the last byte sorted was not the editor's */
    bool leftward;             /* this burst has done nothing but move the cursor back and erase */
    bool wiped;             /* and it has erased, as a shell does to its prompt before a log line */
    uint32_t log_starts[8]; /* how recent log lines began */
    size_t log_start_count;
};

struct wl_burst {
    const uint8_t *bytes;
    size_t len;
    bool starts;         /* the line was silent before it */
    bool ends;           /* and after it */
    const uint8_t *next; /* the first byte of the burst after it, or NULL while there is none */
    bool may_hold;       /* an unfinished line can be left for when more has come */
};

/* Gives each byte an enum wl_byte_source, and returns how many it has decided. */
size_t wl_demux_sort(struct wl_demux *demux, struct wl_burst burst, uint8_t *sources);
