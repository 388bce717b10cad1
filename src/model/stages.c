/* The stage strings that firmware reports: reading them, and numbering their names. */
#include <stdlib.h>
#include <string.h>

#include "wirelag/base/text.h"
#include "wirelag/model/responses.h"

enum { STAGE_MAX_US = 60000000 };

static char stage_names[WL_STAGE_NAMES][WL_STAGE_NAME_MAX + 1];

const char *wl_stage_name(unsigned id)
{
    return stage_names[id];
}

/* Returns the length of NAME=DIGITS at the start of the text, or 0 if that is damaged. */
static size_t stage_len(const char *text)
{
    const size_t name_len = strcspn(text, "=;");
    char name[WL_STAGE_NAME_MAX + 1];
    if (name_len == 0 || name_len > WL_STAGE_NAME_MAX || text[name_len] != '=' ||
        strncmp(wl_text_printable(name, sizeof name, text, name_len), text, name_len) != 0)
        return 0;
    const char *digits = text + name_len + 1;
    const size_t len = strspn(digits, "0123456789");
    const bool whole = len > 0 && len == strcspn(digits, ";");
    return whole && strtoul(digits, NULL, 10) <= STAGE_MAX_US ? name_len + 1 + len : 0;
}

struct wl_stages wl_stages_parse(const char *text)
{
    struct wl_stages stages = {0};
    /* All of it is checked first, so that a damaged string takes no room among the names. */
    for (const char *at = text; *at != '\0'; at += *at == ';') {
        const size_t len = stage_len(at);
        if (len == 0 || ++stages.count > WL_STAGES_MAX)
            return (struct wl_stages){0};
        at += len;
    }
    for (size_t i = 0; i < stages.count; i++, text += strcspn(text, ";") + 1) {
        const size_t len = strcspn(text, "=");
        unsigned id = 0;
        while (stage_names[id][0] != '\0' &&
               (stage_names[id][len] != '\0' || memcmp(stage_names[id], text, len) != 0))
            if (++id == WL_STAGE_NAMES)
                return (struct wl_stages){0};
        memcpy(stage_names[id], text, len);
        stages.items[i] = (struct wl_stage){id & 63, strtoul(text + len + 1, NULL, 10) & 0x3ffffff};
    }
    return stages;
}

int64_t wl_stage_ns(const struct wl_stages *stages, unsigned id)
{
    int64_t sum_ns = WL_NO_TIME;
    for (size_t i = 0; i < stages->count; i++)
        if (id == WL_STAGE_NAMES || stages->items[i].id == id)
            sum_ns = wl_max_ns(sum_ns, 0) + stages->items[i].us * WL_US;
    return sum_ns;
}
