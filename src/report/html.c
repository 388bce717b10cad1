/* The web page: the other reports in one, with the pictures set in. */

#include <stdlib.h>
#include <string.h>

#include "words.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n"
    "<title>Keystroke latency</title>\n<style>\n"
    ":root { color-scheme: light dark; --line: #8884; --bad: #b3261e }\n"
    "body { font: 15px/1.5 system-ui, sans-serif; max-width: 860px; margin: 2em auto; padding: 0 "
    "1em; overflow-wrap: anywhere }\n"
    "h2 { margin-top: 1.8em; border-bottom: 1px solid var(--line) }\n"
    "figure, pre { margin: 1em 0; overflow-x: auto }\n"
    "svg { display: block; width: 100%; min-width: 800px; height: auto }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal "
    "}\n"
    "th, td { padding: .2em .7em; border-bottom: 1px solid var(--line); text-align: left }\n"
    "table:has(.number) { white-space: nowrap }\n"
    ".number { text-align: right }\n"
    ".marked { background: #e69f0030 }\n"
    ".bad { color: var(--bad); font-weight: bold }\n"
    "summary { cursor: pointer; margin: .5em 0 }\n"
    "@media (max-width: 44em) {\n"
    "  .verdicts, .verdicts tbody { display: block; font-size: 13px }\n"
    "  .verdicts tr { display: grid; grid-template-columns: 3fr 4fr 3fr; white-space: normal }\n"
    "  .verdicts tr > * { padding: .1em; border: 0; text-align: left; overflow-wrap: anywhere }\n"
    "  .verdicts tr { border-bottom: 1px solid var(--line) }\n"
    "}\n"
    "@media (prefers-color-scheme: dark) {\n"
    "  :root { --bad: #ff8a80 }\n"
    "  svg { filter: invert(.93) hue-rotate(180deg) }\n"
    "}\n</style>\n<h1>Keystroke latency</h1>\n";

static void put_checks(struct wl_doc *doc, const struct wl_results *results)
{
    const size_t failed = results->counts[WL_RESULT_FAILED];
    size_t notes = 0;
    if (results->count == 0)
        return;
    fprintf(wl_doc_raw(doc), "<h2>Checks</h2>\n<p%s>%zu passed, %zu failed.</p>\n",
            failed > 0 ? " class=\"bad\"" : "", results->counts[WL_RESULT_PASSED], failed);
    for (size_t i = 0; i < results->count; i++) {
        if (results->items[i].kind == WL_RESULT_FAILED)
            wl_doc_text(doc, WL_DOC_ITEM, results->items[i].reason.text);
        else
            notes += results->items[i].reason.text[0] != '\0';
    }
    if (notes == 0)
        return;
    fprintf(wl_doc_raw(doc), "<details%s><summary>%zu note%s</summary>\n",
            failed == 0 ? " open" : "", notes, wl_plural(notes));
    for (size_t i = 0; i < results->count; i++)
        if (results->items[i].kind != WL_RESULT_FAILED)
            wl_doc_text(doc, WL_DOC_ITEM, results->items[i].reason.text);
    fputs("</details>\n", wl_doc_raw(doc));
}

static void put_origin(struct wl_doc *doc, const struct wl_model *model)
{
    static const char *const names[] = {"target", WL_META_COMMIT, "started"};
    struct wl_phrase text = {""};
    for (size_t i = 0; i < WL_COUNT(names); i++)
        if (wl_model_meta(model, names[i]) != NULL)
            wl_list_add(&text, ", ",
                        wl_phrase("%s %.300s", names[i], wl_model_meta(model, names[i])).text);
    wl_doc_text(doc, WL_DOC_PARAGRAPH, text.text);
    wl_put_caveats(doc, model);
}

/* The table for a terminal, as it is. False when out of memory. */
static bool put_spark(FILE *out, const struct wl_spark *spark)
{
    const struct wl_spark_entry entry = {wl_spark_latest(spark), "this session",
                                         wl_spark_run_count(spark)};
    char *text = NULL;
    size_t len = 0;
    FILE *table = open_memstream(&text, &len);
    if (table == NULL)
        return false;
    wl_spark_write_table(table,
                         &(struct wl_spark_report){&entry, 1, .budget = WL_SPARK_BUDGET_DEFAULT});
    const bool failed = ferror(table) != 0;
    const bool whole = fclose(table) == 0 && !failed;
    fputs("<h2>The latest SPARK profiler run</h2>\n<pre>", out);
    for (char *rest = text; whole && rest != NULL;) {
        wl_put_xml(out, strsep(&rest, "\n"));
        fputs(rest != NULL ? "\n" : "</pre>\n", out);
    }
    free(text);
    return whole;
}

/* Unlike the evidence page, it has the results before the settings. */
static enum wl_status put_session(struct wl_doc *doc, const struct wl_model *model,
                                  bool has_more_histograms, struct wl_error *err)
{
    wl_put_kinds(doc, model);
    wl_put_phrases(doc, model);
    if (has_more_histograms) {
        fputs("<h2>Histograms</h2>\n<figure>", wl_doc_raw(doc));
        wl_svg_histograms(doc->out, model);
        fputs("</figure>\n", doc->out);
    }
    if (wl_model_counts(model)->sent > 0) {
        fputs("<h2>Timeline</h2>\n<figure>", wl_doc_raw(doc));
        wl_svg_timeline(doc->out, model);
        fputs("</figure>\n", doc->out);
    }
    wl_put_evidence(doc, model);
    wl_put_environment(doc, model);
    if (wl_spark_latest(wl_model_spark(model)) != NULL &&
        !put_spark(wl_doc_raw(doc), wl_model_spark(model)))
        return wl_fail(err, WL_ERR_FILE, "out of memory for the page");
    return WL_OK;
}

static bool has_lesser_groups(const struct wl_model *model)
{
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));)
        if (group != wl_leading_group(model, wl_group_segment(group)))
            return wl_model_counts(model)->sent > 0;
    return false;
}

enum wl_status wl_report_html(FILE *out, const struct wl_model *model,
                              const struct wl_results *results, struct wl_error *err)
{
    struct wl_doc doc = {out, .form = WL_FORM_HTML};
    const struct wl_source source = {"", model};
    struct wl_comparison comparison;
    fputs(head, out);
    put_origin(&doc, model);
    enum wl_status status = wl_comparison_make(&source, 1, NULL, false, &comparison, err);
    wl_put_page_conclusion(&doc, model);
    if (wl_model_counts(model)->sent > 0) {
        fputs("<figure>", wl_doc_raw(&doc));
        wl_svg_leaders(out, model);
        fputs("</figure>\n", out);
    }
    put_checks(&doc, results);
    if (status == WL_OK && comparison.pair_count > 0) {
        wl_doc_text(&doc, WL_DOC_SECTION, "Verdicts");
        status = wl_put_comparison(&doc, &comparison, err);
    }
    wl_comparison_free(&comparison);
    if (status != WL_OK || put_session(&doc, model, has_lesser_groups(model), err) != WL_OK)
        return WL_ERR_FILE;
    fputs("</html>\n", wl_doc_raw(&doc));
    return wl_finish_output(out, err);
}

enum wl_status wl_comparison_html(FILE *out, const struct wl_comparison *comparison,
                                  const struct wl_results *results, struct wl_error *err)
{
    struct wl_doc doc = {out, .form = WL_FORM_HTML};
    fputs(head, out);
    for (size_t i = 0; i < comparison->source_count; i++)
        if (wl_is_cut_off(comparison->sources[i].model))
            wl_doc_put(&doc, WL_DOC_CAVEAT,
                       "%.400s is incomplete: its run was cut off, or is still going on.",
                       comparison->sources[i].path);
    const size_t last = comparison->source_count - 1;
    if (last > 0) {
        wl_put_outlooks(&doc, comparison, comparison->sources[last].path);
        fputs("<figure>", wl_doc_raw(&doc));
        wl_svg_pairs(out, comparison, comparison->sources[last].path);
        fputs("</figure>\n", out);
    }
    put_checks(&doc, results);
    if (comparison->pair_count + comparison->warning_count > 0 || comparison->simulated)
        wl_doc_text(&doc, WL_DOC_SECTION, "Verdicts");
    enum wl_status status = wl_put_comparison(&doc, comparison, err);
    const size_t shown[] = {last, comparison->against_previous && last > 0 ? last - 1 : 0};
    for (size_t i = 0; status == WL_OK && i < (last > 0 ? 2 : 1); i++) {
        const struct wl_source *source = &comparison->sources[shown[i]];
        fputs("<details><summary>All about ", wl_doc_raw(&doc));
        wl_put_xml(out, source->path);
        fputs(", and how it was measured</summary>\n", out);
        put_origin(&doc, source->model);
        wl_put_page_conclusion(&doc, source->model);
        status = put_session(&doc, source->model, wl_model_counts(source->model)->sent > 0, err);
        fputs("</details>\n", wl_doc_raw(&doc));
    }
    fputs("</html>\n", wl_doc_raw(&doc));
    return status == WL_OK ? wl_finish_output(out, err) : status;
}
