/* Names and look-ups for one run, and the comparison of two. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "resolve.h"
#include "wirelag/text.h"

unsigned wl_spark_series_scenario(enum wl_spark_series series)
{
    return series == WL_SPARK_3_RX ? 3 : (unsigned)series + 1;
}

bool wl_spark_series_is_tx(enum wl_spark_series series)
{
    return series == WL_SPARK_1_TX || series == WL_SPARK_3_TX;
}

const char *wl_spark_series_name(enum wl_spark_series series)
{
    static const char *const names[WL_SPARK_SERIES_COUNT] = {"1 TX", "2 RX", "3 TX", "3 RX"};
    return names[series];
}

const char *wl_spark_state_name(enum wl_spark_state state)
{
    static const char *const names[] = {"running", "finished", "interrupted", "failed"};
    return names[state];
}

const struct wl_spark_constant_info *wl_spark_constant_info(enum wl_spark_constant constant)
{
    static const struct wl_spark_constant_info infos[WL_SPARK_CONSTANT_COUNT] = {
        {"tx_base_us", "TX base", "us", 3},
        {"rx_base_us", "RX base", "us", 3},
        {"rx_threshold_bytes", "RX threshold", "bytes", 3},
        {"rx_tx_base_us", "RX-TX base", "us", 3},
        {"spi_us_per_byte", "SPI time", "us/byte", 6},
        {"spi_mbps", "SPI speed", "Mbps", 3},
    };
    return &infos[constant];
}

void wl_spark_note(struct wl_spark_run *run, const char *format, ...)
{
    if (run->note_count < WL_SPARK_NOTES) {
        va_list args;
        va_start(args, format);
        vsnprintf(run->notes[run->note_count], WL_SPARK_NOTE_SIZE, format, args);
        va_end(args);
    }
    run->note_count++;
}

const char *wl_spark_describe(const struct wl_spark_run *run, char *out, size_t size)
{
    const size_t all = run->row_count * WL_SPARK_SERIES_COUNT;
    const bool running = run->state == WL_SPARK_RUNNING;
    const bool finished = run->state == WL_SPARK_FINISHED;
    if (run->state == WL_SPARK_FAILED && run->scenario > 0)
        snprintf(out, size, "SWC Error %d in scenario %u", run->error_code, run->scenario);
    else if (run->state == WL_SPARK_FAILED)
        snprintf(out, size, "SWC Error %d", run->error_code);
    else if (running && run->scenario > 0)
        snprintf(out, size, "scenario %u", run->scenario);
    else if (running)
        snprintf(out, size, run->joined_late ? "joined late" : "starting");
    else if (run->time_count == all)
        snprintf(out, size,
                 run->complete ? "complete"
                 : finished    ? "damaged summary"
                               : "no summary");
    else
        snprintf(out, size, "%s, %zu of %zu times",
                 !finished          ? "cut short"
                 : run->joined_late ? "joined late"
                                    : "damaged",
                 run->time_count, all);
    if (running && run->progress_payload > 0)
        wl_text_append(out, size, ", measuring %u bytes", run->progress_payload);
    return out;
}

static double time_or_nan(const struct wl_spark_run *run, enum wl_spark_series series,
                          unsigned payload)
{
    for (size_t row = 0; row < run->row_count; row++)
        if (run->rows[row].payload == payload)
            return run->rows[row].times[series].max_us;
    return NAN;
}

void wl_spark_compare(const struct wl_spark_run *before, const struct wl_spark_run *after,
                      struct wl_spark_comparison *comparison)
{
    static const unsigned payloads[WL_SPARK_ROWS + 1] = {
        2, 4, 8, 16, 32, 64, SMALL_PAYLOAD_MAX, 128, WL_SPARK_PAYLOAD_MAX};
    comparison->count = 0;
    for (enum wl_spark_series series = 0; series < WL_SPARK_SERIES_COUNT; series++) {
        for (size_t i = 0; i < WL_COUNT(payloads); i++) {
            const double was = time_or_nan(before, series, payloads[i]);
            const double is = time_or_nan(after, series, payloads[i]);
            if (!isnan(was) || !isnan(is))
                comparison->changes[comparison->count++] = (struct wl_spark_change){
                    series, payloads[i], was, is, is - was, was > 0 ? (is - was) / was * 100 : NAN};
        }
    }
}
