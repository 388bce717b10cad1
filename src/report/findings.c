#include "wirelag/findings.h"

#include <stdlib.h>

#include "doc.h"

void wl_findings_add(struct wl_findings *findings, enum wl_result result, struct wl_phrase name,
                     const char *format, ...)
{
    struct wl_finding *items = reallocarray(findings->items, findings->count + 1, sizeof *items);
    findings->out_of_memory |= items == NULL;
    if (items == NULL)
        return;
    findings->items = items;
    findings->counts[result]++;
    items[findings->count] = (struct wl_finding){.result = result, .name = name};
    va_list args;
    va_start(args, format);
    wl_error_set(&items[findings->count++].reason, "%s", wl_vphrase(format, args).text);
    va_end(args);
}

/* GitLab shows an element's content as the reason, and Jenkins its message. */
enum wl_status wl_findings_junit(FILE *out, const struct wl_findings *findings, const char *suite,
                                 struct wl_error *err)
{
    static const char *const elements[] = {"system-out", "skipped", "failure", "error"};
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"wirelag "
            "%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
            suite, findings->count, findings->counts[WL_RESULT_FAILED],
            findings->counts[WL_RESULT_ERROR], findings->counts[WL_RESULT_SKIPPED]);
    for (size_t i = 0; i < findings->count; i++) {
        const struct wl_finding *finding = &findings->items[i];
        fprintf(out, "<testcase classname=\"wirelag.%s\" name=\"", suite);
        wl_put_xml(out, finding->name.text);
        fputs("\">", out);
        if (finding->reason.text[0] != '\0') {
            fprintf(out, "<%s", elements[finding->result]);
            if (finding->result != WL_RESULT_PASSED) {
                fputs(" message=\"", out);
                wl_put_xml(out, finding->reason.text);
                fputc('"', out);
            }
            fputc('>', out);
            wl_put_xml(out, finding->reason.text);
            fprintf(out, "</%s>", elements[finding->result]);
        }
        fputs("</testcase>\n", out);
    }
    fputs("</testsuite>\n</testsuites>\n", out);
    return wl_finish_output(out, err);
}
