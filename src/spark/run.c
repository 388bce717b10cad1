/* Names and look-ups for one run, the comparison of two, and the timing model: the three formulas,
 * and the timeslot budget that follows from them. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "lines.h"

#define COMMAND_BYTES 1

/* The SPI time is printed to 0.001 us, and a formula takes it up to 500 times. */
#define PRINTED_ERROR_US 0.25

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
    va_list args;
    va_start(args, format);
    if (run->note_count < WL_SPARK_NOTES)
        vsnprintf(run->notes[run->note_count], WL_SPARK_NOTE_SIZE, format, args);
    va_end(args);
    run->note_count++;
}

struct wl_phrase wl_spark_describe(const struct wl_spark_run *run)
{
    const size_t all = run->row_count * WL_SPARK_SERIES_COUNT;
    const bool finished = run->state == WL_SPARK_FINISHED;
    const struct wl_phrase scenario = wl_phrase("scenario %u", run->scenario);
    if (run->state == WL_SPARK_FAILED && run->scenario > 0)
        return wl_phrase("SWC Error %d in %s", run->error_code, scenario.text);
    if (run->state == WL_SPARK_FAILED)
        return wl_phrase("SWC Error %d", run->error_code);
    const char *stage = run->scenario > 0  ? scenario.text
                        : run->joined_late ? "joined late"
                                           : "starting";
    if (run->state == WL_SPARK_RUNNING)
        return run->progress_payload > 0
                   ? wl_phrase("%s, measuring %u bytes", stage, run->progress_payload)
                   : wl_phrase("%s", stage);
    if (run->time_count == all)
        return wl_phrase(run->complete ? "complete" : finished ? "damaged summary" : "no summary");
    const char *flaw = !finished ? "cut short" : run->joined_late ? "joined late" : "damaged";
    return wl_phrase("%s, %zu of %zu times", flaw, run->time_count, all);
}

double wl_spark_time_us(const struct wl_spark_run *run, enum wl_spark_series series,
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
            const double was = wl_spark_time_us(before, series, payloads[i]);
            const double is = wl_spark_time_us(after, series, payloads[i]);
            if (!isnan(was) || !isnan(is))
                comparison->changes[comparison->count++] = (struct wl_spark_change){
                    series, payloads[i], was, is, is - was, was > 0 ? (is - was) / was * 100 : NAN};
        }
    }
}

const char *wl_spark_link_name(enum wl_spark_link link)
{
    static const char *const names[WL_SPARK_LINK_COUNT] = {"TX", "RX", "RX-TX"};
    return names[link];
}

/* `tx_bytes` includes the command and the header. */
static double processing_us(const struct wl_spark_run *run, enum wl_spark_link link,
                            double tx_bytes, double rx_bytes)
{
    const double *constants = run->constants;
    const double spi = constants[WL_SPARK_SPI_US_PER_BYTE];
    const double over = rx_bytes - constants[WL_SPARK_RX_THRESHOLD_BYTES];
    const double rx_excess = over < 0 ? 0 : over; /* not fmax, which would hide a NAN */
    if (link == WL_SPARK_TX)
        return constants[WL_SPARK_TX_BASE_US] + tx_bytes * spi;
    if (link == WL_SPARK_RX)
        return constants[WL_SPARK_RX_BASE_US] + rx_excess * spi;
    return constants[WL_SPARK_RX_TX_BASE_US] + (rx_excess + tx_bytes) * spi;
}

double wl_spark_formula_us(const struct wl_spark_run *run, enum wl_spark_series series,
                           double payload)
{
    if (series == WL_SPARK_3_TX)
        return NAN;
    const enum wl_spark_link link = (enum wl_spark_link)(wl_spark_series_scenario(series) - 1);
    return processing_us(run, link, payload + OVERHEAD_BYTES, payload);
}

double wl_spark_residual_us(const struct wl_spark_run *run, enum wl_spark_series series, size_t row)
{
    return run->rows[row].times[series].max_us -
           wl_spark_formula_us(run, series, run->rows[row].payload);
}

static unsigned largest_payload(const struct wl_spark_run *run)
{
    return run->row_count > 0 ? run->rows[run->row_count - 1].payload : WL_SPARK_PAYLOAD_MAX;
}

struct wl_spark_estimate wl_spark_estimate(const struct wl_spark_run *run,
                                           const struct wl_spark_budget *budget)
{
    struct wl_spark_estimate estimate = {.extrapolated = budget->tx_bytes > largest_payload(run) ||
                                                         budget->rx_bytes > largest_payload(run)};
    const double tx_bytes = (double)budget->tx_bytes + budget->mac_header_bytes + COMMAND_BYTES;
    for (enum wl_spark_link link = 0; link < WL_SPARK_LINK_COUNT; link++) {
        estimate.bare_us[link] = processing_us(run, link, tx_bytes, budget->rx_bytes);
        estimate.with_margin_us[link] = estimate.bare_us[link] * (1 + budget->margin_percent / 100);
    }
    return estimate;
}

bool wl_spark_shortfall(const struct wl_spark_run *run, const struct wl_spark_budget *budget,
                        char text[static WL_SPARK_SHORTFALL_SIZE])
{
    double worst_us = PRINTED_ERROR_US;
    for (enum wl_spark_series series = 0; series < WL_SPARK_SERIES_COUNT; series++) {
        for (size_t row = 0; row < run->row_count; row++) {
            const unsigned payload = run->rows[row].payload;
            const double took_us = run->rows[row].times[series].max_us;
            const double allowed_us =
                wl_spark_formula_us(run, series, payload) * (1 + budget->margin_percent / 100);
            if (!(took_us - allowed_us > worst_us))
                continue;
            worst_us = took_us - allowed_us;
            snprintf(text, WL_SPARK_SHORTFALL_SIZE,
                     "the margin is too small: scenario %u took %.2f us for %u bytes, where it "
                     "allows %.2f",
                     wl_spark_series_scenario(series), took_us, payload, allowed_us);
        }
    }
    return worst_us > PRINTED_ERROR_US;
}

int wl_spark_fit(const struct wl_spark_run *run, const struct wl_spark_budget *budget,
                 enum wl_spark_link link)
{
    if (budget->slot_ns <= 0)
        return WL_SPARK_FIT_UNKNOWN;
    const double room_us = (double)(budget->slot_ns - budget->air_ns) / 1000;
    struct wl_spark_budget trial = *budget;
    for (int payload = (int)largest_payload(run); payload >= 0; payload--) {
        trial.tx_bytes = trial.rx_bytes = (unsigned)payload;
        const double needed_us = wl_spark_estimate(run, &trial).with_margin_us[link];
        if (isnan(needed_us))
            return WL_SPARK_FIT_UNKNOWN;
        if (needed_us <= room_us + 1e-9)
            return payload;
    }
    return WL_SPARK_FIT_NONE;
}
