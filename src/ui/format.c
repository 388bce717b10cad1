/* Numbers, units and the roles that they are drawn in. */
#include "format.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "wirelag/text.h"

static struct wl_words words(const char *format, ...) WL_PRINTF(1, 2);

static struct wl_words words(const char *format, ...)
{
    struct wl_words made;
    va_list args;
    va_start(args, format);
    vsnprintf(made.text, sizeof made.text, format, args);
    va_end(args);
    return made;
}

struct wl_unit wl_column_unit(double typical_ns)
{
    struct wl_unit unit = wl_unit_for(typical_ns);
    unit.name = unit.ns < (double)WL_MS ? "µs" : unit.name;
    return unit;
}

static int decimals_for(double value)
{
    return fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
}

struct wl_words wl_number(double ns, struct wl_unit unit)
{
    return words("%.*f", decimals_for(ns / unit.ns), ns / unit.ns);
}

struct wl_words wl_time_words(double ns)
{
    const struct wl_unit unit = wl_column_unit(ns);
    return words("%s %s", wl_number(ns, unit).text, unit.name);
}

struct wl_words wl_clock_words(int64_t ns)
{
    const int64_t seconds = ns > 0 ? ns / WL_S : 0;
    const int minute = (int)(seconds / 60 % 60);
    if (seconds < 3600)
        return words("%02d:%02d", minute, (int)(seconds % 60));
    return words("%" PRId64 ":%02d:%02d", seconds / 3600, minute, (int)(seconds % 60));
}

struct wl_words wl_percent_words(double percent)
{
    if (percent > 0 && percent < 0.05)
        return words("<0.1%%");
    return words("%.*f%%", percent >= 9.95 || percent == 0 ? 0 : 1, percent);
}

struct wl_words wl_count_words(uint64_t count, const char *noun)
{
    return words("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

struct wl_words wl_micros_words(double us, int decimals)
{
    return isnan(us) ? words("–") : words("%.*f", decimals, us);
}

struct wl_words wl_change_words(const struct wl_verdict *verdict, double value, struct wl_unit unit)
{
    if (verdict->is_loss)
        return words("%+.1f", value);
    return words("%+.*f", decimals_for(value / unit.ns), value / unit.ns);
}

struct wl_words wl_cut_words(const char *text, size_t characters)
{
    struct wl_words words = {""};
    const size_t len = strlen(text);
    size_t kept = 0;
    size_t at = 0;
    for (size_t count = 0; at < len && count < characters; count++) {
        uint32_t code = 0;
        kept = at <= sizeof words.text - sizeof "…" ? at : kept;
        const size_t step = wl_utf8_decode(text + at, len - at, &code);
        at += step > 0 ? step : 1;
    }
    if (at < len || !wl_text_copy(words.text, sizeof words.text, text))
        snprintf(words.text, sizeof words.text, "%.*s…", (int)kept, text);
    return words;
}

const char *wl_figure_heading(enum wl_figure figure)
{
    static const char *const headings[WL_FIGURE_COUNT] = {"RTT", "VISIBLE", "SETTLE"};
    return headings[figure];
}

enum wl_role wl_figure_role(enum wl_figure figure)
{
    static const enum wl_role roles[WL_FIGURE_COUNT] = {WL_ROLE_RTT, WL_ROLE_VISIBLE,
                                                        WL_ROLE_SETTLE};
    return roles[figure];
}

enum wl_role wl_verdict_role(const struct wl_verdict *verdict)
{
    if (verdict->call == WL_CALL_BETTER)
        return WL_ROLE_GOOD;
    return verdict->call == WL_CALL_WORSE ? WL_ROLE_BAD : WL_ROLE_FAINT;
}

enum wl_role wl_outcome_role(enum wl_outcome outcome)
{
    if (outcome == WL_OUTCOME_LOST || outcome == WL_OUTCOME_WRONG)
        return WL_ROLE_BAD;
    const bool counted = outcome == WL_OUTCOME_OK || outcome == WL_OUTCOME_MERGED;
    return counted || outcome == WL_OUTCOME_WARMUP ? WL_ROLE_TEXT : WL_ROLE_WARNING;
}
