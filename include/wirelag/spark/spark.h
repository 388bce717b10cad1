/* The SPARK Wireless Core profiler: its text as results, and the timing model that they give.
 *
 * Times here are microseconds in a double, as the board prints them. A figure with no data is NAN.
 * Each measured time is the maximum of about 1,000 frames, and should be labelled so. */
#pragma once

#include "wirelag/base/phrase.h"

#define WL_SPARK_SCENARIOS 3
#define WL_SPARK_ROWS 8        /* payloads 2, 4 .. 128, 250; or seven, that end 64, 124 */
#define WL_SPARK_NOTES 16      /* kept for one run; more are only counted */
#define WL_SPARK_NOTE_SIZE 160 /* with the terminator */
#define WL_SPARK_LINE_MAX 512  /* no longer line is profiler text */
#define WL_SPARK_RUNS_MAX 1000 /* beyond these, the oldest are forgotten */
#define WL_SPARK_PAYLOAD_MAX 250

/* ---- Results ---- */

/* The four columns of times that the three scenarios give. */
enum wl_spark_series {
    WL_SPARK_1_TX,
    WL_SPARK_2_RX,
    WL_SPARK_3_TX, /* the short slot of a bidirectional link; it has no formula */
    WL_SPARK_3_RX, /* the long slot, which the RX-TX formula describes */
    WL_SPARK_SERIES_COUNT,
};

enum wl_spark_constant {
    WL_SPARK_TX_BASE_US,
    WL_SPARK_RX_BASE_US,
    WL_SPARK_RX_THRESHOLD_BYTES,
    WL_SPARK_RX_TX_BASE_US,
    WL_SPARK_SPI_US_PER_BYTE,
    WL_SPARK_SPI_MBPS,
    WL_SPARK_CONSTANT_COUNT,
};

struct wl_spark_time {
    double max_us;     /* NAN until it has arrived, and if it was left out */
    bool damaged;      /* left out, as opposed to not seen yet */
    double average_us; /* these come only from the all-statistics build; else NAN and 0 */
    double min_us;
    uint32_t count;
};

struct wl_spark_row {
    unsigned payload;
    struct wl_spark_time times[WL_SPARK_SERIES_COUNT];
};

enum wl_spark_state {
    WL_SPARK_RUNNING,     /* more may come */
    WL_SPARK_FINISHED,    /* the summary has arrived */
    WL_SPARK_INTERRUPTED, /* by a reset, or by the end of the input */
    WL_SPARK_FAILED,      /* by "SWC Error" */
};

/* One run of the profiler. A plain value that may be copied. */
struct wl_spark_run {
    enum wl_spark_state state;
    bool complete;    /* finished, with every time and every constant */
    bool joined_late; /* its banner was not seen */
    bool dual_radio;
    bool all_statistics;
    int error_code;            /* when FAILED */
    unsigned scenario;         /* the one being measured or printed; 0 before the first */
    unsigned progress_payload; /* being measured now; 0 when none is */
    double progress;           /* from 0 to 1, over the whole run */

    size_t row_count;  /* 8, or 7 once the radio has shown itself to be an SR1000 */
    size_t time_count; /* how many times the rows hold */
    struct wl_spark_row rows[WL_SPARK_ROWS];

    double constants[WL_SPARK_CONSTANT_COUNT]; /* to use: the board's, or else the derived */
    double printed[WL_SPARK_CONSTANT_COUNT];   /* from the board's summary */
    double derived[WL_SPARK_CONSTANT_COUNT];   /* from the rows */
    bool disagrees[WL_SPARK_CONSTANT_COUNT];   /* by more than rounding explains */

    size_t note_count; /* printable sentences on what was left out; may exceed WL_SPARK_NOTES */
    char notes[WL_SPARK_NOTES][WL_SPARK_NOTE_SIZE];
};

unsigned wl_spark_series_scenario(enum wl_spark_series series);
bool wl_spark_series_is_tx(enum wl_spark_series series);
const char *wl_spark_series_name(enum wl_spark_series series); /* "1 TX" */

struct wl_spark_constant_info {
    const char *key;   /* "tx_base_us" */
    const char *label; /* "TX base"; at most 12 characters */
    const char *unit;  /* in ASCII: "us" */
    int decimals;
};

const struct wl_spark_constant_info *wl_spark_constant_info(enum wl_spark_constant constant);

/* One short printable phrase, such as "scenario 2, measuring 64 bytes" or "complete". */
struct wl_phrase wl_spark_describe(const struct wl_spark_run *run);

/* ---- Parsing ---- */

struct wl_spark;

struct wl_spark *wl_spark_new(void); /* NULL when out of memory */
void wl_spark_free(struct wl_spark *spark);
void wl_spark_clear(struct wl_spark *spark); /* back to having seen nothing */

/* Takes one line without its line break, whole or damaged, with or without its indent, a
 * timestamp or colour codes. Text that is not the profiler's is passed over. A row shows as soon as
 * it has arrived, and is withdrawn if later lines reveal that bytes were lost around it. */
void wl_spark_line(struct wl_spark *spark, const char *line, size_t len);

/* Takes bytes, split anywhere. Use either this or wl_spark_line on one parser. */
void wl_spark_feed(struct wl_spark *spark, const uint8_t *bytes, size_t len);

/* Says that no more will come: a run that is still going becomes INTERRUPTED. */
void wl_spark_finish(struct wl_spark *spark);

/* The runs, oldest first. A pointer is good until the parser is next changed. */
size_t wl_spark_run_count(const struct wl_spark *spark);
const struct wl_spark_run *wl_spark_run(const struct wl_spark *spark, size_t index);
const struct wl_spark_run *wl_spark_latest(const struct wl_spark *spark); /* or NULL */
uint64_t wl_spark_forgotten_runs(const struct wl_spark *spark);

/* Cuts a UART's bytes into lines without allocating. Start with it zeroed. A line is delivered at
 * its CR or LF, or as soon as it is a whole line of the profiler's, since a scenario's last row has
 * no ending. Blank lines are dropped, and a longer one than WL_SPARK_LINE_MAX comes in pieces. */
struct wl_spark_splitter {
    size_t len;
    char line[WL_SPARK_LINE_MAX + 1];
};

/* `line` is terminated, and only borrowed. */
typedef void wl_spark_line_fn(void *context, const char *line, size_t len);

void wl_spark_split(struct wl_spark_splitter *splitter, const uint8_t *bytes, size_t len,
                    wl_spark_line_fn *deliver, void *context);
void wl_spark_split_flush(struct wl_spark_splitter *splitter, wl_spark_line_fn *deliver,
                          void *context);

/* The sieve that tells profiler output from an editor's on a shared UART. It keeps no state and
 * never allocates. LINE: the first `*line_len` bytes are one intact piece, that is any run of CR,
 * LF, tab and space, one known line (or the wipe after progress), and such CR and LF directly after
 * it as do not start the next piece. PARTIAL: all the bytes are a proper prefix of a piece, which
 * includes a heading or summary line whose own line break is still to come. */
enum wl_spark_match { WL_SPARK_NO, WL_SPARK_PARTIAL, WL_SPARK_LINE };

enum wl_spark_match wl_spark_match(const uint8_t *bytes, size_t len, size_t *line_len);

/* Whether a line holds a phrase of the profiler's, and so should reach wl_spark_line even though
 * it is not intact. Never allocates. */
bool wl_spark_resembles(const char *line, size_t len);

/* ---- The timing model ---- */

/* What the run's formula gives for a series at a payload, with the profiler's own 4 bytes of
 * command and header. NAN for WL_SPARK_3_TX, and where a constant is missing. */
double wl_spark_formula_us(const struct wl_spark_run *run, enum wl_spark_series series,
                           double payload);

/* A row's time less its formula's. */
double wl_spark_residual_us(const struct wl_spark_run *run, enum wl_spark_series series,
                            size_t row);

enum wl_spark_link { WL_SPARK_TX, WL_SPARK_RX, WL_SPARK_RX_TX, WL_SPARK_LINK_COUNT };

const char *wl_spark_link_name(enum wl_spark_link link); /* "TX", "RX", "RX-TX" */

struct wl_spark_budget {
    bool has_payload; /* whether the user asked for one; the two sizes are usable regardless */
    unsigned tx_bytes;
    unsigned rx_bytes;
    unsigned mac_header_bytes;
    double margin_percent;
    int64_t slot_ns; /* 0: none */
    int64_t air_ns;  /* taken off the slot first; 0: processing time alone is counted */
};

static inline bool wl_spark_budget_is_asked(const struct wl_spark_budget *budget)
{
    return budget->has_payload || budget->slot_ns > 0;
}

#define WL_SPARK_BUDGET_DEFAULT ((struct wl_spark_budget){false, 100, 100, 3, 10.0, 0, 0})

struct wl_spark_estimate {
    double bare_us[WL_SPARK_LINK_COUNT];
    double with_margin_us[WL_SPARK_LINK_COUNT];
    bool extrapolated; /* a payload is larger than any that this radio was measured with */
};

struct wl_spark_estimate wl_spark_estimate(const struct wl_spark_run *run,
                                           const struct wl_spark_budget *budget);

#define WL_SPARK_SHORTFALL_SIZE 160

/* If a measured time lies above its formula by more than the margin, the budget is too hopeful:
 * returns true, with a sentence that names the worst. */
bool wl_spark_shortfall(const struct wl_spark_run *run, const struct wl_spark_budget *budget,
                        char text[static WL_SPARK_SHORTFALL_SIZE]);

#define WL_SPARK_FIT_NONE (-1)    /* not even an empty payload fits */
#define WL_SPARK_FIT_UNKNOWN (-2) /* no slot, or a constant is missing */

/* The largest payload whose time with margin fits the budget's slot, up to the radio's largest.
 * For RX-TX it is the same both ways. */
int wl_spark_fit(const struct wl_spark_run *run, const struct wl_spark_budget *budget,
                 enum wl_spark_link link);

/* ---- Two runs, row by row ---- */

/* NAN where the run has none. */
double wl_spark_time_us(const struct wl_spark_run *run, enum wl_spark_series series,
                        unsigned payload);

struct wl_spark_change {
    enum wl_spark_series series;
    unsigned payload;
    double before_us; /* one of the two may be NAN, and then so are the changes */
    double after_us;
    double change_us;
    double change_percent;
};

struct wl_spark_comparison {
    size_t count; /* by series, then by payload */
    struct wl_spark_change changes[WL_SPARK_SERIES_COUNT * (WL_SPARK_ROWS + 1)];
};

void wl_spark_compare(const struct wl_spark_run *before, const struct wl_spark_run *after,
                      struct wl_spark_comparison *comparison);
