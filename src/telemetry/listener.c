/* Reads a telemetry datagram and prints what the filter lets through. */
#include "wirelag/telemetry/telemetry.h"

#include <fnmatch.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define STATISTICS_MAX 1024

static bool matches(const char *pattern, const char *name)
{
    return pattern == NULL || strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
}

static bool is_chosen(const struct wl_listener_filter *filter, const char *key)
{
    for (size_t i = 0; i < filter->statistic_count; i++)
        if (matches(filter->statistics[i], key))
            return true;
    return filter->statistic_count == 0;
}

static void print_text(FILE *out, const char *before, const char *text)
{
    char safe[256];
    fprintf(out, "%s%s", before, wl_text_printable(safe, sizeof safe, text, strlen(text)));
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void print_statistics(FILE *out, const struct wl_listener_filter *filter, json_t *stats)
{
    const char *keys[STATISTICS_MAX], *key;
    size_t count = 0;
    json_t *value;
    json_object_foreach(stats, key, value) if ((json_is_number(value) || json_is_string(value)) &&
                                               strcmp(key, "TCName") != 0 && is_chosen(filter, key))
        keys[count++] = key;
    qsort((void *)keys, count, sizeof keys[0], compare_names);
    for (size_t i = 0; i < count; i++) {
        value = json_object_get(stats, keys[i]);
        print_text(out, "  ", keys[i]);
        if (json_is_string(value))
            print_text(out, ": ", json_string_value(value));
        else
            fprintf(out, ": %.15g", json_number_value(value));
        fputc('\n', out);
    }
}

enum wl_heard wl_listener_print(FILE *out, const struct wl_listener_filter *filter,
                                const char *datagram, size_t len)
{
    /* Integers are read as reals because the Testbench's empty minimum is 2^64 - 1. */
    json_t *root = json_loadb(datagram, len, JSON_DECODE_INT_AS_REAL, NULL);
    json_t *body = json_object_get(root, "testbench"), *stats = json_object_get(body, "stats");
    const char *measurement = json_string_value(json_object_get(body, "MeasurementName"));
    const char *class = json_string_value(json_object_get(stats, "TCName"));

    enum wl_heard heard = WL_HEARD_FILTERED;
    if (measurement == NULL || class == NULL || json_object_size(stats) > STATISTICS_MAX) {
        heard = WL_HEARD_MALFORMED;
    } else if (matches(filter->measurement, measurement) && matches(filter->traffic_class, class)) {
        heard = WL_HEARD_SHOWN;
        print_text(out, "Measurement: ", measurement);
        print_text(out, " -- TC: ", class);
        fputc('\n', out);
        print_statistics(out, filter, stats);
    }
    json_decref(root);
    return heard;
}
