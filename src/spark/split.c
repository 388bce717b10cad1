/* Cuts a UART's bytes into lines. What it delivers depends on the bytes, not on their grouping. */
#include "lines.h"

static bool is_blank(const struct wl_spark_splitter *splitter)
{
    for (size_t i = 0; i < splitter->len; i++)
        if (splitter->line[i] != ' ' && splitter->line[i] != '\t')
            return false;
    return true;
}

void wl_spark_split_flush(struct wl_spark_splitter *splitter, wl_spark_line_fn *deliver,
                          void *context)
{
    splitter->line[splitter->len] = '\0';
    if (!is_blank(splitter))
        deliver(context, splitter->line, splitter->len);
    splitter->len = 0;
}

void wl_spark_split(struct wl_spark_splitter *splitter, const uint8_t *bytes, size_t len,
                    wl_spark_line_fn *deliver, void *context)
{
    for (size_t i = 0; i < len; i++) {
        const char c = (char)bytes[i];
        const bool ends = c == '\r' || c == '\n';
        if (!ends)
            splitter->line[splitter->len++] = c;
        /* The lines that have no break of their own end in "us" or "bytes". */
        if (ends || splitter->len == WL_SPARK_LINE_MAX ||
            (c == 's' && wl_spark_is_whole(splitter->line, splitter->len)))
            wl_spark_split_flush(splitter, deliver, context);
    }
}
