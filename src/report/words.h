/* Wording and writing that the kinds of report share. */
#ifndef WIRELAG_REPORT_WORDS_H
#define WIRELAG_REPORT_WORDS_H

#include "wirelag/report.h"
#include "wirelag/verdict.h"

#define WL_PHRASE_SIZE 640

/* A struct, so that a call can stand among printf's arguments. */
struct wl_phrase {
    char text[WL_PHRASE_SIZE];
};

struct wl_phrase wl_phrase(const char *format, ...) WL_PRINTF(1, 2);

bool wl_terminal_is_utf8(void);

/* Foreign text made safe for a terminal, where it is ASCII unless the locale is UTF-8, and for
 * Markdown, where it is UTF-8. */
struct wl_phrase wl_for_terminal(const char *text);
void wl_put_markdown(FILE *out, const char *text);

size_t wl_columns_of(const char *text);                          /* of wl_for_terminal's text */
void wl_put_padded(FILE *out, const char *text, size_t columns); /* likewise */

/* Breaks between words, so that lines fit 80 columns. Later lines get `indent` spaces. */
void wl_put_wrapped(FILE *out, const char *lead, size_t indent, const char *text);

void wl_put_note(FILE *out, const char *sentence); /* wrapped, after a blank line */

const char *wl_plural(uint64_t count); /* "s" or "" */

struct wl_phrase wl_group_title(const struct wl_group *group); /* "fps=30, typing" */
struct wl_phrase wl_time_phrase(double ns);                    /* "17.4 ms" */
struct wl_phrase wl_percent_phrase(double percent);            /* never "0%" unless it is 0 */
struct wl_phrase wl_traffic_phrase(const struct wl_summary *summary); /* "100 keys, 0 lost, ..." */
struct wl_phrase wl_split_phrase(const struct wl_split *split);       /* the parts and their sum */

/* Pieces of a verdict: a side's value, a signed difference, the interval, the conclusion. */
struct wl_phrase wl_value_phrase(const struct wl_verdict *verdict, double value);
struct wl_phrase wl_change_phrase(const struct wl_verdict *verdict, double change);
struct wl_phrase wl_interval_phrase(const struct wl_verdict *verdict);
struct wl_phrase wl_call_phrase(const struct wl_verdict *verdict);

/* Flushes, and fails with WL_ERR_FILE if any write to `out` did, unless its reader had just seen
 * enough, as head does. */
enum wl_status wl_finish_output(FILE *out, struct wl_error *err);

#endif
