/* Profiler results as JSON. A figure with no data has no key. */
#include <math.h>

#include "json_values.h"
#include "wirelag/report/report.h"

static json_t *real(double value, int decimals)
{
    const double scale = pow(10, decimals);
    return isfinite(value) ? json_real(round(value * scale) / scale + 0.0) : json_null();
}

static json_t *time_json(const struct wl_spark_run *run, enum wl_spark_series series, size_t row)
{
    const struct wl_spark_time *time = &run->rows[row].times[series];
    const bool tx = wl_spark_series_is_tx(series);
    return WL_OBJECT(
        {tx ? "tx_us" : "rx_us", real(time->max_us, 3)},
        {tx ? "tx_residual_us" : "rx_residual_us", real(wl_spark_residual_us(run, series, row), 3)},
        {tx ? "tx_average_us" : "rx_average_us", real(time->average_us, 3)},
        {tx ? "tx_min_us" : "rx_min_us", real(time->min_us, 3)},
        {tx ? "tx_count" : "rx_count", wl_json_if(time->count > 0, json_integer(time->count))});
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
            json_t *rx = first == WL_SPARK_3_TX ? time_json(run, WL_SPARK_3_RX, row) : json_null();
            rows = wl_json_append(rows, WL_OBJECT({"payload", json_integer(run->rows[row].payload)},
                                                  {NULL, time_json(run, first, row)}, {NULL, rx}));
        }
        const bool any = !rows || !damaged || json_array_size(rows) + json_array_size(damaged) > 0;
        scenarios = wl_json_append(
            scenarios, wl_json_if(any, WL_OBJECT({"id", json_integer(id)}, {"rows", rows},
                                                 {"damaged", damaged})));
    }
    return scenarios;
}

static json_t *constants_json(const double values[WL_SPARK_CONSTANT_COUNT])
{
    json_t *object = json_object();
    for (enum wl_spark_constant i = 0; i < WL_SPARK_CONSTANT_COUNT; i++)
        object = wl_json_with(object, wl_spark_constant_info(i)->key,
                              real(values[i], wl_spark_constant_info(i)->decimals));
    return object;
}

static json_t *links_json(const double us[WL_SPARK_LINK_COUNT])
{
    return WL_OBJECT({"tx_us", real(us[WL_SPARK_TX], 3)}, {"rx_us", real(us[WL_SPARK_RX], 3)},
                     {"rx_tx_us", real(us[WL_SPARK_RX_TX], 3)});
}

static json_t *estimate_json(const struct wl_spark_run *run, const struct wl_spark_budget *budget)
{
    const struct wl_spark_estimate estimate = wl_spark_estimate(run, budget);
    return WL_OBJECT(
        {"tx_bytes", json_integer(budget->tx_bytes)}, {"rx_bytes", json_integer(budget->rx_bytes)},
        {"mac_header_bytes", json_integer(budget->mac_header_bytes)},
        {"margin_percent", json_real(budget->margin_percent)},
        {"extrapolated", json_boolean(estimate.extrapolated)}, {NULL, links_json(estimate.bare_us)},
        {"with_margin", links_json(estimate.with_margin_us)});
}

static json_t *slot_json(const struct wl_spark_run *run, const struct wl_spark_budget *budget)
{
    static const char *const keys[WL_SPARK_LINK_COUNT] = {"tx", "rx", "rx_tx"};
    json_t *fits = json_object();
    json_t *largest = json_object();
    for (enum wl_spark_link link = 0; link < WL_SPARK_LINK_COUNT; link++) {
        const int bytes = wl_spark_fit(run, budget, link);
        if (bytes != WL_SPARK_FIT_UNKNOWN)
            fits = wl_json_with(fits, keys[link], json_boolean(bytes >= 0));
        if (bytes >= 0)
            largest = wl_json_with(largest, keys[link], json_integer(bytes));
    }
    return WL_OBJECT(
        {"slot_us", json_real((double)budget->slot_ns / 1000)},
        {"counts", json_string(budget->air_ns > 0 ? "processing and air time" : "processing time")},
        {"mac_header_bytes", json_integer(budget->mac_header_bytes)},
        {"margin_percent", json_real(budget->margin_percent)},
        {"air_time_us", wl_json_if(budget->air_ns > 0, real((double)budget->air_ns / 1000, 3))},
        {"fits", fits}, {"max_payload", largest});
}

static json_t *entry_name_json(const struct wl_spark_entry *entry)
{
    return json_pack("{sssI}", "source", entry->source, "run", (json_int_t)entry->number);
}

static json_t *run_json(const struct wl_spark_entry *entry, const struct wl_spark_budget *budget)
{
    static const char *const states[] = {"running", "finished", "interrupted", "failed"};
    const struct wl_spark_run *run = entry->run;
    json_t *disagreements = json_array();
    for (enum wl_spark_constant i = 0; i < WL_SPARK_CONSTANT_COUNT; i++)
        if (run->disagrees[i])
            disagreements =
                wl_json_append(disagreements, json_string(wl_spark_constant_info(i)->key));
    json_t *warnings = json_array();
    for (size_t i = 0; i < run->note_count && i < WL_SPARK_NOTES; i++)
        warnings = wl_json_append(warnings, json_string(run->notes[i]));
    char shortfall[WL_SPARK_SHORTFALL_SIZE];
    if (wl_spark_budget_is_asked(budget) && wl_spark_shortfall(run, budget, shortfall))
        warnings = wl_json_append(warnings, json_string(shortfall));
    return WL_OBJECT(
        {NULL, entry_name_json(entry)}, {"complete", json_boolean(run->complete)},
        {"state", json_string(states[run->state])},
        {"error_code", wl_json_if(run->state == WL_SPARK_FAILED, json_integer(run->error_code))},
        {"joined_late", json_boolean(run->joined_late)},
        {"dual_radio", json_boolean(run->dual_radio)}, {"statistic", json_string("max")},
        {"scenarios", scenarios_json(run)}, {"constants", constants_json(run->constants)},
        {"printed", constants_json(run->printed)}, {"derived", constants_json(run->derived)},
        {"disagreements", disagreements}, {"warnings", warnings},
        {"estimate", budget->has_payload ? estimate_json(run, budget) : json_null()},
        {"slot", budget->slot_ns > 0 ? slot_json(run, budget) : json_null()});
}

static json_t *comparison_json(const struct wl_spark_report *report)
{
    struct wl_spark_comparison comparison;
    wl_spark_compare(report->before->run, report->after->run, &comparison);
    json_t *rows = json_array();
    for (size_t i = 0; i < comparison.count; i++) {
        const struct wl_spark_change *change = &comparison.changes[i];
        json_t *row = WL_OBJECT(
            {"scenario", json_integer(wl_spark_series_scenario(change->series))},
            {"direction", json_string(wl_spark_series_is_tx(change->series) ? "tx" : "rx")},
            {"payload", json_integer(change->payload)}, {"before_us", real(change->before_us, 3)},
            {"after_us", real(change->after_us, 3)}, {"change_us", real(change->change_us, 3)},
            {"change_percent", real(change->change_percent, 3)});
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
    return WL_OBJECT({"runs", runs}, {"comparison", report->before != NULL ? comparison_json(report)
                                                                           : json_null()});
}
