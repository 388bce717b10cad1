/* Background is what the board draws when no key has asked. While the probe listens, this learns
 * the cells that change and the shapes of the drawings. Among a key's bytes it then finds those
 * drawings again, and marks them as unasked.
 *
 * A response may hold a part that looks just like one of them, such as the status line or the end
 * of a frame. So it counts how many of each the keys bring beyond what comes anyway, and leaves
 * that many to the key. */
#pragma once

#include "transcript.h"

enum { WL_DRAWINGS = 12, WL_TALLIED_KEYS = 32 };

/* How often a drawing came while one key was waited for. */
struct wl_tally {
    enum wl_workload workload;
    int64_t waited_ns;
    unsigned alone;  /* in a burst with nothing else */
    unsigned joined; /* in a burst with other output */
};

struct wl_drawing {
    struct wl_shape shape;
    bool writes;    /* to any cell; else it only moves or hides the cursor, or sets styles */
    bool at_cursor; /* on the row where it leaves the cursor, as a prompt does; that row moves */
    uint32_t first_cell;
    int64_t seen_ns; /* unasked, the last time; 0 for an empty slot */
    unsigned times_heard;
    double sightings; /* within the background's `listened_ns` */

    struct wl_tally tallies[WL_TALLIED_KEYS];
    size_t tally_count;
    unsigned own_count; /* how many a response has of its own, and how many of those come alone */
    unsigned own_alone;
};

struct wl_unasked_cell {
    int64_t changed_ns;
    uint8_t changes;
};

struct wl_background {
    struct wl_unasked_cell *cells;
    int64_t listened_ns;
    struct wl_drawing drawings[WL_DRAWINGS];
    struct wl_drawing shapeless; /* whatever else changes only those cells */
};

/* False when out of memory. */
bool wl_background_init(struct wl_background *background, size_t cell_count);
void wl_background_free(struct wl_background *background);

/* A knob or another workload may change what responses are like. */
void wl_background_forget_responses(struct wl_background *background);

void wl_background_listened(struct wl_background *background, int64_t duration_ns);

/* Learns from the pieces of one burst that came while no key was waited for, and marks them. */
void wl_background_learn(struct wl_background *background, struct wl_transcript *transcript,
                         size_t from, size_t to);

/* The output that came while a key was waited for. */
struct wl_window {
    size_t from; /* pieces; the first ones may be from before the key was sent */
    size_t to;
    uint64_t first_byte;     /* since it was sent */
    const uint64_t *effects; /* bytes that are known to be the keys', or WL_NO_BYTE */
    size_t effect_count;
    uint16_t caret_row;
    enum wl_workload workload;
    int64_t waited_ns; /* 0 unless it is a sample that had the line to itself */
};

enum wl_parting {
    WL_PARTED,
    WL_PARTED_IN_DOUBT, /* of two drawings that look alike, one is the key's and one is not */
    WL_PARTED_ROUGHLY,  /* unasked output of unknown shape runs into the response */
};

/* Marks the unasked pieces in the window. */
enum wl_parting wl_background_part(struct wl_background *background,
                                   struct wl_transcript *transcript,
                                   const struct wl_window *window);
