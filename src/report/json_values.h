/* Values for any JSON report. Each is NULL when out of memory, and so is whatever it is put in. One
 * that is JSON's null is left out. */
#pragma once

#include <jansson.h>

#include "wirelag/diagnosis/findings.h"

/* Invalid UTF-8 becomes U+FFFD; numbers lose the noise of binary fractions. */
json_t *wl_json_text(const char *text);
json_t *wl_json_number(double value);
json_t *wl_json_count(uint64_t count);
json_t *wl_json_us(double ns);
json_t *wl_json_statuses(const struct wl_counts *counts); /* keys by status, where there are any */

json_t *wl_json_if(bool wanted, json_t *value); /* or else null */

/* These take over the references passed. A NULL key adds the value's own members. */
json_t *wl_json_with(json_t *object, const char *key, json_t *value);
json_t *wl_json_append(json_t *array, json_t *value);

struct wl_member {
    const char *key;
    json_t *value;
};

/* WL_OBJECT({"key", value}, ...) */
#define WL_OBJECT(...)                                      \
    wl_json_object((const struct wl_member[]){__VA_ARGS__}, \
                   WL_COUNT(((const struct wl_member[]){__VA_ARGS__})))
json_t *wl_json_object(const struct wl_member *members, size_t count);

json_t *wl_findings_json(const struct wl_findings *findings);

/* Members of a group's entry in the summary. */
json_t *wl_causes_json(const struct wl_group *group);
json_t *wl_prediction_json(const struct wl_model *model, const struct wl_group *group);
