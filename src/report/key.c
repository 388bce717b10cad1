/* One key as plain text. In place of colours, a line under each row gives its cells' classes. */
#include <inttypes.h>
#include <string.h>

#include "wirelag/diagnosis/inspect.h"
#include "words.h"

enum { COLUMNS = 80 };

struct page {
    FILE *out;
    enum wl_key_part part;
    size_t column;
    size_t marked; /* the columns up to the last cell that has a class */
    char marks[WL_PHRASE_SIZE];
};

static void put_run(void *context, enum wl_use use, const char *text)
{
    struct page *page = context;
    if (*text == '\n') {
        fprintf(page->out, page->marked > 0 ? "\n %.*s\n" : "%.*s\n", (int)page->marked,
                page->marks);
        page->column = page->marked = 0;
        return;
    }
    const struct wl_phrase safe = wl_for_terminal(text);
    const bool screen = page->part == WL_KEY_SCREEN;
    fprintf(page->out, "%s%s", screen && page->column == 0 && *text != '\0' ? "|" : "", safe.text);
    for (int left = screen ? wl_columns(safe.text, strlen(safe.text), false) : 0;
         left > 0 && page->column < sizeof page->marks; left--) {
        page->marks[page->column++] = (char)(use == WL_USE_NONE ? ' ' : WL_USE_LETTERS[use]);
        page->marked = use == WL_USE_NONE ? page->marked : page->column;
    }
}

enum wl_status wl_report_key(FILE *out, const struct wl_model *model, uint64_t seq,
                             struct wl_error *err)
{
    const size_t index = wl_model_find_sample(model, seq);
    if (index == SIZE_MAX)
        return wl_fail(err, WL_ERR_USAGE, "no key has the number %" PRIu64, seq);
    struct page page = {.out = out};
    for (; page.part <= WL_KEY_SCREEN; page.part++) {
        if (page.part == WL_KEY_BAR || page.part == WL_KEY_STEPS)
            fputc('\n', out);
        if (page.part == WL_KEY_SCREEN && *wl_model_response(model, index) != '\0')
            fputs("\nThe screen afterwards (n=new h=shifted s=same):\n", out);
        wl_describe_key(model, index, page.part, (struct wl_key_pen){put_run, &page, COLUMNS});
    }
    if (strstr(wl_model_response(model, index), WL_REFERENCE_ITEM) != NULL)
        fputc('\n', out);
    page.part = WL_KEY_REFERENCE;
    wl_describe_key(model, index, page.part, (struct wl_key_pen){put_run, &page, COLUMNS});
    wl_put_caveats(&(struct wl_doc){out, .last = WL_DOC_RAW}, model);
    return wl_finish_output(out, err);
}
