/* Output for scripts: a formatted row for each key, and a line for each metric. The user's format
 * is interpreted here, never handed to printf. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "words.h"

#define VARIABLES "qBCSTRVan"
#define ISOCHRON_ONLY "AHWwstr"

/* A literal byte, or a code such as 'd'. */
struct piece {
    bool is_code;
    char byte;
};

/* Reads up to `most` digits into a byte. False if there is none. */
static bool read_digits(const char **at, const char *digits, int base, size_t most, char *byte)
{
    char text[4] = "";
    const size_t len = strspn(*at, digits) < most ? strspn(*at, digits) : most;
    memcpy(text, *at, len);
    *at += len;
    *byte = (char)strtol(text, NULL, base);
    return len > 0;
}

static bool read_escape(const char **at, char *byte)
{
    static const char letters[] = "abefnrtv\\'\"?";
    static const char bytes[] = "\a\b\033\f\n\r\t\v\\'\"?";
    const char *letter = **at != '\0' ? strchr(letters, **at) : NULL;
    if (letter != NULL) {
        (*at)++;
        *byte = bytes[letter - letters];
        return true;
    }
    if (**at != 'x')
        return read_digits(at, "01234567", 8, 3, byte);
    (*at)++;
    return read_digits(at, "0123456789abcdefABCDEF", 16, 2, byte);
}

/* Moves past one piece of a format that is not at its end. False if the piece is malformed. */
static bool read_piece(const char **at, struct piece *piece)
{
    *piece = (struct piece){.byte = *(*at)++};
    if (piece->byte == '\\')
        return read_escape(at, &piece->byte);
    if (piece->byte != '%')
        return true;
    if (**at == '\0' || strchr("%duxT", **at) == NULL)
        return false;
    piece->byte = *(*at)++;
    piece->is_code = piece->byte != '%';
    return true;
}

enum wl_status wl_row_format_check(const struct wl_row_format *format, struct wl_error *err)
{
    const size_t variable_count = strlen(format->variables);
    const size_t known = strspn(format->variables, VARIABLES);
    if (known < variable_count && strchr(ISOCHRON_ONLY, format->variables[known]) != NULL)
        return wl_fail(err, WL_ERR_USAGE,
                       "--printf-args: there is no variable '%c' on a serial line; of isochron's "
                       "timestamps, T stands for w, s and t, and R for r; A, H and W have no match",
                       format->variables[known]);
    if (known < variable_count)
        return wl_fail(err, WL_ERR_USAGE,
                       "--printf-args: there is no variable '%c'; use q, B, C, S, T, R, V, a or n",
                       format->variables[known]);
    size_t codes = 0;
    for (const char *at = format->format; *at != '\0';) {
        const char *start = at;
        struct piece piece;
        if (!read_piece(&at, &piece))
            return wl_fail(err, WL_ERR_USAGE, "--printf-format: '%.2s' is not %s", start,
                           *start == '%' ? "a code; use %d, %u, %x, %T or %%, with no width"
                                         : "an escape; write \\\\ for a backslash");
        if (piece.is_code && piece.byte == 'T' && codes < variable_count &&
            strchr("qn", format->variables[codes]) != NULL)
            return wl_fail(err, WL_ERR_USAGE,
                           "--printf-args: '%c' is not a time; print it with %%u",
                           format->variables[codes]);
        codes += piece.is_code;
    }
    if (codes > WL_ROW_CODES_MAX)
        return wl_fail(err, WL_ERR_USAGE, "--printf-format has %zu codes; the limit is %d", codes,
                       WL_ROW_CODES_MAX);
    if (codes != variable_count)
        return wl_fail(err, WL_ERR_USAGE,
                       "--printf-format has %zu code%s, but --printf-args has %zu variable%s",
                       codes, wl_plural(codes), variable_count, wl_plural(variable_count));
    return WL_OK;
}

struct rows {
    const struct wl_row_format *format;
    int64_t started_ns; /* or 0 */
    int64_t gap_ns;
    /* What any key of the session has. A table from elsewhere may lack whole columns. */
    bool has_keys;
    bool has_times;
    bool has_lags;
    bool has_bytes;
};

static int64_t later_by(int64_t time_ns, int64_t length_ns)
{
    int64_t sum_ns = 0;
    const bool absent = time_ns == WL_NO_TIME || length_ns == WL_NO_TIME;
    return absent || __builtin_add_overflow(time_ns, length_ns, &sum_ns) ? WL_NO_TIME : sum_ns;
}

static int64_t value_of(char variable, const struct wl_record *record, const struct rows *rows)
{
    const struct wl_sample *sample = &record->sample;
    const int64_t sent_ns = record->time_ns == WL_NO_TIME ? 0 : record->time_ns;
    const int64_t due_ns =
        sample->lag_ns == WL_NO_TIME ? sent_ns : later_by(sent_ns, -sample->lag_ns);
    const int64_t origin_ns = sample->from_due ? due_ns : sent_ns;
    switch (variable) {
    case 'q':
        return (int64_t)(sample->seq & INT64_MAX);
    case 'B':
        return rows->started_ns;
    case 'C':
        return rows->gap_ns;
    case 'S':
        return due_ns;
    case 'T':
        return sent_ns;
    case 'R':
        return later_by(origin_ns, sample->rtt_ns);
    case 'V':
        return later_by(origin_ns, sample->visible_ns);
    case 'a':
        return later_by(origin_ns, rows->format->all
                                       ? sample->settle_ns
                                       : wl_sample_figure_ns(sample, WL_FIGURE_SETTLE));
    default:
        return sample->bytes;
    }
}

static void put_value(FILE *out, char code, int64_t value)
{
    if (code == 'd')
        fprintf(out, "%" PRId64, value);
    else if (code == 'u')
        fprintf(out, "%" PRIu64, (uint64_t)value);
    else if (code == 'x')
        fprintf(out, "%" PRIx64, (uint64_t)value);
    else
        fprintf(out, "%s%" PRId64 ".%09" PRId64, value < 0 ? "-" : "", imaxabs(value) / WL_S,
                imaxabs(value) % WL_S);
}

/* False, with nothing written, if the key lacks one of the variables. */
static bool put_row(FILE *out, const struct rows *rows, const struct wl_record *record)
{
    for (const char *variable = rows->format->variables; *variable != '\0'; variable++)
        if (value_of(*variable, record, rows) == WL_NO_TIME)
            return false;
    const char *variable = rows->format->variables;
    struct piece piece;
    for (const char *at = rows->format->format; *at != '\0' && read_piece(&at, &piece);) {
        if (piece.is_code)
            put_value(out, piece.byte, value_of(*variable++, record, rows));
        else
            fputc(piece.byte, out);
    }
    return true;
}

enum omission { NO_ANSWER, WARM_UP, NOT_IN_FIGURES, LACKS_A_TIME, OMISSION_COUNT };

/* OMISSION_COUNT if nothing about the key itself keeps it from a row. */
static enum omission omission_of(const struct wl_sample *sample, bool all)
{
    if (sample->outcome == WL_OUTCOME_WARMUP && !all)
        return WARM_UP;
    if (sample->outcome == WL_OUTCOME_LOST || sample->outcome == WL_OUTCOME_UNKNOWN)
        return NO_ANSWER;
    if (!all && (sample->outcome == WL_OUTCOME_WRONG || sample->outcome == WL_OUTCOME_OVERLAPPED))
        return NOT_IN_FIGURES;
    const bool has_a_time = sample->rtt_ns != WL_NO_TIME || sample->visible_ns != WL_NO_TIME ||
                            sample->settle_ns != WL_NO_TIME;
    return has_a_time ? OMISSION_COUNT : NO_ANSWER;
}

static const char *const reasons[OMISSION_COUNT] = {
    [NO_ANSWER] = "with no answer",
    [WARM_UP] = "of the warm-up (--all keeps them)",
    [NOT_IN_FIGURES] = "marked wrong or overlapped (--all keeps them)",
    [LACKS_A_TIME] = "without one of the times asked for",
};

/* Differences such as R - T are right even so, which is why these rows are not left out. */
static void put_stand_ins(FILE *notes, const struct rows *rows)
{
    const struct {
        bool known;
        const char *variables;
        const char *consequence;
    } facts[] = {
        {rows->started_ns != 0, "B", "when it started, so B is 0"},
        {rows->has_times, "STRVa", "when keys were sent, so T is 0 and only differences hold"},
        {rows->has_lags, "S", "when keys were due, so S is T"},
        {rows->has_bytes, "n", "the size of responses, so n is 0"},
    };
    for (size_t i = 0; rows->has_keys && i < WL_COUNT(facts); i++)
        if (!facts[i].known && strpbrk(rows->format->variables, facts[i].variables) != NULL)
            fprintf(notes, "wirelag: the session does not record %s\n", facts[i].consequence);
}

enum wl_status wl_report_rows(FILE *out, FILE *notes, const struct wl_model *model,
                              const struct wl_row_format *format, struct wl_error *err)
{
    const char *started = wl_model_meta(model, "started_unix_ns");
    const char *gap = wl_model_meta(model, "gap");
    struct rows rows = {.format = format};
    uint64_t started_ns = 0;
    if (started != NULL && wl_parse_u64(started, &started_ns) && started_ns <= INT64_MAX)
        rows.started_ns = (int64_t)started_ns;
    if (strchr(format->variables, 'C') != NULL &&
        (gap == NULL || wl_duration_parse(gap, &rows.gap_ns, err) != WL_OK))
        return wl_fail(err, WL_ERR_FILE, "the session does not record its gap; leave out 'C'");
    uint64_t omitted[OMISSION_COUNT] = {0};
    for (size_t i = 0; i < wl_model_sample_count(model) && !ferror(out); i++) {
        const struct wl_record record = wl_model_sample(model, i);
        if (record.sample.workload == WL_WORKLOAD_IDLE)
            continue;
        rows.has_keys = true;
        rows.has_times |= record.time_ns != 0 && record.time_ns != WL_NO_TIME;
        rows.has_lags |= record.sample.lag_ns != WL_NO_TIME;
        rows.has_bytes |= record.sample.bytes > 0;
        const enum omission omission = omission_of(&record.sample, format->all);
        if (omission != OMISSION_COUNT)
            omitted[omission]++;
        else if (!put_row(out, &rows, &record))
            omitted[LACKS_A_TIME]++;
    }
    const enum wl_status status = wl_finish_output(out, err);
    if (ferror(out))
        return status;
    for (size_t i = 0; i < OMISSION_COUNT; i++)
        if (omitted[i] > 0)
            fprintf(notes, "wirelag: left out %" PRIu64 " key%s %s\n", omitted[i],
                    wl_plural(omitted[i]), reasons[i]);
    put_stand_ins(notes, &rows);
    return status;
}

enum { PAINT = WL_FIGURE_COUNT, SEND_LAG, METRIC_COUNT };

static int64_t metric_ns(const struct wl_sample *sample, size_t metric)
{
    if (metric == SEND_LAG)
        return sample->lag_ns;
    if (metric != PAINT)
        return wl_sample_figure_ns(sample, (enum wl_figure)metric);
    const int64_t settle_ns = wl_sample_figure_ns(sample, WL_FIGURE_SETTLE);
    int64_t paint_ns = 0;
    if (settle_ns == WL_NO_TIME || sample->rtt_ns == WL_NO_TIME ||
        __builtin_sub_overflow(settle_ns, sample->rtt_ns, &paint_ns))
        return WL_NO_TIME;
    return paint_ns;
}

static void put_group(FILE *out, const struct wl_group *group)
{
    static const char *const names[METRIC_COUNT] = {"rtt", "visible", "settle", "paint",
                                                    "send lag"};
    struct wl_moments moments[METRIC_COUNT] = {0};
    const size_t sent = wl_group_sample_count(group);
    size_t lost = 0;
    for (size_t i = 0; i < sent; i++) {
        const struct wl_record record = wl_group_sample(group, i);
        lost += record.sample.outcome == WL_OUTCOME_LOST;
        for (size_t metric = 0; metric < METRIC_COUNT; metric++) {
            const int64_t value_ns = metric_ns(&record.sample, metric);
            if (value_ns != WL_NO_TIME)
                wl_moments_add(&moments[metric], value_ns, record.sample.seq);
        }
    }
    fprintf(out, "Summary of %s:\n", wl_for_terminal(wl_group_title(group).text).text);
    fprintf(out, "Keys lost: %zu of %zu (%.3f%%)\n", lost, sent, 100 * (double)lost / (double)sent);
    const uint64_t left_out = wl_counts_left_out(&wl_group_summary(group, WL_WHOLE)->counts);
    if (left_out > 0)
        fprintf(out, "Keys left out: %" PRIu64 " (wrong, overlapped or unknown)\n", left_out);
    for (size_t metric = 0; metric < METRIC_COUNT; metric++) {
        const struct wl_stats stats = wl_moments_stats(&moments[metric]);
        if (stats.count > 0)
            fprintf(out,
                    "%s: min %" PRId64 " max %" PRId64
                    " mean %.3f stddev %.3f, min at seqid %" PRIu64 ", max at seqid %" PRIu64 "\n",
                    names[metric], stats.min_ns, stats.max_ns, stats.mean_ns, stats.stddev_ns,
                    stats.min_seq, stats.max_seq);
    }
}

enum wl_status wl_report_metrics(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));)
        if (wl_group_workload(group) != WL_WORKLOAD_IDLE && wl_group_sample_count(group) > 0)
            put_group(out, group);
    if (wl_model_counts(model)->sent == 0)
        fputs("No keys.\n", out);
    return wl_finish_output(out, err);
}
