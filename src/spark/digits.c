/* Finds lost digits in numbers that have no padding to give them away, by the rows around them. */
#include "resolve.h"

enum { NONE = -1 };

/* The nearest row in a direction that has a time, or NONE. */
static int next_row(const struct wl_spark_run *run, size_t series, int row, int step)
{
    for (row += step; row >= 0 && row < (int)run->row_count; row += step)
        if (!isnan(run->rows[row].times[series].max_us))
            return row;
    return NONE;
}

/* The time at a row on the line through two others; NAN if either is NONE. */
static double on_line_us(const struct wl_spark_run *run, size_t series, int first, int second,
                         int row)
{
    if (first == NONE || second == NONE)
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
    const int earlier = before != NONE ? next_row(run, series, before, -1) : NONE;
    double expected_us = on_line_us(run, series, earlier, before, row);
    if (before != row - 1 || isnan(expected_us))
        expected_us = fmax(expected_us, on_line_us(run, series, before, after, row));
    if (isnan(expected_us) && (after != NONE || (row == 1 && before == 0)))
        expected_us = run->rows[after != NONE ? after : before].times[series].max_us;

    /* Twice the payload cannot take ten times as long. */
    if (isnan(expected_us) && before != NONE && before == row - 1 &&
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

void wl_spark_drop_short_numbers(struct wl_spark_run *run, const struct unpadded *unpadded)
{
    for (size_t row = 0; row < run->row_count; row++) {
        struct wl_spark_time *times = run->rows[row].times;
        for (size_t series = 0; series < WL_SPARK_SERIES_COUNT; series++)
            if (unpadded->at[row][series] && may_lack_a_digit(run, series, (int)row))
                times[series] = NO_SPARK_TIME;
        if (isnan(times[WL_SPARK_3_TX].max_us) || isnan(times[WL_SPARK_3_RX].max_us))
            times[WL_SPARK_3_TX] = times[WL_SPARK_3_RX] = NO_SPARK_TIME;
    }
    drop_short_counts(run);
}
