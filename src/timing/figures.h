/* Works out the response of the first key in the queue, and of those that share it. */
#pragma once

#include "background.h"
#include "key_queue.h"
#include "response.h"

/* All that is known of the board's output, and how far that has been given out. */
struct wl_hindsight {
    struct wl_transcript transcript;
    struct wl_background background;
    struct wl_frame_habit habit;
    int64_t quiet_ns;
    int64_t now_ns; /* every byte up to here is in the transcript */

    uint64_t given_to;    /* the bytes before this are earlier keys' */
    bool follows_closely; /* the first key was sent while an earlier one's response was due */
    bool start_is_exact;  /* and it is known where that response ended */
};

enum wl_finding_of_key {
    WL_KEY_NOT_YET, /* later notes or bytes are needed */
    WL_KEY_LEFT_OUT,
    WL_KEY_TIMED,
};

enum { WL_SHARING_MAX = 256 };

struct wl_shared_response {
    enum wl_finding_of_key finding;
    enum wl_reason reason;            /* if it is left out */
    size_t entry_count;               /* from the first in the queue; some may have had no effect */
    uint64_t effects[WL_SHARING_MAX]; /* of each, or WL_NO_BYTE */
    uint64_t shown[WL_SHARING_MAX];   /* the byte after which each is visible, or WL_NO_BYTE */
    struct wl_response response;
    uint64_t limit; /* where another key's bytes begin */
    bool is_solitary;
    bool has_start; /* which of its ends are known exactly */
    bool has_end;
    bool is_settled;
};

/* With `last_call`, it decides from what there is. */
void wl_find_response(struct wl_hindsight *hindsight, struct wl_key_queue *queue, bool last_call,
                      struct wl_shared_response *found);
