/* Profiler results as tables for a terminal, within 80 columns. */
#include <inttypes.h>
#include <math.h>

#include "wirelag/report/report.h"

/* Never "-0.000". */
static void put_number(FILE *out, int width, int decimals, bool sign, double value)
{
    if (isnan(value))
        fprintf(out, "%*s", width, "-");
    else if (fabs(value) < 0.5 * pow(10, -decimals))
        fprintf(out, "%*.*f", width, decimals, 0.0);
    else
        fprintf(out, sign ? "%+*.*f" : "%*.*f", width, decimals, value);
}

static void write_times(FILE *out, const struct wl_spark_run *run)
{
    fputs("\nProcessing time in us, each the maximum of about 1,000 frames, and how far it is\n"
          "off its formula\n\n"
          "           Scenario 1          Scenario 2                 Scenario 3\n"
          "  bytes        TX      off         RX      off         TX         RX      off\n",
          out);
    for (size_t row = 0; row < run->row_count; row++) {
        fprintf(out, "%7u", run->rows[row].payload);
        for (enum wl_spark_series series = 0; series < WL_SPARK_SERIES_COUNT; series++) {
            const struct wl_spark_time *time = &run->rows[row].times[series];
            const int width = series == WL_SPARK_1_TX ? 10 : 11;
            if (time->damaged)
                fprintf(out, "%*s", width, "damaged");
            else
                put_number(out, width, 3, false, time->max_us);
            if (series != WL_SPARK_3_TX)
                put_number(out, 9, 3, true, wl_spark_residual_us(run, series, row));
        }
        fputc('\n', out);
    }
}

static void write_statistics(FILE *out, const struct wl_spark_run *run)
{
    fputs(
        "\nAll statistics, in us\n\n  scenario  bytes        min    average        max   frames\n",
        out);
    for (enum wl_spark_series series = 0; series < WL_SPARK_SERIES_COUNT; series++) {
        for (size_t row = 0; row < run->row_count; row++) {
            const struct wl_spark_time *time = &run->rows[row].times[series];
            if (isnan(time->average_us))
                continue;
            fprintf(out, "  %-8s%7u%11.3f%11.3f%11.3f", wl_spark_series_name(series),
                    run->rows[row].payload, time->min_us, time->average_us, time->max_us);
            put_number(out, 9, 0, false, time->count > 0 ? (double)time->count : NAN);
            fputc('\n', out);
        }
    }
}

static void write_constants(FILE *out, const struct wl_spark_run *run)
{
    fprintf(out, "\n%-14s%12s%12s\n", "Constants", "board", "from rows");
    for (enum wl_spark_constant i = 0; i < WL_SPARK_CONSTANT_COUNT; i++) {
        const struct wl_spark_constant_info *info = wl_spark_constant_info(i);
        fprintf(out, "  %-12s", info->label);
        put_number(out, 12, info->decimals, false, run->printed[i]);
        put_number(out, 12, info->decimals, false, run->derived[i]);
        fprintf(out, "  %s%s\n", info->unit, run->disagrees[i] ? "  DISAGREE" : "");
    }
}

static void write_estimate(FILE *out, const struct wl_spark_run *run,
                           const struct wl_spark_budget *budget)
{
    const struct wl_spark_estimate estimate = wl_spark_estimate(run, budget);
    fprintf(out, "\nBudget for %u bytes sent and %u received, with a %u-byte MAC header\n",
            budget->tx_bytes, budget->rx_bytes, budget->mac_header_bytes);
    fprintf(out, "%26s%12s\n", "bare", wl_phrase("+%g%%", budget->margin_percent).text);
    for (enum wl_spark_link link = 0; link < WL_SPARK_LINK_COUNT; link++) {
        fprintf(out, "  %-12s", wl_spark_link_name(link));
        put_number(out, 12, 2, false, estimate.bare_us[link]);
        put_number(out, 12, 2, false, estimate.with_margin_us[link]);
        fputs(isnan(estimate.bare_us[link]) ? "  a constant is missing\n" : "  us\n", out);
    }
    if (estimate.extrapolated)
        fprintf(out, "  Extrapolated: this radio was measured only up to %u bytes.\n",
                run->rows[run->row_count - 1].payload);
}

static void write_slot(FILE *out, const struct wl_spark_run *run,
                       const struct wl_spark_budget *budget)
{
    fprintf(out, "\nLargest payload in a slot of %.10g us, with a %g%% margin,\n",
            (double)budget->slot_ns / 1000, budget->margin_percent);
    if (budget->air_ns > 0)
        fprintf(out, "counting processing time and %.10g us of air time\n",
                (double)budget->air_ns / 1000);
    else
        fputs("counting processing time alone (add air time with --air-time)\n", out);
    for (enum wl_spark_link link = 0; link < WL_SPARK_LINK_COUNT; link++) {
        const int bytes = wl_spark_fit(run, budget, link);
        fprintf(out, "  %-12s", wl_spark_link_name(link));
        if (bytes < 0)
            fprintf(out, "%12s  %s\n", "-",
                    bytes == WL_SPARK_FIT_NONE ? "nothing fits" : "a constant is missing");
        else
            fprintf(out, "%12d  bytes%s%s\n", bytes, link == WL_SPARK_RX_TX ? " each way" : "",
                    (unsigned)bytes == run->rows[run->row_count - 1].payload
                        ? ", the radio's largest"
                        : "");
    }
}

static void write_run(FILE *out, const struct wl_spark_entry *entry,
                      const struct wl_spark_budget *budget)
{
    const struct wl_spark_run *run = entry->run;
    fprintf(out, "SPARK profiler, %s, run %" PRIu64 ": %s\n", entry->source, entry->number,
            wl_spark_describe(run).text);
    if (run->dual_radio)
        fputs("Dual radio: both modules must be fitted and within range of the helper.\n", out);
    for (size_t i = 0; i < run->note_count && i < WL_SPARK_NOTES; i++)
        fprintf(out, "! %s\n", run->notes[i]);
    if (run->note_count > WL_SPARK_NOTES)
        fprintf(out, "! and %zu more\n", run->note_count - WL_SPARK_NOTES);
    if (run->time_count > 0)
        write_times(out, run);
    if (run->time_count > 0 && run->all_statistics)
        write_statistics(out, run);
    bool has_constant = false;
    bool disagrees = false;
    for (size_t i = 0; i < WL_SPARK_CONSTANT_COUNT; i++) {
        has_constant |= !isnan(run->constants[i]);
        disagrees |= run->disagrees[i];
    }
    if (run->time_count == 0 && !has_constant)
        return;
    write_constants(out, run);
    if (budget->has_payload)
        write_estimate(out, run, budget);
    if (budget->slot_ns > 0)
        write_slot(out, run, budget);
    char shortfall[WL_SPARK_SHORTFALL_SIZE];
    if (wl_spark_budget_is_asked(budget) && wl_spark_shortfall(run, budget, shortfall))
        fprintf(out, "\n! %s\n", shortfall);
    if (wl_spark_budget_is_asked(budget) && disagrees)
        fputs("\n! The budget uses the board's constants, and the rows disagree with them.\n", out);
}

static void put_change(FILE *out, int decimals, double before, double after)
{
    put_number(out, 12, decimals, false, before);
    put_number(out, 12, decimals, false, after);
    put_number(out, 12, decimals, true, after - before);
    put_number(out, 9, 1, true, before > 0 ? (after - before) / before * 100 : NAN);
}

static void write_comparison(FILE *out, const struct wl_spark_entry *before,
                             const struct wl_spark_entry *after)
{
    struct wl_spark_comparison comparison;
    wl_spark_compare(before->run, after->run, &comparison);
    fprintf(out,
            "\nComparison, in us\n  before: %s, run %" PRIu64 "\n  after:  %s, run %" PRIu64 "\n",
            before->source, before->number, after->source, after->number);
    fprintf(out, "\n  scenario bytes%12s%12s%12s%9s\n", "before", "after", "change", "%");
    for (size_t i = 0; i < comparison.count; i++) {
        const struct wl_spark_change *change = &comparison.changes[i];
        fprintf(out, "  %-8s%6u", wl_spark_series_name(change->series), change->payload);
        put_change(out, 3, change->before_us, change->after_us);
        fputc('\n', out);
    }
    fputc('\n', out);
    for (enum wl_spark_constant i = 0; i < WL_SPARK_CONSTANT_COUNT; i++) {
        const struct wl_spark_constant_info *info = wl_spark_constant_info(i);
        fprintf(out, "  %-14s", info->label);
        put_change(out, info->decimals, before->run->constants[i], after->run->constants[i]);
        fprintf(out, "  %s\n", info->unit);
    }
}

void wl_spark_write_table(FILE *out, const struct wl_spark_report *report)
{
    for (size_t i = 0; i < report->count; i++) {
        if (i > 0)
            fputc('\n', out);
        write_run(out, &report->entries[i], &report->budget);
    }
    if (report->before != NULL)
        write_comparison(out, report->before, report->after);
}
