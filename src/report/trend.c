/* Sessions of successive builds: a row for each, and the builds at which things changed. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "wirelag/stats/phrases.h"
#include "words.h"

#define LEAST_STEP 0.05
#define FALSE_ALARMS 0.01 /* the share of level series in which a step may be found */
#define MEDIAN_JUMP 0.954 /* between two normal values, in standard deviations */
#define SCATTER_FROM 6    /* estimates; with fewer, the steps themselves would pass for scatter */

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
    enum wl_statistic statistic;
};

static const struct wl_summary *summary_of(const struct build *build)
{
    return wl_group_summary(build->side.group, WL_WHOLE);
}

static size_t index_of(const struct series *series, enum wl_figure figure)
{
    return wl_verdict_index(figure, series->statistic);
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
        wl_phrase_add(&build->name, " %.48s", commit);
    if (side.group != NULL &&
        strcmp(wl_group_label(side.group), wl_group_label(series->builds->side.group)) != 0)
        wl_phrase_add(&build->name, " (%.128s)", wl_label_or_none(wl_group_label(side.group)));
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
    series->statistic = WL_STATISTIC_MEDIAN;
    if (wl_workload_has_phrases(wl_group_workload(series->builds->side.group))) {
        series->late = series->early;
        series->statistic = WL_STATISTIC_P95;
    }
}

static struct wl_phrase subject_phrase(const struct wl_verdict *verdict)
{
    if (!wl_verdict_is_time(verdict))
        return wl_phrase("%s keys", wl_subject_name(verdict->subject));
    return wl_phrase("%s %s", wl_subject_name(verdict->subject),
                     wl_statistic_name(verdict->statistic));
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* An interval covers chance within a run. Runs of one build can differ by more than that. */
static void allow_for_scatter(struct wl_level *levels, size_t count)
{
    double jumps[WL_BUILDS_MAX];
    for (size_t i = 0; i + 1 < count; i++)
        jumps[i] = fabs(levels[i + 1].mean - levels[i].mean);
    qsort(jumps, count - 1, sizeof *jumps, by_value);
    const double deviation = jumps[(count - 2) / 2] / MEDIAN_JUMP;
    for (size_t i = 0; i < count; i++)
        levels[i].variance = fmax(levels[i].variance, deviation * deviation);
}

/* 1 or more if the step to the next level stands. */
static double strength(const struct wl_level *level, double z)
{
    const double step = fabs(level[1].mean - level->mean);
    const double least = fmax(z * sqrt(level->variance + level[1].variance),
                              LEAST_STEP * fmin(level->mean, level[1].mean));
    return step > 0 ? step / fmax(least, 1e-9) : 0;
}

size_t wl_join_levels(struct wl_level *levels, size_t count)
{
    if (count >= SCATTER_FROM)
        allow_for_scatter(levels, count);
    /* A normal value is beyond z less often than exp(-z * z / 2). */
    const double z = sqrt(2 * log((double)count / FALSE_ALARMS));
    for (; count > 1; count--) {
        struct wl_level *weakest = levels;
        for (size_t i = 1; i + 1 < count; i++)
            weakest = strength(&levels[i], z) < strength(weakest, z) ? &levels[i] : weakest;
        if (strength(weakest, z) >= 1)
            break;
        const struct wl_level next = weakest[1];
        weakest->count += next.count;
        const double share = (double)next.count / (double)weakest->count;
        weakest->mean += share * (next.mean - weakest->mean);
        weakest->variance = pow(1 - share, 2) * weakest->variance + pow(share, 2) * next.variance;
        memmove(weakest + 1, weakest + 2, (size_t)(levels + count - weakest - 2) * sizeof *levels);
    }
    return count;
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
        wl_phrase_add(&build->step, "%s%s from %s to %s", build->step.text[0] != '\0' ? ", " : "",
                      subject_phrase(&step).text, wl_value_phrase(&step, levels[i - 1].mean).text,
                      wl_value_phrase(&step, levels[i].mean).text);
    }
    return true;
}

/* The verdict on the figure in the table, and whatever is shown that it would hide. */
static struct wl_phrase verdict_phrase(const struct wl_pair *pair, const struct wl_verdict *lead)
{
    struct wl_phrase text = wl_phrase("%s", wl_verdict_name(lead));
    bool told[WL_CALL_WORSE + 1] = {false};
    told[lead->call] = true;
    for (size_t index = 0; index < WL_VERDICTS; index++) {
        const struct wl_verdict other = wl_pair_verdict(pair, index);
        const bool is_time = wl_verdict_is_time(&other);
        if (!wl_verdict_is_shown(&other) || (is_time && told[other.call]))
            continue;
        told[other.call] = true;
        wl_phrase_add(&text, "; %s%s%s", is_time ? subject_phrase(&other).text : "",
                      is_time ? " " : "", wl_verdict_name(&other));
    }
    for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++)
        if (wl_outcome_is_doubtful(outcome) &&
            wl_verdict_share(wl_group_summary(pair->baseline.group, WL_WHOLE),
                             wl_group_summary(pair->candidate.group, WL_WHOLE), outcome)
                    .call == WL_CALL_WORSE)
            wl_phrase_add(&text, "; more %s", wl_outcome_name(outcome));
    return text;
}

static void put_rows(struct wl_doc *doc, const struct series *series)
{
    struct wl_column columns[] = {
        {"build", -1},
        {series->early != series->late ? wl_figure_name(series->early) : NULL, 8},
        {wl_figure_name(series->late), 8},
        {"change", 9},
        {"trend", -BAR_COLUMNS},
        {"verdict", -1}};
    const bool utf8 = doc->form != WL_FORM_TEXT || wl_locale_is_utf8();
    double most_ns = 1;
    for (size_t i = 0; i < series->count; i++) {
        wl_column_fit(&columns[0], series->builds[i].name.text);
        most_ns = fmax(most_ns, wl_stats_ns(&summary_of(&series->builds[i])->figures[series->late],
                                            series->statistic));
    }
    wl_doc_table(doc, "  ", columns, WL_COUNT(columns));
    for (size_t i = 0; i < series->count; i++) {
        const struct build *build = &series->builds[i];
        const struct wl_stats *early = &summary_of(build)->figures[series->early];
        const struct wl_stats *late = &summary_of(build)->figures[series->late];
        const double late_ns = wl_stats_ns(late, series->statistic);
        struct wl_verdict lead = {.call = WL_CALL_NO_DATA};
        if (build->pair != NULL)
            lead = wl_pair_verdict(build->pair, index_of(series, series->late));
        doc->marked = build->step.text[0] != '\0';
        wl_cell(doc, build->name.text);
        wl_cell_if(doc, early->count > 0, wl_time_phrase(wl_stats_ns(early, series->statistic)));
        wl_cell_if(doc, late->count > 0, wl_time_phrase(late_ns));
        wl_cell_if(doc, lead.call != WL_CALL_NO_DATA, wl_change_phrase(&lead, lead.difference));
        wl_cell(doc, wl_bar_phrase((double)BAR_COLUMNS * fmax(0, late_ns / most_ns), utf8).text);
        wl_cell(doc, build->pair != NULL ? verdict_phrase(build->pair, &lead).text : "baseline");
    }
}

static void put_series(struct wl_doc *doc, const struct wl_comparison *comparison,
                       struct series *series)
{
    /* Under --baseline a file can have several rows, and a step between those is not a build's. */
    bool one_row_a_file = true;
    for (size_t i = 1; i < series->count; i++)
        one_row_a_file &= series->builds[i].side.path != series->builds[i - 1].side.path;
    const bool judged = one_row_a_file && find_steps(series, index_of(series, series->late));
    if (one_row_a_file) {
        if (series->early != series->late)
            find_steps(series, index_of(series, series->early));
        find_steps(series, LOST);
        find_steps(series, SLOW);
    }
    wl_doc_put(doc, WL_DOC_TITLE, "%s: %ss, and the change in %s against the %s build",
               wl_group_title(series->builds->side.group).text,
               wl_statistic_name(series->statistic), wl_figure_name(series->late),
               comparison->against_previous ? "previous" : "first");
    put_rows(doc, series);
    if (!one_row_a_file) {
        wl_doc_text(doc, WL_DOC_PARAGRAPH,
                    "To find the build at which things changed, pick one --segment.");
        return;
    }
    bool any = false;
    for (const struct build *build = series->builds; build < series->builds + series->count;
         build++) {
        any |= build->step.text[0] != '\0';
        if (build->step.text[0] != '\0')
            wl_doc_put(doc, WL_DOC_PARAGRAPH, "Changed at %s%s: %s.",
                       build->is_certain ? "" : "or near ", build->name.text, build->step.text);
    }
    const struct wl_verdict overall =
        between(series->builds, &series->builds[series->count - 1], index_of(series, series->late));
    if (!any && wl_verdict_is_shown(&overall))
        wl_doc_put(doc, WL_DOC_PARAGRAPH,
                   "No one build stands out, but the last is %s than the first (%s).",
                   wl_verdict_name(&overall), wl_change_phrase(&overall, overall.difference).text);
    else if (!any)
        wl_doc_text(doc, WL_DOC_PARAGRAPH,
                    judged ? "No one build stands out."
                           : "There are too few samples to tell where things changed.");
}

enum wl_status wl_put_trend(struct wl_doc *doc, const struct wl_comparison *comparison,
                            struct wl_error *err)
{
    struct series *series = malloc(sizeof *series);
    bool *taken = calloc(comparison->pair_count + 1, sizeof *taken);
    const bool has_memory = series != NULL && taken != NULL;
    for (size_t i = 0; has_memory && i < comparison->pair_count; i++) {
        if (taken[i])
            continue;
        gather(series, comparison, i, taken);
        put_series(doc, comparison, series);
    }
    free(series);
    free(taken);
    return has_memory ? WL_OK : wl_fail(err, WL_ERR_FILE, "out of memory for the trend");
}
