/* Profiler results as JSON. A figure with no data has no key. */
#include <math.h>

#include "json_values.h"
#include "wirelag/spark_report.h"

static json_t *with_real(json_t *object, const char *key, double value, int decimals)
{
    const double scale = pow(10, decimals);
    if (isfinite(value))
        object = wl_json_with(object, key, json_real(round(value * scale) / scale + 0.0));
    return object;
}

static json_t *with_time(json_t *object, const struct wl_spark_run *run,
                         enum wl_spark_series series, size_t row)
{
    const struct wl_spark_time *time = &run->rows[row].times[series];
    const bool tx = wl_spark_series_is_tx(series);
    object = with_real(object, tx ? "tx_us" : "rx_us", time->max_us, 3);
    object = with_real(object, tx ? "tx_residual_us" : "rx_residual_us",
                       wl_spark_residual_us(run, series, row), 3);
    object = with_real(object, tx ? "tx_average_us" : "rx_average_us", time->average_us, 3);
    object = with_real(object, tx ? "tx_min_us" : "rx_min_us", time->min_us, 3);
    if (time->count > 0)
        object = wl_json_with(object, tx ? "tx_count" : "rx_count", json_integer(time->count));
    return object;
}

static json_t *scenarios_json(const struct wl_spark_run *run)
{
    json_t *scenarios = json_array();
    for (int id = 1; id <= WL_SPARK_SCENARIOS; id++) {
        const enum wl_spark_series first = (enum wl_spark_series)(id - 1);
        json_t *rows = json_array();
        json_t *damaged = json_array();
        for (size_t row = 0; row < run->row_count; row++) {
            if (run->rows[row].times[first].damaged)
                damaged = wl_json_append(damaged, json_integer(run->rows[row].payload));
            if (isnan(run->rows[row].times[first].max_us))
                continue;
            json_t *object = json_pack("{si}", "payload", (int)run->rows[row].payload);
            object = with_time(object, run, first, row);
            if (first == WL_SPARK_3_TX)
                object = with_time(object, run, WL_SPARK_3_RX, row);
            rows = wl_json_append(rows, object);
        }
        if (rows == NULL || damaged == NULL || json_array_size(rows) + json_array_size(damaged) > 0)
            scenarios = wl_json_append(
                scenarios, json_pack("{sisOsO}", "id", id, "rows", rows, "damaged", damaged));
        json_decref(rows);
        json_decref(damaged);
    }
    return scenarios;
}

static json_t *constants_json(const double values[WL_SPARK_CONSTANT_COUNT])
{
    json_t *object = json_object();
    for (enum wl_spark_constant i = 0; i < WL_SPARK_CONSTANT_COUNT; i++)
        object = with_real(object, wl_spark_constant_info(i)->key, values[i],
                           wl_spark_constant_info(i)->decimals);
    return object;
}

static json_t *with_links(json_t *object, const double us[WL_SPARK_LINK_COUNT])
{
    static const char *const keys[WL_SPARK_LINK_COUNT] = {"tx_us", "rx_us", "rx_tx_us"};
    for (size_t link = 0; link < WL_SPARK_LINK_COUNT; link++)
        object = with_real(object, keys[link], us[link], 3);
    return object;
}

static json_t *estimate_json(const struct wl_spark_run *run, const struct wl_spark_budget *budget)
{
    const struct wl_spark_estimate estimate = wl_spark_estimate(run, budget);
    json_t *object =
        json_pack("{sisisisfsb}", "tx_bytes", (int)budget->tx_bytes, "rx_bytes",
                  (int)budget->rx_bytes, "mac_header_bytes", (int)budget->mac_header_bytes,
                  "margin_percent", budget->margin_percent, "extrapolated", estimate.extrapolated);
    object = with_links(object, estimate.bare_us);
    return wl_json_with(object, "with_margin", with_links(json_object(), estimate.with_margin_us));
}

static json_t *slot_json(const struct wl_spark_run *run, const struct wl_spark_budget *budget)
{
    static const char *const keys[WL_SPARK_LINK_COUNT] = {"tx", "rx", "rx_tx"};
    json_t *object = json_pack("{sfsssisf}", "slot_us", (double)budget->slot_ns / 1000, "counts",
                               budget->air_ns > 0 ? "processing and air time" : "processing time",
                               "mac_header_bytes", (int)budget->mac_header_bytes, "margin_percent",
                               budget->margin_percent);
    if (budget->air_ns > 0)
        object = with_real(object, "air_time_us", (double)budget->air_ns / 1000, 3);
    json_t *fits = json_object();
    json_t *largest = json_object();
    for (enum wl_spark_link link = 0; link < WL_SPARK_LINK_COUNT; link++) {
        const int bytes = wl_spark_fit(run, budget, link);
        if (bytes != WL_SPARK_FIT_UNKNOWN)
            fits = wl_json_with(fits, keys[link], json_boolean(bytes >= 0));
        if (bytes >= 0)
            largest = wl_json_with(largest, keys[link], json_integer(bytes));
    }
    object = wl_json_with(object, "fits", fits);
    return wl_json_with(object, "max_payload", largest);
}

static json_t *entry_name_json(const struct wl_spark_entry *entry)
{
    return json_pack("{sssI}", "source", entry->source, "run", (json_int_t)entry->number);
}

static json_t *run_json(const struct wl_spark_entry *entry, const struct wl_spark_budget *budget)
{
    const struct wl_spark_run *run = entry->run;
    json_t *object = entry_name_json(entry);
    object = wl_json_with(object, "complete", json_boolean(run->complete));
    object = wl_json_with(object, "state", json_string(wl_spark_state_name(run->state)));
    if (run->state == WL_SPARK_FAILED)
        object = wl_json_with(object, "error_code", json_integer(run->error_code));
    object = wl_json_with(object, "joined_late", json_boolean(run->joined_late));
    object = wl_json_with(object, "dual_radio", json_boolean(run->dual_radio));
    object = wl_json_with(object, "statistic", json_string("max"));
    object = wl_json_with(object, "scenarios", scenarios_json(run));
    object = wl_json_with(object, "constants", constants_json(run->constants));
    object = wl_json_with(object, "printed", constants_json(run->printed));
    object = wl_json_with(object, "derived", constants_json(run->derived));

    json_t *disagreements = json_array();
    for (enum wl_spark_constant i = 0; i < WL_SPARK_CONSTANT_COUNT; i++)
        if (run->disagrees[i])
            disagreements =
                wl_json_append(disagreements, json_string(wl_spark_constant_info(i)->key));
    object = wl_json_with(object, "disagreements", disagreements);
    json_t *warnings = json_array();
    for (size_t i = 0; i < run->note_count && i < WL_SPARK_NOTES; i++)
        warnings = wl_json_append(warnings, json_string(run->notes[i]));
    char shortfall[WL_SPARK_SHORTFALL_SIZE];
    if (wl_spark_budget_is_asked(budget) && wl_spark_shortfall(run, budget, shortfall))
        warnings = wl_json_append(warnings, json_string(shortfall));
    object = wl_json_with(object, "warnings", warnings);

    if (budget->has_payload)
        object = wl_json_with(object, "estimate", estimate_json(run, budget));
    if (budget->slot_ns > 0)
        object = wl_json_with(object, "slot", slot_json(run, budget));
    return object;
}

static json_t *comparison_json(const struct wl_spark_report *report)
{
    struct wl_spark_comparison comparison;
    wl_spark_compare(report->before->run, report->after->run, &comparison);
    json_t *rows = json_array();
    for (size_t i = 0; i < comparison.count; i++) {
        const struct wl_spark_change *change = &comparison.changes[i];
        json_t *row = json_pack(
            "{sisssi}", "scenario", (int)wl_spark_series_scenario(change->series), "direction",
            wl_spark_series_is_tx(change->series) ? "tx" : "rx", "payload", (int)change->payload);
        row = with_real(row, "before_us", change->before_us, 3);
        row = with_real(row, "after_us", change->after_us, 3);
        row = with_real(row, "change_us", change->change_us, 3);
        row = with_real(row, "change_percent", change->change_percent, 3);
        rows = wl_json_append(rows, row);
    }
    return json_pack("{sososo}", "before", entry_name_json(report->before), "after",
                     entry_name_json(report->after), "rows", rows);
}

json_t *wl_spark_json(const struct wl_spark_report *report)
{
    json_t *runs = json_array();
    for (size_t i = 0; i < report->count; i++)
        runs = wl_json_append(runs, run_json(&report->entries[i], &report->budget));
    json_t *root = json_pack("{so}", "runs", runs);
    if (report->before != NULL)
        root = wl_json_with(root, "comparison", comparison_json(report));
    return root;
}
