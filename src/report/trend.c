#include "wirelag/trend.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "markup.h"
#include "steps.h"

enum { BAR_COLUMNS = 6, LOST = WL_TIME_VERDICTS, SLOW };

/* A row. The builds of a series are compared with its first, directly or through each other. */
struct build {
    struct wl_side side;
    const struct wl_pair *pair; /* NULL for the first */
    struct wl_phrase name;
    struct wl_phrase step; /* what changed here, or empty */
    bool is_certain;       /* that it was here and not at a neighbour */
};

struct series {
    size_t count;
    struct build builds[WL_BUILDS_MAX];
    enum wl_figure early; /* visible, or rtt where there is none */
    enum wl_figure late;  /* settle, or the other where there is none */
};

static const struct wl_summary *summary_of(const struct build *build)
{
    return wl_group_summary(build->side.group, WL_WHOLE);
}

static size_t median_of(enum wl_figure figure)
{
    return (size_t)figure * WL_STATISTIC_COUNT + WL_STATISTIC_MEDIAN;
}

static struct wl_verdict between(const struct build *before, const struct build *after,
                                 size_t index)
{
    return wl_pair_verdict(&(struct wl_pair){before->side, after->side}, index);
}

/* The length of the folder that all the files are in. */
static size_t shared_folder_len(const struct wl_comparison *comparison)
{
    const char *first = comparison->sources->path;
    size_t len = strlen(first);
    for (size_t i = 0; i < comparison->source_count; i++)
        while (len > 0 &&
               (first[len - 1] != '/' || strncmp(first, comparison->sources[i].path, len) != 0))
            len--;
    return len;
}

/* Only a label that differs from the series' is part of the name. */
static void add_build(struct series *series, const struct wl_comparison *comparison,
                      size_t folder_len, struct wl_side side, const struct wl_pair *pair)
{
    struct build *build = &series->builds[series->count++];
    const struct wl_source *source = comparison->sources;
    while (source->path != side.path)
        source++;
    const char *commit = wl_model_meta(source->model, WL_META_COMMIT);
    *build = (struct build){side, pair, .name = wl_phrase("%.160s", side.path + folder_len)};
    if (commit != NULL)
        wl_text_append(build->name.text, WL_PHRASE_SIZE, " %.48s", commit);
    if (side.group != NULL &&
        strcmp(wl_group_label(side.group), wl_group_label(series->builds->side.group)) != 0)
        wl_text_append(build->name.text, WL_PHRASE_SIZE, " (%.128s)",
                       wl_label_or_none(wl_group_label(side.group)));
}

/* Takes the pair at `from`, and the later ones that descend from its baseline. */
static void gather(struct series *series, const struct wl_comparison *comparison, size_t from,
                   bool *taken)
{
    const struct wl_pair *pairs = comparison->pairs;
    const size_t folder_len = shared_folder_len(comparison);
    series->count = 0;
    add_build(series, comparison, folder_len, pairs[from].baseline, NULL);
    for (size_t i = from; i < comparison->pair_count && series->count < WL_BUILDS_MAX; i++) {
        for (size_t k = 0; k < series->count && !taken[i]; k++) {
            taken[i] = series->builds[k].side.group == pairs[i].baseline.group;
            if (taken[i])
                add_build(series, comparison, folder_len, pairs[i].candidate, &pairs[i]);
        }
    }
    const struct wl_stats *figures = summary_of(series->builds)->figures;
    series->early = figures[WL_FIGURE_VISIBLE].count > 0 ? WL_FIGURE_VISIBLE : WL_FIGURE_RTT;
    series->late = figures[WL_FIGURE_SETTLE].count > 0 ? WL_FIGURE_SETTLE : series->early;
}

static struct wl_phrase subject_phrase(const struct wl_verdict *verdict)
{
    if (!wl_verdict_is_time(verdict))
        return wl_phrase("%s keys", wl_subject_name(verdict->subject));
    return wl_phrase("%s %s", wl_subject_name(verdict->subject),
                     wl_statistic_name(verdict->statistic));
}

/* Notes each step of one of the WL_VERDICTS at its build. False if too few builds can be judged. */
static bool find_steps(struct series *series, size_t index)
{
    struct wl_level levels[WL_BUILDS_MAX];
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++) {
        /* Against itself, a build's interval is 1.96 deviations of a difference to either side. */
        const struct wl_verdict own = between(&series->builds[i], &series->builds[i], index);
        const struct wl_verdict found = between(series->builds, &series->builds[i], index);
        if (own.call == WL_CALL_NOT_SHOWN)
            levels[count++] = (struct wl_level){
                i, 1, found.call == WL_CALL_NO_DATA ? own.candidate : found.candidate,
                pow(own.high / 1.96, 2) / 2};
    }
    if (count < 2)
        return false;
    count = wl_join_levels(levels, count);
    for (size_t i = 1; i < count; i++) {
        struct build *build = &series->builds[levels[i].first];
        const struct wl_verdict step = between(build - 1, build, index);
        build->is_certain |= wl_verdict_is_shown(&step);
        wl_text_append(build->step.text, WL_PHRASE_SIZE, "%s%s from %s to %s",
                       build->step.text[0] != '\0' ? ", " : "", subject_phrase(&step).text,
                       wl_value_phrase(&step, levels[i - 1].mean).text,
                       wl_value_phrase(&step, levels[i].mean).text);
    }
    return true;
}

/* The verdict on the median in the table, and whatever is shown that it would hide. */
static struct wl_phrase verdict_phrase(const struct wl_pair *pair, const struct wl_verdict *lead)
{
    static const enum wl_outcome left_out[] = {WL_OUTCOME_WRONG, WL_OUTCOME_OVERLAPPED,
                                               WL_OUTCOME_UNSETTLED, WL_OUTCOME_UNKNOWN};
    struct wl_phrase text = wl_phrase("%s", wl_verdict_name(lead));
    bool told[WL_CALL_WORSE + 1] = {false};
    told[lead->call] = true;
    for (size_t index = 0; index < WL_VERDICTS; index++) {
        const struct wl_verdict other = wl_pair_verdict(pair, index);
        const bool is_time = wl_verdict_is_time(&other);
        if (!wl_verdict_is_shown(&other) || (is_time && told[other.call]))
            continue;
        told[other.call] = true;
        wl_text_append(text.text, sizeof text.text, "; %s%s%s",
                       is_time ? subject_phrase(&other).text : "", is_time ? " " : "",
                       wl_verdict_name(&other));
    }
    for (size_t i = 0; i < WL_COUNT(left_out); i++)
        if (wl_verdict_share(wl_group_summary(pair->baseline.group, WL_WHOLE),
                             wl_group_summary(pair->candidate.group, WL_WHOLE), left_out[i])
                .call == WL_CALL_WORSE)
            wl_text_append(text.text, sizeof text.text, "; more %s", wl_outcome_name(left_out[i]));
    return text;
}

static double median_ns(const struct build *build, enum wl_figure figure)
{
    const struct wl_stats *stats = &summary_of(build)->figures[figure];
    return stats->count > 0 ? stats->median.ns : NAN;
}

static struct wl_phrase time_cell(double ns)
{
    return isnan(ns) ? wl_phrase("-") : wl_time_phrase(ns);
}

static struct wl_phrase bar_cell(double share, bool utf8)
{
    static const char *const parts[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const double columns = BAR_COLUMNS * fmin(1, fmax(0, share));
    const size_t eighths = (size_t)(utf8 ? ceil(8 * columns) : 8 * ceil(columns));
    return wl_phrase("%.*s%s", (int)(eighths / 8 * strlen(utf8 ? "█" : "#")),
                     utf8 ? "██████" : "######", parts[eighths % 8]);
}

static void put_rows(FILE *out, const struct series *series, bool markdown)
{
    int name_columns = (int)strlen("build");
    double most_ns = 1;
    for (const struct build *build = series->builds; build < series->builds + series->count;
         build++) {
        const struct wl_phrase name = wl_for_terminal(build->name.text);
        name_columns = (int)fmax(name_columns, wl_columns(name.text, strlen(name.text), false));
        most_ns = fmax(most_ns, median_ns(build, series->late));
    }
    const struct wl_column columns[] = {
        {"build", -name_columns},
        {series->early != series->late ? wl_figure_name(series->early) : NULL, 8},
        {wl_figure_name(series->late), 8},
        {"change", 9},
        {"trend", -BAR_COLUMNS},
        {"verdict", -1}};
    const struct wl_table table = {columns, WL_COUNT(columns), markdown, "  "};
    wl_put_headings(out, &table);
    for (const struct build *build = series->builds; build < series->builds + series->count;
         build++) {
        const double ns = median_ns(build, series->late);
        struct wl_phrase cells[] = {build->name,
                                    time_cell(median_ns(build, series->early)),
                                    time_cell(ns),
                                    {"-"},
                                    bar_cell(ns / most_ns, markdown || wl_locale_is_utf8()),
                                    {"baseline"}};
        if (build->pair != NULL) {
            const struct wl_verdict lead = wl_pair_verdict(build->pair, median_of(series->late));
            cells[3] =
                lead.call == WL_CALL_NO_DATA ? cells[3] : wl_change_phrase(&lead, lead.difference);
            cells[5] = verdict_phrase(build->pair, &lead);
        }
        wl_put_row(out, &table, cells, build->step.text[0] != '\0');
    }
}

static void put_series(FILE *out, const struct wl_comparison *comparison, struct series *series,
                       bool markdown)
{
    /* Under --baseline a file can have several rows, and a step between those is not a build's. */
    bool one_row_a_file = true;
    for (size_t i = 1; i < series->count; i++)
        one_row_a_file &= series->builds[i].side.path != series->builds[i - 1].side.path;
    const bool judged = one_row_a_file && find_steps(series, median_of(series->late));
    if (one_row_a_file) {
        if (series->early != series->late)
            find_steps(series, median_of(series->early));
        find_steps(series, LOST);
        find_steps(series, SLOW);
    }
    wl_put_title(out, markdown,
                 wl_phrase("%s: medians, and the change in %s against the %s build",
                           wl_group_title(series->builds->side.group).text,
                           wl_figure_name(series->late),
                           comparison->against_previous ? "previous" : "first")
                     .text);
    put_rows(out, series, markdown);
    if (!one_row_a_file) {
        wl_put_sentence(out, markdown,
                        "To find the build at which things changed, pick one --segment.");
        return;
    }
    bool any = false;
    for (const struct build *build = series->builds; build < series->builds + series->count;
         build++) {
        any |= build->step.text[0] != '\0';
        if (build->step.text[0] != '\0')
            wl_put_sentence(out, markdown,
                            wl_phrase("Changed at %s%s: %s.", build->is_certain ? "" : "or near ",
                                      build->name.text, build->step.text)
                                .text);
    }
    const struct wl_verdict overall =
        between(series->builds, &series->builds[series->count - 1], median_of(series->late));
    if (!any && wl_verdict_is_shown(&overall))
        wl_put_sentence(
            out, markdown,
            wl_phrase("No one build stands out, but the last is %s than the first (%s).",
                      wl_verdict_name(&overall),
                      wl_change_phrase(&overall, overall.difference).text)
                .text);
    else if (!any)
        wl_put_sentence(out, markdown,
                        judged ? "No one build stands out."
                               : "There are too few samples to tell where things changed.");
}

/* False when out of memory. */
static bool put_trend(FILE *out, const struct wl_comparison *comparison, bool markdown)
{
    struct series *series = malloc(sizeof *series);
    bool *taken = calloc(comparison->pair_count + 1, sizeof *taken);
    const bool has_memory = series != NULL && taken != NULL;
    for (size_t i = 0; has_memory && i < comparison->pair_count; i++) {
        if (taken[i])
            continue;
        fputs(i > 0 ? "\n" : "", out);
        gather(series, comparison, i, taken);
        put_series(out, comparison, series, markdown);
    }
    free(series);
    free(taken);
    return has_memory;
}

enum wl_status wl_comparison_write(FILE *out, const struct wl_comparison *comparison, bool markdown,
                                   struct wl_error *err)
{
    if (comparison->source_count < 3)
        wl_comparison_tables(out, comparison, markdown);
    else if (!put_trend(out, comparison, markdown))
        return wl_fail(err, WL_ERR_FILE, "out of memory for the trend");
    if (comparison->simulated)
        wl_put_sentence(out, markdown,
                        "Figures from the simulated board come from a model, not from hardware.");
    for (size_t i = 0; markdown && i < comparison->warning_count; i++)
        wl_put_sentence(out, true, wl_phrase("Warning: %s.", comparison->warnings[i].text).text);
    return wl_finish_output(out, err);
}
