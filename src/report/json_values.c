#include "json_values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "wirelag/base/clock.h"
#include "wirelag/base/text.h"

json_t *wl_json_text(const char *text)
{
    static const char replacement[3] = {'\xef', '\xbf', '\xbd'};
    const size_t len = strlen(text);
    char *valid = malloc(sizeof replacement * len + 1);
    size_t used = 0;
    for (size_t at = 0; valid != NULL && at < len;) {
        uint32_t code = 0;
        const size_t count = wl_utf8_decode(text + at, len - at, &code);
        const size_t size = count > 0 ? count : sizeof replacement;
        memcpy(valid + used, count > 0 ? text + at : replacement, size);
        used += size;
        at += count > 0 ? count : 1;
    }
    json_t *string = valid != NULL ? json_stringn(valid, used) : NULL;
    free(valid);
    return string;
}

json_t *wl_json_number(double value)
{
    return json_real(round(value * 1e6) / 1e6 + 0.0); /* adding zero turns -0 into 0 */
}

json_t *wl_json_us(double ns)
{
    return wl_json_number(ns / (double)WL_US);
}

json_t *wl_json_if(bool wanted, json_t *value)
{
    if (!wanted)
        json_decref(value);
    return wanted ? value : json_null();
}

json_t *wl_json_with(json_t *object, const char *key, json_t *value)
{
    if (json_is_null(value) || (key != NULL ? json_object_set_new(object, key, value)
                                            : json_object_update_new(object, value)) == 0)
        return object;
    json_decref(object);
    return NULL;
}

json_t *wl_json_object(const struct wl_member *members, size_t count)
{
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++)
        object = wl_json_with(object, members[i].key, members[i].value);
    return object;
}

json_t *wl_json_count(uint64_t count)
{
    return json_integer((json_int_t)(count < INT64_MAX ? count : INT64_MAX));
}

json_t *wl_json_statuses(const struct wl_counts *counts)
{
    json_t *status = json_object();
    for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++)
        if (counts->status[outcome] > 0)
            status = wl_json_with(status, wl_outcome_name(outcome),
                                  wl_json_count(counts->status[outcome]));
    return status;
}

json_t *wl_json_append(json_t *array, json_t *value)
{
    if (json_is_null(value) || json_array_append_new(array, value) == 0)
        return array;
    json_decref(array);
    return NULL;
}
