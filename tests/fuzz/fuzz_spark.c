/* Any bytes: the sieve stays within them, the split makes no difference, and reports can be made.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "wirelag/report/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len);

static void insist(bool condition)
{
    if (!condition)
        abort();
}

static void sift(const uint8_t *bytes, size_t len)
{
    for (size_t at = 0; at < len;) {
        size_t line_len = 0;
        size_t ignored = 0;
        const enum wl_spark_match match = wl_spark_match(bytes + at, len - at, &line_len);
        if (match == WL_SPARK_PARTIAL)
            break;
        insist(match == WL_SPARK_NO || (line_len > 0 && line_len <= len - at));
        insist(match == WL_SPARK_NO ||
               wl_spark_match(bytes + at, line_len / 2, &ignored) != WL_SPARK_NO);
        at += match == WL_SPARK_LINE ? line_len : 1;
    }
}

static void check_same(const struct wl_spark_run *a, const struct wl_spark_run *b)
{
    struct wl_spark_comparison comparison;
    wl_spark_compare(a, b, &comparison);
    insist(a->state == b->state && a->note_count == b->note_count);
    insist(comparison.count == a->time_count && comparison.count == b->time_count);
    for (size_t i = 0; i < comparison.count; i++)
        insist(comparison.changes[i].change_us == 0);
    for (size_t i = 0; i < WL_SPARK_CONSTANT_COUNT; i++)
        insist(!isinf(a->constants[i]));
}

static void report(const struct wl_spark *spark)
{
    const struct wl_spark_entry entries[] = {{wl_spark_run(spark, 0), "first", 1},
                                             {wl_spark_latest(spark), "last", 2}};
    const struct wl_spark_report both = {
        entries, 2, &entries[0], &entries[1], {true, 100, 200, 3, 10, 100000, 5000}};
    char *text = NULL;
    size_t len = 0;
    FILE *out = open_memstream(&text, &len);
    insist(out != NULL);
    wl_spark_write_table(out, &both);
    wl_spark_write_csv(out, &both);
    fclose(out);
    insist(strstr(text, "nan") == NULL && strchr(text, '\x1b') == NULL);
    free(text);
    json_t *json = wl_spark_json(&both);
    insist(json != NULL);
    json_decref(json);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len)
{
    struct wl_spark *whole = wl_spark_new();
    struct wl_spark *split = wl_spark_new();
    insist(whole != NULL && split != NULL);
    sift(bytes, len);
    wl_spark_feed(whole, bytes, len);
    for (size_t at = 0, step = 0; at < len; at += step) {
        step = 1 + bytes[at] * 3U;
        wl_spark_feed(split, bytes + at, step < len - at ? step : len - at);
    }
    wl_spark_finish(whole);
    wl_spark_finish(split);
    insist(wl_spark_run_count(whole) == wl_spark_run_count(split));
    for (size_t i = 0; i < wl_spark_run_count(whole); i++)
        check_same(wl_spark_run(whole, i), wl_spark_run(split, i));
    if (wl_spark_run_count(whole) > 0)
        report(whole);
    wl_spark_free(whole);
    wl_spark_free(split);
    return 0;
}
