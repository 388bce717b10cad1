/* Any bytes as a session: they are read or refused in a printable line, the model takes whatever
 * is read, and writing that out again reads back the same. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "session/columns.h"
#include "wirelag/model/model.h"
#include "wirelag/stats/summary.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len);

struct copy {
    struct wl_model *model; /* or NULL */
    FILE *out;
    uint64_t rows;
    char *text;
    size_t len;
    char row[WL_SESSION_ROW_MAX];
};

static void insist(bool condition)
{
    if (!condition)
        abort();
}

static void check_printable(void *context, const char *sentence)
{
    (void)context;
    insist(sentence[0] != '\0');
    for (; *sentence != '\0'; sentence++)
        insist((uint8_t)*sentence >= ' ');
}

static void take(void *context, const struct wl_event *event)
{
    struct copy *copy = context;
    insist(event->value[event->value_len] == '\0' && strlen(event->segment) < WL_LABEL_SIZE);
    if (copy->model != NULL)
        wl_model_add(copy->model, event);
    /* A second format row would start another session, with row numbers of its own. */
    if (event->kind != WL_EVENT_META)
        fwrite(copy->row, 1, wl_session_format_row(copy->row, event, ++copy->rows), copy->out);
}

static enum wl_status read_into(struct copy *copy, const void *bytes, size_t len)
{
    const struct wl_session_reader reader = {.sink = {take, copy}, .warn = check_printable};
    struct wl_error err = {""};
    copy->rows = 0;
    copy->out = open_memstream(&copy->text, &copy->len);
    insist(copy->out != NULL);
    fwrite(copy->row, 1, wl_session_format_header(copy->row), copy->out);
    const enum wl_status status = wl_session_read_memory("input", bytes, len, &reader, &err);
    fclose(copy->out);
    if (status != WL_OK)
        check_printable(NULL, err.text);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len)
{
    static struct copy first;
    static struct copy second;
    struct wl_error err;
    first.model = wl_model_new();
    insist(first.model != NULL);
    if (read_into(&first, bytes, len) == WL_OK) {
        insist(wl_model_refine(first.model, &err) == WL_OK);
        insist(read_into(&second, first.text, first.len) == WL_OK);
        insist(first.len == second.len && memcmp(first.text, second.text, first.len) == 0);
        free(second.text);
    }
    free(first.text);
    wl_model_free(first.model);
    return 0;
}
