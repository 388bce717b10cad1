/* Seeded trials of the whole path from keys to findings, on boards with planted faults and a
 * made-up clock. The tests run a few and the benchmark many. */
#pragma once

#include "faulty_board.h"
#include "wirelag/diagnosis/findings.h"

struct planted_board {
    struct board_faults faults;
    enum wl_workload workload;
    size_t keys;
    uint64_t seed;
    uint64_t run; /* changes the pauses and the jitter, but not the text */
};

/* Empties the model and measures the board into it. Returns its group, or NULL if the probe gave
 * up before any key. */
const struct wl_group *measure_board(struct wl_model *model, struct planted_board board);

/* A way to plant a cause. */
struct fault {
    const char *name;
    enum wl_finding_cause cause;
    unsigned brings; /* a bit for each other cause that is then present too */
    void (*plant)(struct planted_board *board, struct wl_rng *rng);
    enum {
        GAIN_NONE,
        GAIN_OF_ALL,
        GAIN_OF_SOME,
        GAIN_OF_LAST
    } gain; /* which keys suffer, if time is at stake */
    /* Removes it, where that does not give the board as it was before the planting. */
    void (*mend)(struct planted_board *board);
    bool combines; /* it needs only typing, so it can share a board with another that does */
};

extern const struct fault faults[];
extern const size_t fault_count;

const struct fault *fault_named(const char *name);

/* The seed picks the baud rate, the workload and the work. */
struct planted_board healthy_board(enum adapter_kind adapter, uint64_t seed);

struct planted_board mend(const struct fault *fault, struct planted_board board);

struct diagnosis {
    bool first_is_right; /* for a healthy board: there is no finding */
    bool all_are_listed;
    bool names_absent_cause; /* `unexplained` names none */
    double cost_error;       /* as a share of the gain that was measured; NAN if there is none */
    struct wl_phrase found;  /* the causes and their headlines */
};

/* Plants up to two faults, with NULL for none. The cost is checked for a single one. */
struct diagnosis diagnose(const struct fault *first, const struct fault *second,
                          enum adapter_kind adapter, uint64_t seed);
