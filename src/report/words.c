/* Phrases for figures, and text made safe for where it goes. */
#include "words.h"

#include <errno.h>
#include <inttypes.h>
#include <langinfo.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <wchar.h>

#include "wirelag/text.h"

#define LINE_COLUMNS 80

struct wl_phrase wl_phrase(const char *format, ...)
{
    struct wl_phrase phrase;
    va_list args;
    va_start(args, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, args);
    va_end(args);
    return phrase;
}

bool wl_terminal_is_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

struct wl_phrase wl_for_terminal(const char *text)
{
    struct wl_phrase phrase;
    wl_text_printable(phrase.text, sizeof phrase.text, text, strlen(text));
    if (wl_terminal_is_utf8())
        return phrase;
    char *to = phrase.text;
    for (const char *from = phrase.text; *from != '\0'; from++) {
        if ((uint8_t)*from < 0x80)
            *to++ = *from;
        else if ((uint8_t)*from >= 0xc0)
            *to++ = '?';
    }
    *to = '\0';
    return phrase;
}

void wl_put_markdown(FILE *out, const char *text)
{
    char safe[WL_PHRASE_SIZE];
    for (const char *at = wl_text_printable(safe, sizeof safe, text, strlen(text)); *at; at++) {
        if (strchr("\\`*_[]<>|&#~$", *at) != NULL)
            fputc('\\', out);
        fputc(*at, out);
    }
}

size_t wl_columns_of(const char *text)
{
    size_t columns = 0;
    for (size_t left = strlen(text); left > 0;) {
        uint32_t code = '?';
        const size_t len = wl_utf8_decode(text, left, &code);
        const int width = wcwidth((wchar_t)code);
        columns += width < 0 ? 1 : (size_t)width;
        text += len > 0 ? len : 1;
        left -= len > 0 ? len : 1;
    }
    return columns;
}

void wl_put_padded(FILE *out, const char *text, size_t columns)
{
    const size_t used = wl_columns_of(text);
    fprintf(out, "%s%*s", text, used < columns ? (int)(columns - used) : 0, "");
}

void wl_put_wrapped(FILE *out, const char *lead, size_t indent, const char *text)
{
    struct wl_phrase safe = wl_for_terminal(text);
    fputs(lead, out);
    size_t column = strlen(lead);
    bool first = true;
    char *rest = NULL;
    for (char *word = strtok_r(safe.text, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        const size_t width = wl_columns_of(word);
        if (!first && column + 1 + width > LINE_COLUMNS) {
            fprintf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (!first) {
            fputc(' ', out);
            column++;
        }
        fputs(word, out);
        column += width;
        first = false;
    }
    fputc('\n', out);
}

void wl_put_note(FILE *out, const char *sentence)
{
    fputc('\n', out);
    wl_put_wrapped(out, "", 0, sentence);
}

const char *wl_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

struct wl_phrase wl_group_title(const struct wl_group *group)
{
    const char *label = wl_group_label(group);
    return wl_phrase("%.256s%s%s", label, *label != '\0' ? ", " : "",
                     wl_workload_name(wl_group_workload(group)));
}

struct wl_phrase wl_time_phrase(double ns)
{
    struct wl_phrase phrase;
    wl_time_text(ns, phrase.text);
    return phrase;
}

struct wl_phrase wl_percent_phrase(double percent)
{
    if (percent == 0)
        return wl_phrase("0%%");
    const int decimals = fabs(percent) >= 0.1 ? 1 : (int)fmin(9, ceil(-log10(fabs(percent))));
    return wl_phrase("%.*f%%", decimals, percent);
}

struct wl_phrase wl_traffic_phrase(const struct wl_summary *summary)
{
    const struct wl_counts *counts = &summary->counts;
    struct wl_phrase phrase;
    if (counts->idle > 0) {
        phrase =
            wl_phrase("%" PRIu64 " byte%s unprompted", counts->bytes, wl_plural(counts->bytes));
        if (counts->span_ns > 0)
            wl_text_append(phrase.text, sizeof phrase.text, " in %s",
                           wl_time_phrase(counts->span_ns).text);
    } else {
        phrase = wl_phrase("%" PRIu64 " key%s, %" PRIu64 " lost", counts->sent,
                           wl_plural(counts->sent), counts->status[WL_OUTCOME_LOST]);
        if (wl_counts_left_out(counts) > 0)
            wl_text_append(phrase.text, sizeof phrase.text, ", %" PRIu64 " left out",
                           wl_counts_left_out(counts));
        if (summary->has_median_bytes)
            wl_text_append(phrase.text, sizeof phrase.text, ", %.10g byte%s a response",
                           summary->median_bytes, summary->median_bytes == 1 ? "" : "s");
    }
    double wire_percent = 0;
    if (wl_counts_wire_percent(counts, &wire_percent))
        wl_text_append(phrase.text, sizeof phrase.text, ", wire %s",
                       wl_percent_phrase(wire_percent).text);
    return phrase;
}

/* In one unit, with the board's part taking up the rounding, so that the sum holds as printed. */
struct wl_phrase wl_split_phrase(const struct wl_split *split)
{
    const double total_ns = split->wire_out_ns + split->board_ns + split->wire_back_ns;
    const int decimals = total_ns < (double)WL_MS ? 3 : 2;
    const double step_ns = (double)WL_MS / pow(10, decimals);
    const double total = round(total_ns / step_ns);
    const double out = round(split->wire_out_ns / step_ns);
    const double back = fmin(round(split->wire_back_ns / step_ns), total - out);
    const double ms = step_ns / (double)WL_MS;
    return wl_phrase("wire out %.*f + board %.*f + wire back %.*f = %.*f ms", decimals, out * ms,
                     decimals, (total - out - back) * ms, decimals, back * ms, decimals,
                     total * ms);
}

struct wl_phrase wl_value_phrase(const struct wl_verdict *verdict, double value)
{
    return verdict->is_loss ? wl_percent_phrase(value) : wl_time_phrase(value);
}

struct wl_phrase wl_change_phrase(const struct wl_verdict *verdict, double change)
{
    return wl_phrase("%s%s", change > 0 ? "+" : "", wl_value_phrase(verdict, change).text);
}

/* Which side of zero a bound is on decides the verdict, so it is never rounded to zero. */
static struct wl_phrase bound_phrase(double value)
{
    if (value == 0)
        return wl_phrase("0");
    const int magnitude = (int)floor(log10(fabs(value)));
    return wl_phrase("%+.*f",
                     magnitude >= 2    ? 0
                     : magnitude == 1  ? 1
                     : magnitude >= -2 ? 2
                                       : -magnitude,
                     value);
}

struct wl_phrase wl_interval_phrase(const struct wl_verdict *verdict)
{
    if (verdict->call == WL_CALL_TOO_FEW || verdict->call == WL_CALL_NO_DATA)
        return wl_phrase("-");
    const struct wl_phrase low = wl_change_phrase(verdict, verdict->low);
    const struct wl_phrase high = wl_change_phrase(verdict, verdict->high);
    if (verdict->is_loss)
        return wl_phrase("%s to %s", low.text, high.text);
    const struct wl_unit unit = wl_unit_for(fmax(fabs(verdict->low), fabs(verdict->high)));
    return wl_phrase("%s to %s %s", bound_phrase(verdict->low / unit.ns).text,
                     bound_phrase(verdict->high / unit.ns).text, unit.name);
}

struct wl_phrase wl_call_phrase(const struct wl_verdict *verdict)
{
    if (verdict->more_samples == 0)
        return wl_phrase("%s", wl_verdict_name(verdict));
    return wl_phrase("%s (~%" PRIu64 " more)", wl_verdict_name(verdict), verdict->more_samples);
}

enum wl_status wl_finish_output(FILE *out, struct wl_error *err)
{
    if ((fflush(out) != 0 || ferror(out)) && errno != EPIPE)
        return wl_fail(err, WL_ERR_FILE, "cannot write the report: %s", strerror(errno));
    return WL_OK;
}
