/* Sorts the profiler's lines into runs, and keeps each run's state and progress. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lines.h"

struct wl_spark {
    struct wl_spark_run *runs; /* a ring once it is full */
    size_t capacity;
    uint64_t started;             /* runs, the forgotten among them */
    struct transcript transcript; /* of the latest */
    unsigned heading;             /* its last scenario heading */
    bool in_summary;
    bool stale; /* lines have come since the latest run was resolved */
    struct wl_spark_splitter splitter;
};

struct wl_spark *wl_spark_new(void)
{
    struct wl_spark *spark = calloc(1, sizeof *spark);
    if (spark == NULL || (spark->runs = calloc(2, sizeof *spark->runs)) == NULL) {
        free(spark);
        return NULL;
    }
    spark->capacity = 2;
    return spark;
}

void wl_spark_free(struct wl_spark *spark)
{
    if (spark != NULL)
        free(spark->runs);
    free(spark);
}

void wl_spark_clear(struct wl_spark *spark)
{
    spark->started = 0;
    spark->stale = false;
    spark->splitter.len = 0;
}

size_t wl_spark_run_count(const struct wl_spark *spark)
{
    return spark->started < spark->capacity ? (size_t)spark->started : spark->capacity;
}

uint64_t wl_spark_forgotten_runs(const struct wl_spark *spark)
{
    return spark->started - wl_spark_run_count(spark);
}

const struct wl_spark_run *wl_spark_run(const struct wl_spark *spark, size_t index)
{
    if (index >= wl_spark_run_count(spark))
        return NULL;
    return &spark->runs[(wl_spark_forgotten_runs(spark) + index) % spark->capacity];
}

static struct wl_spark_run *latest(const struct wl_spark *spark)
{
    return &spark->runs[(spark->started - 1) % spark->capacity];
}

const struct wl_spark_run *wl_spark_latest(const struct wl_spark *spark)
{
    return spark->started > 0 ? latest(spark) : NULL;
}

static bool is_open(const struct wl_spark *spark)
{
    return spark->started > 0 && spark->transcript.ending == ENDING_OPEN;
}

static void resolve(struct wl_spark *spark)
{
    struct wl_spark_run *run = latest(spark);
    spark->stale = false;
    run->note_count = 0;
    run->scenario = spark->in_summary ? WL_SPARK_SCENARIOS : spark->heading;
    wl_spark_resolve_rows(&spark->transcript, run);
    wl_spark_resolve_constants(&spark->transcript, run);
    run->complete = run->state == WL_SPARK_FINISHED &&
                    run->time_count == run->row_count * WL_SPARK_SERIES_COUNT;
    for (size_t i = 0; i < WL_SPARK_CONSTANT_COUNT; i++)
        run->complete = run->complete && !isnan(run->printed[i]);
}

static void refresh(struct wl_spark *spark)
{
    if (spark->stale)
        resolve(spark);
}

static void end_run(struct wl_spark *spark, enum ending ending)
{
    if (!is_open(spark))
        return;
    struct wl_spark_run *run = latest(spark);
    if (run->state == WL_SPARK_RUNNING)
        run->state = WL_SPARK_INTERRUPTED;
    run->progress_payload = 0;
    spark->transcript.ending = ending;
    resolve(spark);
}

/* Where memory runs out the ring stays as it is, and the oldest run is forgotten early. */
static void start_run(struct wl_spark *spark, bool at_banner)
{
    end_run(spark, at_banner ? ENDING_CLEAN : ENDING_JUMP);
    if (spark->started > 0 && spark->started == spark->capacity &&
        spark->capacity < WL_SPARK_RUNS_MAX) {
        const size_t more = spark->capacity * 2 + 1;
        const size_t capacity = more < WL_SPARK_RUNS_MAX ? more : WL_SPARK_RUNS_MAX;
        struct wl_spark_run *runs = realloc(spark->runs, capacity * sizeof *runs);
        if (runs != NULL) {
            spark->runs = runs;
            spark->capacity = capacity;
        }
    }
    spark->started++;
    *latest(spark) = (struct wl_spark_run){.joined_late = !at_banner};
    spark->transcript.ending = ENDING_OPEN;
    spark->transcript.count = 0;
    spark->heading = 0;
    spark->in_summary = false;
    resolve(spark);
}

static unsigned scenario_of(enum line_kind kind)
{
    return kind >= LINE_SCENARIO_1 && kind <= LINE_SCENARIO_3 ? kind - LINE_SCENARIO_1 + 1 : 0;
}

static bool starts_a_run(const struct wl_spark *spark, enum line_kind kind)
{
    if (kind == LINE_BANNER || !is_open(spark) || spark->transcript.count == RUN_LINES_MAX)
        return true;
    if (spark->in_summary)
        return kind <= LINE_SUMMARY || kind == LINE_ERROR;
    if (kind == LINE_DUAL_RADIO || kind == LINE_DUAL_ADVICE)
        return spark->transcript.count > 0;
    return scenario_of(kind) != 0 && scenario_of(kind) <= spark->heading;
}

static void show_progress(struct wl_spark_run *run, double rows_done)
{
    const double share = fmin(rows_done / (double)run->row_count, 1);
    if (run->scenario > 0)
        run->progress = fmax(run->progress, (run->scenario - 1 + share) / WL_SPARK_SCENARIOS);
}

/* False for a line that says nothing about the results. */
static bool follow_state(struct wl_spark *spark, const struct line *line)
{
    struct wl_spark_run *run = latest(spark);
    if (line->kind == LINE_PROGRESS) {
        const int row = wl_spark_row_of(line->numbers[0]);
        if (row >= 0) {
            refresh(spark);
            run->progress_payload = (unsigned)line->numbers[0];
            show_progress(run, row);
        }
        return false;
    }
    run->progress_payload = 0;
    if (line->kind <= LINE_DUAL_ADVICE) {
        run->dual_radio = line->kind != LINE_BANNER;
        return false;
    }
    if (line->kind == LINE_ERROR) {
        run->state = WL_SPARK_FAILED;
        run->error_code = (int)line->numbers[0];
        end_run(spark, ENDING_CLEAN);
        return false;
    }
    if (scenario_of(line->kind) != 0) {
        spark->heading = run->scenario = scenario_of(line->kind);
        show_progress(run, 0);
    } else if (line_in_summary(line->kind)) {
        spark->in_summary = true;
        run->progress = 1;
        if (line->kind >= LINE_SPI_SPEED)
            run->state = WL_SPARK_FINISHED;
    } else if (line->kind == LINE_TX_STATISTICS || line->kind == LINE_RX_STATISTICS) {
        run->all_statistics = true;
    }
    return true;
}

static void take(struct wl_spark *spark, const struct line *line)
{
    /* These mean something only inside a run, and other programs print the like. */
    const bool weak = line->kind == LINE_FORMULA_TAIL ||
                      (line->kind >= LINE_STAT_AVERAGE && line->kind <= LINE_STAT_RANGE);
    if (weak && starts_a_run(spark, line->kind))
        return;
    if (starts_a_run(spark, line->kind))
        start_run(spark, line->kind == LINE_BANNER);
    if (follow_state(spark, line)) {
        spark->transcript.lines[spark->transcript.count++] = *line;
        spark->stale = true;
    }
}

/* Drops colour codes, and undoes what web pages do to spaces. Any other control character stays
 * where it is: it may stand for a byte that was garbled, and must spoil its line. */
static void take_text(void *spark, const char *line, size_t len)
{
    char text[WL_SPARK_LINE_MAX + 1];
    size_t used = 0;
    len = wl_text_plain(text, line, len < WL_SPARK_LINE_MAX ? len : WL_SPARK_LINE_MAX);
    for (size_t at = 0; at < len; at++) {
        const bool no_break_space = strncmp(text + at, "\xc2\xa0", 2) == 0;
        text[used++] = (char)(no_break_space || text[at] == '\t' ? ' ' : text[at]);
        at += no_break_space;
    }
    struct line found;
    for (size_t at = 0; wl_spark_scan(text, used, &at, &found);)
        take(spark, &found);
}

void wl_spark_line(struct wl_spark *spark, const char *line, size_t len)
{
    take_text(spark, line, len);
    refresh(spark);
}

void wl_spark_feed(struct wl_spark *spark, const uint8_t *bytes, size_t len)
{
    wl_spark_split(&spark->splitter, bytes, len, take_text, spark);
    refresh(spark);
}

void wl_spark_finish(struct wl_spark *spark)
{
    wl_spark_split_flush(&spark->splitter, take_text, spark);
    end_run(spark, ENDING_CLEAN);
}
