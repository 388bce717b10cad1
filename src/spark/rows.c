/* Decides which times can be trusted, and to which scenario and payload each belongs.
 *
 * Lost bytes can leave a line that looks perfect: the start of one time joined to the end of a
 * later one, or a later time under an earlier payload. Only the sequence shows that. So the lines
 * are cut into blocks, each a payload line and the times after it, and a block counts only if no
 * time is missing before the next block and both neighbours belong to the same scenario. */
#include <math.h>

#include "lines.h"

enum { SUMMARY = WL_SPARK_SCENARIOS + 1, STATISTICS_LINES = 5, NO_ROW = -1 };

struct reading {
    bool rx;
    bool sound;
    bool unpadded; /* so that a lost digit would not show in its width */
    struct wl_spark_time time;
};

/* A block of times, or a heading. */
struct block {
    bool heading;
    bool clean_start; /* of a heading: no line with a time in it was lost just before */
    int scenario;     /* of a block: the one that its times fit, or 0 */
    int row;
    size_t first; /* its readings */
    size_t count;
};

struct layout {
    int rows;
    bool squeezed; /* the whole text has lost its padding */
    size_t block_count;
    size_t reading_count;
    struct block blocks[RUN_LINES_MAX];
    struct reading readings[RUN_LINES_MAX];
};

int wl_spark_row_of(double payload)
{
    for (int row = 0; row < WL_SPARK_ROWS - 1; row++)
        if (payload == 2 << row)
            return row;
    if (payload == SMALL_PAYLOAD_MAX)
        return WL_SPARK_ROWS - 2;
    return payload == WL_SPARK_PAYLOAD_MAX ? WL_SPARK_ROWS - 1 : NO_ROW;
}

static unsigned payload_of(int row, int rows)
{
    if (row < rows - 1)
        return 2U << row;
    return rows == WL_SPARK_ROWS ? WL_SPARK_PAYLOAD_MAX : SMALL_PAYLOAD_MAX;
}

/* Settles the radio family and the padding by what most lines say. */
static void survey(const struct transcript *transcript, struct layout *layout)
{
    int small_votes = 0;
    size_t paddings[PADDING_BROKEN + 1] = {0};
    for (size_t i = 0; i < transcript->count; i++) {
        const struct line *line = &transcript->lines[i];
        if (!isnan(line->numbers[0]) && line->kind >= LINE_TX_TIME && line->kind <= LINE_STAT_RANGE)
            paddings[line->padding]++;
        else if (line->kind == LINE_PAYLOAD &&
                 wl_spark_row_of(line->numbers[0]) >= WL_SPARK_ROWS - 2)
            small_votes += line->numbers[0] == SMALL_PAYLOAD_MAX ? 1 : -1;
    }
    layout->rows = small_votes > 0 ? WL_SPARK_ROWS - 1 : WL_SPARK_ROWS;
    layout->squeezed = paddings[PADDING_INTACT] == 0 &&
                       paddings[PADDING_SQUEEZED] >= (paddings[PADDING_FULL] > 0 ? 5U : 2U);
}

static bool padding_is_sound(const struct layout *layout, const struct line *line)
{
    return line->padding <= PADDING_INTACT ||
           (line->padding == PADDING_SQUEEZED && layout->squeezed);
}

/* The five lines of the all-statistics build vouch for each other. */
static struct reading read_statistics(const struct layout *layout, const struct line *lines,
                                      size_t available)
{
    struct reading reading = {.rx = lines[0].kind == LINE_RX_STATISTICS, .time = NO_SPARK_TIME};
    for (size_t i = 1; i < STATISTICS_LINES; i++)
        if (i >= available || lines[i].kind != LINE_STAT_AVERAGE + i - 1 ||
            !padding_is_sound(layout, &lines[i]))
            return reading;
    const struct wl_spark_time time = {.average_us = lines[1].numbers[0],
                                       .count = (uint32_t)lines[1].numbers[1],
                                       .max_us = lines[2].numbers[0],
                                       .min_us = lines[3].numbers[0]};
    reading.time = time;
    reading.sound = time.min_us <= time.average_us && time.average_us <= time.max_us &&
                    fabs(time.max_us - time.min_us - lines[4].numbers[0]) < 0.0016;
    return reading;
}

static void add_reading(struct layout *layout, struct reading reading)
{
    if (layout->block_count == 0)
        return;
    layout->readings[layout->reading_count++] = reading;
    layout->blocks[layout->block_count - 1].count++;
}

static void add_block(struct layout *layout, struct block block)
{
    block.first = layout->reading_count;
    layout->blocks[layout->block_count++] = block;
}

static void cut_into_blocks(const struct transcript *transcript, struct layout *layout)
{
    for (size_t i = 0; i < transcript->count; i++) {
        const struct line *line = &transcript->lines[i];
        const size_t left = transcript->count - i;
        if (line->kind == LINE_PAYLOAD) {
            const int row = wl_spark_row_of(line->numbers[0]);
            if (row != NO_ROW && row < layout->rows &&
                payload_of(row, layout->rows) == line->numbers[0])
                add_block(layout, (struct block){.row = row});
        } else if (line->kind == LINE_TX_TIME || line->kind == LINE_RX_TIME) {
            const bool joined = left > 1 && line[1].kind == LINE_FORMULA_TAIL;
            struct reading reading = {.rx = line->kind == LINE_RX_TIME,
                                      .sound = padding_is_sound(layout, line) && !joined,
                                      .unpadded = line->padding != PADDING_INTACT,
                                      .time = NO_SPARK_TIME};
            reading.time.max_us = line->numbers[0];
            add_reading(layout, reading);
        } else if (line->kind == LINE_TX_STATISTICS || line->kind == LINE_RX_STATISTICS) {
            add_reading(layout, read_statistics(layout, line, left));
        } else if (line->kind >= LINE_SCENARIO_1 && line->kind <= LINE_SCENARIO_3) {
            add_block(layout, (struct block){.heading = true,
                                             .clean_start = true,
                                             .scenario = (int)(line->kind - LINE_SCENARIO_1) + 1});
        } else if (line_in_summary(line->kind)) {
            add_block(layout, (struct block){.heading = true,
                                             .clean_start = line->kind <= LINE_TX_BASE,
                                             .scenario = SUMMARY});
            return;
        }
    }
}

/* In 16, 2, 64 the 2 is a 32 that lost a digit: its times join the block before, as if the whole
 * payload line had been lost. */
static void drop_false_payloads(struct layout *layout)
{
    size_t kept = 0;
    for (size_t i = 0; i < layout->block_count; i++) {
        const struct block *block = &layout->blocks[i];
        struct block *before = kept > 0 ? &layout->blocks[kept - 1] : NULL;
        if (before != NULL && !before->heading && !block->heading && i + 1 < layout->block_count &&
            block->row <= before->row &&
            (block[1].heading ? layout->rows : block[1].row) == before->row + 2)
            before->count += block->count;
        else
            layout->blocks[kept++] = *block;
    }
    layout->block_count = kept;
}

/* Whether a block's readings are those of so many rows of a scenario. */
static bool has_shape(const struct layout *layout, const struct block *block, int scenario,
                      int rows)
{
    if (rows <= 0 || block->count != (size_t)rows * (scenario == 3 ? 2 : 1))
        return false;
    for (size_t i = 0; i < block->count; i++)
        if (layout->readings[block->first + i].rx != (scenario == 3 ? i % 2 == 1 : scenario == 2))
            return false;
    return true;
}

/* Whether the next block starts a scenario whose heading alone was lost. */
static bool wraps(const struct layout *layout, const struct block *block)
{
    return !block[0].heading && !block[1].heading && block[0].row == layout->rows - 1 &&
           block[1].row == 0;
}

/* How many rows lie between a block's payload line and whatever follows the block. */
static int rows_spanned(const struct layout *layout, size_t index)
{
    const struct block *block = &layout->blocks[index];
    if (index + 1 == layout->block_count || wraps(layout, block))
        return 1;
    if (block[1].heading)
        return block[1].clean_start ? layout->rows - block->row : 0;
    return block[1].row - block->row;
}

/* Scenarios never go back, so in the third a block with one time is damaged, not the first's. */
static void label_blocks(struct layout *layout)
{
    int floor = 1;
    int last = 0;
    for (size_t i = 0; i < layout->block_count; i++) {
        struct block *block = &layout->blocks[i];
        for (int scenario = floor; !block->heading && scenario <= WL_SPARK_SCENARIOS; scenario++)
            if (has_shape(layout, block, scenario, rows_spanned(layout, i)))
                block->scenario = scenario;
        if (block->scenario == 0)
            continue;
        if (block->heading || block->scenario == last)
            floor = block->scenario;
        last = block->scenario;
    }
}

/* The nearest heading or labelled block in a direction, or NULL. */
static const struct block *neighbour(const struct layout *layout, size_t index, int step)
{
    for (long i = (long)index + step; i >= 0 && i < (long)layout->block_count; i += step)
        if (layout->blocks[i].scenario != 0)
            return &layout->blocks[i];
    return NULL;
}

static bool follows(const struct layout *layout, const struct block *first,
                    const struct block *second)
{
    if (second->heading || (second == first + 1 && wraps(layout, first)))
        return second->scenario == first->scenario + 1;
    return second->scenario == first->scenario && (first->heading || second->row > first->row);
}

enum anchor { ANCHOR_FOUND, ANCHOR_EDGE, ANCHOR_BROKEN };

/* Walks from a block towards the start or the end of its scenario, for as long as the payloads
 * keep their order and no time is of the wrong direction. */
static enum anchor find_anchor(const struct layout *layout, size_t index, int step)
{
    const int scenario = layout->blocks[index].scenario;
    for (long i = (long)index + step; i >= 0 && i < (long)layout->block_count; i += step) {
        const struct block *block = &layout->blocks[i];
        const struct block *earlier = step > 0 ? block - 1 : block;
        if (block->heading)
            return block->scenario == scenario + (step > 0) ? ANCHOR_FOUND : ANCHOR_BROKEN;
        if (earlier[1].row <= earlier[0].row)
            return wraps(layout, earlier) && block->scenario == scenario + step ? ANCHOR_FOUND
                                                                                : ANCHOR_BROKEN;
        for (size_t k = 0; k < block->count; k++)
            if (layout->readings[block->first + k].rx != (scenario == 2))
                return ANCHOR_BROKEN;
    }
    return ANCHOR_EDGE;
}

/* Rows of the third scenario that each lost a line look like rows of the first or second. */
static bool is_anchored(const struct layout *layout, size_t index)
{
    const enum anchor start = find_anchor(layout, index, -1);
    const enum anchor end = find_anchor(layout, index, 1);
    return start == ANCHOR_FOUND || end == ANCHOR_FOUND ||
           (start == ANCHOR_EDGE && end == ANCHOR_EDGE);
}

static bool is_trusted(const struct layout *layout, size_t index, enum ending ending)
{
    const struct block *block = &layout->blocks[index];
    const struct block *before = neighbour(layout, index, -1);
    const struct block *after = neighbour(layout, index, 1);
    if (block->heading || block->scenario == 0 || (before == NULL && after == NULL))
        return false;
    for (size_t i = 0; i < (block->scenario == 3 ? 2U : 1U); i++)
        if (!layout->readings[block->first + i].sound)
            return false;
    if ((before != NULL && !follows(layout, before, block)) ||
        (block->scenario < 3 && !is_anchored(layout, index)))
        return false;
    if (after != NULL)
        return follows(layout, block, after);
    /* Text that stops inside the third scenario looks just like text without a summary whose very
     * last time has moved up to an earlier payload. */
    const bool unconfirmed = index + 1 == layout->block_count && block->row < layout->rows - 1;
    return ending == ENDING_OPEN ||
           (ending == ENDING_CLEAN && !(unconfirmed && block->scenario == 3));
}

static int place_of(int scenario, int row)
{
    return scenario * WL_SPARK_ROWS + row;
}

/* The nearest row in a direction that has a time, or NO_ROW. */
static int next_row(const struct wl_spark_run *run, size_t series, int row, int step)
{
    for (row += step; row >= 0 && row < (int)run->row_count; row += step)
        if (!isnan(run->rows[row].times[series].max_us))
            return row;
    return NO_ROW;
}

/* The time at a row on the line through two others; NAN if either is NO_ROW. */
static double on_line_us(const struct wl_spark_run *run, size_t series, int first, int second,
                         int row)
{
    if (first == NO_ROW || second == NO_ROW)
        return NAN;
    const struct wl_spark_row *a = &run->rows[first];
    const struct wl_spark_row *b = &run->rows[second];
    const double slope =
        (b->times[series].max_us - a->times[series].max_us) / ((double)b->payload - a->payload);
    return b->times[series].max_us + fmax(slope, 0) * ((double)run->rows[row].payload - b->payload);
}

/* A lost digit at least halves a time. Other surprises are results, and stay; but with too few
 * rows around it, there is no telling. */
static bool may_lack_a_digit(const struct wl_spark_run *run, size_t series, int row)
{
    const int before = next_row(run, series, row, -1);
    const int after = next_row(run, series, row, 1);
    const int earlier = before != NO_ROW ? next_row(run, series, before, -1) : NO_ROW;
    double expected_us = on_line_us(run, series, earlier, before, row);
    if (before != row - 1 || isnan(expected_us))
        expected_us = fmax(expected_us, on_line_us(run, series, before, after, row));
    if (isnan(expected_us) && (after != NO_ROW || (row == 1 && before == 0)))
        expected_us = run->rows[after != NO_ROW ? after : before].times[series].max_us;

    /* Twice the payload cannot take ten times as long. */
    if (isnan(expected_us) && before != NO_ROW && before == row - 1 &&
        run->rows[before].times[series].max_us < 100)
        expected_us = run->rows[before].times[series].max_us;

    const double time_us = run->rows[row].times[series].max_us;
    double next_power = 10;
    while (next_power <= time_us)
        next_power *= 10;
    return isnan(expected_us) || (time_us < 0.7 * expected_us && expected_us >= 0.8 * next_power);
}

/* A count has no padding, but every row counts about as many frames as the others. */
static void drop_short_counts(struct wl_spark_run *run)
{
    uint32_t most = 0;
    for (size_t row = 0; row < run->row_count; row++)
        for (size_t series = 0; series < WL_SPARK_SERIES_COUNT; series++)
            if (run->rows[row].times[series].count > most)
                most = run->rows[row].times[series].count;
    for (size_t row = 0; row < run->row_count; row++)
        for (size_t series = 0; series < WL_SPARK_SERIES_COUNT; series++)
            if (run->rows[row].times[series].count < most / 4)
                run->rows[row].times[series].count = 0;
}

static void store_times(const struct layout *layout, enum ending ending, struct wl_spark_run *run)
{
    bool unpadded[WL_SPARK_ROWS][WL_SPARK_SERIES_COUNT] = {{false}};
    int last_place = -1;
    for (size_t i = 0; i < layout->block_count; i++) {
        const struct block *block = &layout->blocks[i];
        if (!is_trusted(layout, i, ending) || place_of(block->scenario, block->row) <= last_place)
            continue;
        last_place = place_of(block->scenario, block->row);
        for (size_t k = 0; k < (block->scenario == 3 ? 2U : 1U); k++) {
            const size_t series = (size_t)(block->scenario - 1) + k;
            run->rows[block->row].times[series] = layout->readings[block->first + k].time;
            /* A scenario's first row has nothing to be checked against until its second comes. */
            unpadded[block->row][series] =
                layout->readings[block->first + k].unpadded &&
                (block->row > 0 || ending != ENDING_OPEN || i + 2 < layout->block_count);
        }
    }
    for (size_t row = 0; row < run->row_count; row++) {
        struct wl_spark_time *times = run->rows[row].times;
        for (size_t series = 0; series < WL_SPARK_SERIES_COUNT; series++)
            if (unpadded[row][series] && may_lack_a_digit(run, series, (int)row))
                times[series] = NO_SPARK_TIME;
        if (isnan(times[WL_SPARK_3_TX].max_us) || isnan(times[WL_SPARK_3_RX].max_us))
            times[WL_SPARK_3_TX] = times[WL_SPARK_3_RX] = NO_SPARK_TIME;
    }
}

struct places {
    int first;
    int end;
};

/* Those whose times should have arrived by now. */
static struct places due_places(const struct layout *layout, enum ending ending, bool joined_late)
{
    struct places due = {place_of(joined_late ? SUMMARY : 1, 0), 0};
    int scenario = joined_late ? 0 : 1;
    for (size_t i = 0; i < layout->block_count; i++) {
        const struct block *block = &layout->blocks[i];
        const bool arriving = ending == ENDING_OPEN && i + 1 == layout->block_count;
        const struct block *after = neighbour(layout, i, 1);
        if (block->scenario != 0 && (block->heading || !arriving))
            scenario = block->scenario;
        else if (scenario == 0 && after != NULL)
            scenario = after->scenario - after->heading;
        if (scenario == 0)
            continue;
        const int place = place_of(scenario, block->row);
        const int past = place + (block->heading || arriving ? 0 : 1);
        due.first = place < due.first ? place : due.first;
        due.end = past > due.end ? past : due.end;
    }
    return due;
}

static void report_gaps(struct wl_spark_run *run, struct places due)
{
    for (size_t series = 0; series < WL_SPARK_SERIES_COUNT; series++) {
        const unsigned scenario = wl_spark_series_scenario((enum wl_spark_series)series);
        for (size_t row = 0; row < run->row_count; row++) {
            struct wl_spark_time *time = &run->rows[row].times[series];
            const int place = place_of((int)scenario, (int)row);
            time->damaged = isnan(time->max_us) && place >= due.first && place < due.end;
            run->time_count += isnan(time->max_us) ? 0 : 1;
        }
        for (size_t row = 0; row < run->row_count && series != WL_SPARK_3_TX; row++) {
            if (!run->rows[row].times[series].damaged)
                continue;
            const unsigned from = run->rows[row].payload;
            while (row + 1 < run->row_count && run->rows[row + 1].times[series].damaged)
                row++;
            const unsigned to = run->rows[row].payload;
            wl_spark_note(
                run, "scenario %u, %u%s bytes: left out, as the %s damaged or next to lost lines",
                scenario, from, from == to ? "" : wl_phrase(" to %u", to).text,
                from == to ? "row is" : "rows are");
        }
    }
}

void wl_spark_resolve_rows(const struct transcript *transcript, struct wl_spark_run *run)
{
    struct layout layout;
    layout.block_count = layout.reading_count = 0;
    survey(transcript, &layout);
    cut_into_blocks(transcript, &layout);
    drop_false_payloads(&layout);
    label_blocks(&layout);

    run->row_count = (size_t)layout.rows;
    run->time_count = 0;
    for (int row = 0; row < WL_SPARK_ROWS; row++) {
        run->rows[row].payload = row < layout.rows ? payload_of(row, layout.rows) : 0;
        for (size_t series = 0; series < WL_SPARK_SERIES_COUNT; series++)
            run->rows[row].times[series] = NO_SPARK_TIME;
    }
    store_times(&layout, transcript->ending, run);
    drop_short_counts(run);

    report_gaps(run, due_places(&layout, transcript->ending, run->joined_late));
    if (layout.block_count > 0 && !layout.blocks[layout.block_count - 1].heading) {
        const struct block *labelled = neighbour(&layout, layout.block_count - 1, -1);
        if (labelled != NULL && (unsigned)labelled->scenario > run->scenario)
            run->scenario = (unsigned)labelled->scenario;
    }
}
