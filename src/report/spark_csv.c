/* Profiler results as CSV. No cell holds text from the input. */
#include <inttypes.h>
#include <math.h>

#include "wirelag/report/report.h"

static void put_cell(FILE *out, double value)
{
    fputc(',', out);
    if (!isnan(value))
        fprintf(out, "%.3f", fabs(value) < 0.0005 ? 0.0 : value);
}

static void put_place(FILE *out, enum wl_spark_series series, unsigned payload)
{
    const bool tx = wl_spark_series_is_tx(series);
    fprintf(out, "%u,%s,%u", wl_spark_series_scenario(series), tx ? "tx" : "rx", payload);
}

static void write_run(FILE *out, const struct wl_spark_entry *entry)
{
    const struct wl_spark_run *run = entry->run;
    for (enum wl_spark_series series = 0; series < WL_SPARK_SERIES_COUNT; series++) {
        for (size_t row = 0; row < run->row_count; row++) {
            const struct wl_spark_time *time = &run->rows[row].times[series];
            if (isnan(time->max_us))
                continue;
            fprintf(out, "%" PRIu64 ",", entry->number);
            put_place(out, series, run->rows[row].payload);
            put_cell(out, time->max_us);
            put_cell(out, wl_spark_formula_us(run, series, run->rows[row].payload));
            put_cell(out, wl_spark_residual_us(run, series, row));
            put_cell(out, time->average_us);
            put_cell(out, time->min_us);
            fputc(',', out);
            if (time->count > 0)
                fprintf(out, "%" PRIu32, time->count);
            fputc('\n', out);
        }
    }
}

void wl_spark_write_csv(FILE *out, const struct wl_spark_report *report)
{
    if (report->before == NULL) {
        fputs("run,scenario,direction,payload,max_us,formula_us,residual_us,average_us,min_us,"
              "count\n",
              out);
        for (size_t i = 0; i < report->count; i++)
            write_run(out, &report->entries[i]);
        return;
    }
    struct wl_spark_comparison comparison;
    wl_spark_compare(report->before->run, report->after->run, &comparison);
    fputs("scenario,direction,payload,before_us,after_us,change_us,change_percent\n", out);
    for (size_t i = 0; i < comparison.count; i++) {
        const struct wl_spark_change *change = &comparison.changes[i];
        put_place(out, change->series, change->payload);
        put_cell(out, change->before_us);
        put_cell(out, change->after_us);
        put_cell(out, change->change_us);
        put_cell(out, change->change_percent);
        fputc('\n', out);
    }
}
