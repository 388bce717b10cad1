/* The page is the Markdown that the other reports write, turned into HTML, with the pictures set
 * in. So whatever they come to say is said here too. */
#include "wirelag/html.h"

#include <stdlib.h>
#include <string.h>

#include "markup.h"
#include "svg.h"
#include "wirelag/spark_report.h"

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
    "svg { display: block; width: 100%; height: auto }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal "
    "}\n"
    "th, td { padding: .2em .7em; border-bottom: 1px solid var(--line); text-align: left }\n"
    "table:has(.number) { white-space: nowrap }\n"
    ".number { text-align: right }\n"
    ".marked { background: #e69f0030 }\n"
    ".bad { color: var(--bad); font-weight: bold }\n"
    "summary { cursor: pointer; margin: .5em 0 }\n"
    "@media (prefers-color-scheme: dark) {\n"
    "  :root { --bad: #ff8a80 }\n"
    "  svg { filter: invert(.93) hue-rotate(180deg) }\n"
    "}\n</style>\n<h1>Keystroke latency</h1>\n";

/* Markdown on its way to the page. */
struct draft {
    FILE *file; /* writes to `text` */
    char *text;
    size_t len;
    size_t shown; /* bytes that are on the page */
};

/* Goes up to the end of the line or an unescaped `end`, and returns that place. Foreign text has a
 * backslash before every mark, so the only one with a meaning here is our own backtick. */
static const char *put_inline(FILE *out, const char *at, char end)
{
    for (bool code = false; *at != '\0' && *at != '\n' && *at != end;) {
        if (*at == '`') {
            fputs(code ? "</code>" : "<code>", out);
            code = !code;
            at++;
        } else {
            at += at[0] == '\\' && at[1] != '\0';
            wl_put_xml_character(out, wl_next_character(&at));
        }
    }
    return at;
}

static const char *next_line(const char *at)
{
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

static bool starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The second line of a table is its rule, where a colon ends each column of numbers. */
static const char *put_table(FILE *out, const char *line)
{
    const char *const rule = next_line(line);
    fputs("<figure><table>\n", out);
    for (; *line == '|'; line = next_line(line)) {
        const char *tag = line < rule ? "th" : "td";
        const char *column = rule;
        if (line == rule)
            continue;
        fputs(starts(line, "| " WL_MARKED_ROW) ? "<tr class=\"marked\">" : "<tr>", out);
        for (const char *at = line; starts(at, "| ");) {
            column += *column == '|' ? 1 + strcspn(column + 1, "|\n") : 0;
            fprintf(out, "<%s%s>", tag, column[-1] == ':' ? " class=\"number\"" : "");
            at = put_inline(out, at + 2, '|');
            fprintf(out, "</%s>", tag);
        }
        fputs("</tr>\n", out);
    }
    fputs("</table></figure>\n", out);
    return line;
}

static void put_verbatim(FILE *out, const char *at, const char *end)
{
    fputs("<pre>", out);
    while (at < end) {
        const uint32_t code = wl_next_character(&at);
        if (code == '\n')
            fputc('\n', out);
        else
            wl_put_xml_character(out, code);
    }
    fputs("</pre>\n", out);
}

/* Our Markdown has a paragraph, an item or a heading on each line. The page has its own title. */
static void put_markdown(FILE *out, const char *line, const char *end)
{
    for (bool in_list = false; line < end;) {
        const size_t level = strspn(line, "#");
        const char *next = next_line(line);
        if (*line == '|') {
            next = put_table(out, line);
        } else if (starts(line, "    ")) {
            put_verbatim(out, line + 4, next);
        } else if (starts(line, "- ")) {
            fputs(in_list ? "<li>" : "<ul>\n<li>", out);
            put_inline(out, line + 2, '\n');
            in_list = next < end && starts(next, "- ");
            fputs(in_list ? "</li>\n" : "</li>\n</ul>\n", out);
        } else if (*line != '\n' && level != 1) {
            const struct wl_phrase tag = level > 0 ? wl_phrase("h%zu", level) : wl_phrase("p");
            fprintf(out, "<%s>", tag.text);
            put_inline(out, line + level, '\n');
            fprintf(out, "</%s>\n", tag.text);
        }
        line = next;
    }
}

/* Puts what has been drafted since the last call on the page, under a heading if one is given. */
static void show(FILE *out, struct draft *draft, const char *heading,
                 void (*put)(FILE *out, const char *text, const char *end))
{
    if (fflush(draft->file) != 0 || draft->len == draft->shown)
        return;
    if (heading != NULL)
        fprintf(out, "<h2>%s</h2>\n", heading);
    put(out, draft->text + draft->shown, draft->text + draft->len);
    draft->shown = draft->len;
}

/* The evidence page starts with its caveats and the settings. Here the results come before those.
 */
static void put_evidence(FILE *out, const char *text, const char *end)
{
    const char *settings = strstr(text, "\n## ");
    const char *results = settings != NULL ? strstr(settings + 1, "\n## ") : NULL;
    put_markdown(out, results != NULL ? results : text, end);
    if (results != NULL)
        put_markdown(out, settings, results);
}

static void put_caveat(FILE *out, const char *sentence)
{
    fputs("<p><strong>", out);
    wl_put_xml(out, sentence);
    fputs("</strong></p>\n", out);
}

static void put_reasons(FILE *out, const struct wl_findings *findings, bool failures)
{
    fputs("<ul>\n", out);
    for (const struct wl_finding *item = findings->items; item < findings->items + findings->count;
         item++) {
        if (item->reason.text[0] == '\0' || (item->result == WL_RESULT_FAILED) != failures)
            continue;
        fputs("<li>", out);
        wl_put_xml(out, item->reason.text);
        fputs("</li>\n", out);
    }
    fputs("</ul>\n", out);
}

static void put_findings(FILE *out, const struct wl_findings *findings)
{
    const size_t failed = findings->counts[WL_RESULT_FAILED];
    size_t reasons = 0;
    for (size_t i = 0; i < findings->count; i++)
        reasons += findings->items[i].reason.text[0] != '\0';
    if (findings->count == 0)
        return;
    fprintf(out, "<h2>Checks</h2>\n<p%s>%zu passed, %zu failed.</p>\n",
            failed > 0 ? " class=\"bad\"" : "", findings->counts[WL_RESULT_PASSED], failed);
    put_reasons(out, findings, true);
    if (reasons == failed)
        return;
    fprintf(out, "<details%s><summary>%zu note%s</summary>\n", failed == 0 ? " open" : "",
            reasons - failed, wl_plural(reasons - failed));
    put_reasons(out, findings, false);
    fputs("</details>\n", out);
}

static void put_origin(FILE *out, const struct wl_model *model)
{
    static const char *const names[] = {"target", WL_META_COMMIT, "started"};
    struct wl_phrase text = {""};
    for (size_t i = 0; i < WL_COUNT(names); i++)
        if (wl_model_meta(model, names[i]) != NULL)
            wl_text_append(text.text, sizeof text.text, "%s%s %.300s",
                           text.text[0] != '\0' ? ", " : "", names[i],
                           wl_model_meta(model, names[i]));
    fputs("<p>", out);
    wl_put_xml(out, text.text);
    fputs("</p>\n", out);
    wl_each_caveat(out, model, put_caveat);
}

/* With `verdicts`, each segment is also compared with the first. */
static enum wl_status put_session(FILE *out, struct draft *draft, const struct wl_model *model,
                                  bool verdicts, struct wl_error *err)
{
    struct wl_comparison comparison;
    enum wl_status status =
        wl_comparison_make(&(struct wl_source){"", model}, 1, NULL, false, &comparison, err);
    if (status == WL_OK && verdicts && comparison.pair_count > 0)
        status = wl_comparison_write(draft->file, &comparison, true, err);
    wl_comparison_free(&comparison);
    if (status != WL_OK)
        return status;
    show(out, draft, "Verdicts", put_markdown);
    wl_put_kinds_as(draft->file, model, true);
    show(out, draft, "Kinds of key", put_markdown);
    if (wl_model_counts(model)->sent > 0) {
        fputs("<h2>Histograms</h2>\n<figure>", out);
        wl_svg_histograms(out, model);
        fputs("</figure>\n<h2>Timeline</h2>\n<figure>", out);
        wl_svg_timeline(out, model);
        fputs("</figure>\n", out);
    }
    status = wl_report_markdown(draft->file, model, err);
    show(out, draft, NULL, put_evidence);
    const struct wl_spark *spark = wl_model_spark(model);
    const struct wl_spark_entry entry = {wl_spark_latest(spark), "this session",
                                         wl_spark_run_count(spark)};
    if (entry.run != NULL)
        wl_spark_write_table(
            draft->file, &(struct wl_spark_report){&entry, 1, .budget = WL_SPARK_BUDGET_DEFAULT});
    show(out, draft, "The latest SPARK profiler run", put_verbatim);
    return status;
}

static enum wl_status finish(FILE *out, struct draft *draft, enum wl_status status,
                             struct wl_error *err)
{
    const bool whole = ferror(draft->file) == 0;
    if ((fclose(draft->file) != 0 || !whole) && status == WL_OK)
        status = wl_fail(err, WL_ERR_FILE, "out of memory for the page");
    free(draft->text);
    fputs("</html>\n", out);
    return status == WL_OK ? wl_finish_output(out, err) : status;
}

enum wl_status wl_report_html(FILE *out, const struct wl_model *model,
                              const struct wl_findings *findings, struct wl_error *err)
{
    struct draft draft = {0};
    if ((draft.file = open_memstream(&draft.text, &draft.len)) == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory for the page");
    fputs(head, out);
    put_origin(out, model);
    put_findings(out, findings);
    return finish(out, &draft, put_session(out, &draft, model, true, err), err);
}

enum wl_status wl_comparison_html(FILE *out, const struct wl_comparison *comparison,
                                  const struct wl_findings *findings, struct wl_error *err)
{
    struct draft draft = {0};
    if ((draft.file = open_memstream(&draft.text, &draft.len)) == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory for the page");
    fputs(head, out);
    for (size_t i = 0; i < comparison->source_count; i++)
        if (wl_is_cut_off(comparison->sources[i].model))
            put_caveat(out,
                       wl_phrase("%.400s is incomplete: its run was cut off, or is still going on.",
                                 comparison->sources[i].path)
                           .text);
    put_findings(out, findings);
    enum wl_status status = wl_comparison_write(draft.file, comparison, true, err);
    show(out, &draft, "Verdicts", put_markdown);
    const size_t last = comparison->source_count - 1;
    if (last > 0) {
        fputs("<h2>The last build and its baseline</h2>\n<figure>", out);
        wl_svg_pairs(out, comparison, comparison->sources[last].path);
        fputs("</figure>\n", out);
    }
    const size_t shown[] = {last, comparison->against_previous && last > 0 ? last - 1 : 0};
    for (size_t i = 0; status == WL_OK && i < (last > 0 ? 2 : 1); i++) {
        const struct wl_source *source = &comparison->sources[shown[i]];
        fputs("<details><summary>All about ", out);
        wl_put_xml(out, source->path);
        fputs(", and how it was measured</summary>\n", out);
        put_origin(out, source->model);
        status = put_session(out, &draft, source->model, false, err);
        fputs("</details>\n", out);
    }
    return finish(out, &draft, status, err);
}
