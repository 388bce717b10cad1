/* Values for any JSON report. Each is NULL when out of memory. */
#ifndef WIRELAG_REPORT_JSON_VALUES_H
#define WIRELAG_REPORT_JSON_VALUES_H

#include <jansson.h>

#include "wirelag/causes.h"

/* Invalid UTF-8 becomes U+FFFD; numbers lose the noise of binary fractions. */
json_t *wl_json_text(const char *text);
json_t *wl_json_number(double value);
json_t *wl_json_count(uint64_t count);
json_t *wl_json_us(double ns);
json_t *wl_json_statuses(const struct wl_counts *counts); /* keys by status, where there are any */

/* Both take their references, and give the container, or NULL if either was NULL or memory ran out.
 */
json_t *wl_json_with(json_t *object, const char *key, json_t *value);
json_t *wl_json_append(json_t *array, json_t *value);
json_t *wl_json_with_causes(json_t *entry, const struct wl_causes *causes);

#endif
