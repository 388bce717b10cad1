#include "wirelag/report/results.h"

#include <stdlib.h>

#include "doc.h"

void wl_results_add(struct wl_results *results, enum wl_result_kind result, struct wl_phrase name,
                    const char *format, ...)
{
    struct wl_result *items = reallocarray(results->items, results->count + 1, sizeof *items);
    results->out_of_memory |= items == NULL;
    if (items == NULL)
        return;
    results->items = items;
    results->counts[result]++;
    items[results->count] = (struct wl_result){.kind = result, .name = name};
    va_list args;
    va_start(args, format);
    wl_error_set(&items[results->count++].reason, "%s", wl_vphrase(format, args).text);
    va_end(args);
}

/* GitLab shows an element's content as the reason, and Jenkins its message. Some readers insist on
 * a `time`, though judging a figure takes none. */
enum wl_status wl_results_junit(FILE *out, const struct wl_results *results, const char *suite,
                                struct wl_error *err)
{
    static const char *const elements[] = {"system-out", "skipped", "failure", "error"};
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"wirelag "
            "%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"0\">\n",
            suite, results->count, results->counts[WL_RESULT_FAILED],
            results->counts[WL_RESULT_ERROR], results->counts[WL_RESULT_SKIPPED]);
    for (size_t i = 0; i < results->count; i++) {
        const struct wl_result *result = &results->items[i];
        fprintf(out, "<testcase classname=\"wirelag.%s\" name=\"", suite);
        wl_put_xml(out, result->name.text);
        fputs("\" time=\"0\">", out);
        if (result->reason.text[0] != '\0') {
            fprintf(out, "<%s", elements[result->kind]);
            if (result->kind != WL_RESULT_PASSED) {
                fputs(" message=\"", out);
                wl_put_xml(out, result->reason.text);
                fputc('"', out);
            }
            fputc('>', out);
            wl_put_xml(out, result->reason.text);
            fprintf(out, "</%s>", elements[result->kind]);
        }
        fputs("</testcase>\n", out);
    }
    fputs("</testsuite>\n</testsuites>\n", out);
    return wl_finish_output(out, err);
}
