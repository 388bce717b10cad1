#include "wirelag/diagnosis/inspect.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "wirelag/base/keys.h"
#include "wirelag/diagnosis/sentences.h"

enum { STEP_SHOWN_BYTES = 128, BAR_MAX = 256 };

/* Each is a sequence, a space and its meaning, in which # stands for the next parameter. One whose
 * parameters are not among these is looked up without them. */
static const char meanings[] =
    "|\r cursor to column 1|\n line feed|\b cursor left|\t tab|\a bell|\0337 save the cursor"
    "|\0338 restore the cursor|\033M reverse line feed|\033(B ASCII character set"
    "|\033[H cursor to row #, column #|\033[f cursor to row #, column #|\033[A cursor up #"
    "|\033[B cursor down #|\033[C cursor right #|\033[D cursor left #|\033[G cursor to column #"
    "|\033[d cursor to row #|\033[K erase the rest of the row|\033[1K erase the row so far"
    "|\033[2K erase the row|\033[J erase part of the screen|\033[2J erase the screen"
    "|\033[X erase # cell(s)|\033[@ insert # cell(s)|\033[P delete # cell(s)|\033[L insert # row(s)"
    "|\033[M delete # row(s)|\033[S scroll up #|\033[T scroll down #|\033[b repeat # time(s)"
    "|\033[r set the scroll region|\033[m set the style|\033[?25l hide the cursor"
    "|\033[?25h show the cursor|\033[?2026h hold the picture|\033[?2026l show the held picture";

/* "cursor up 3  <Esc>[3A", or text in quotes. */
static struct wl_phrase step_phrase(const struct wl_item *step)
{
    const int len = step->len < STEP_SHOWN_BYTES ? (int)step->len : STEP_SHOWN_BYTES;
    char text[2 * STEP_SHOWN_BYTES];
    if (len == 0 || (uint8_t)step->text[0] >= ' ')
        return wl_phrase("\"%s\"%s", wl_text_printable(text, sizeof text, step->text, (size_t)len),
                         (size_t)len < step->len ? "..." : "");
    const char *number = step->text + (len > 2 && step->text[1] == '[' ? 2 : len);
    const char *at = strstr(meanings, wl_phrase("|%.*s ", len, step->text).text);
    if (at == NULL && number + strspn(number, "0123456789;:") == step->text + len - 1)
        at = strstr(meanings, wl_phrase("|\033[%c ", step->text[len - 1]).text);
    struct wl_phrase words = {""};
    for (at = at != NULL ? strchr(at, ' ') + 1 : ""; *at != '\0' && *at != '|'; at++) {
        if (*at != '#') {
            wl_phrase_add(&words, "%c", *at);
            continue;
        }
        char *end = NULL;
        const long value = strtol(number, &end, 10);
        number = end + (*end == ';');
        wl_phrase_add(&words, "%ld", value > 0 ? value : 1);
    }
    wl_keys_format((const uint8_t *)step->text, (size_t)len, text, sizeof text);
    return wl_phrase("%s%s%s", words.text, words.text[0] != '\0' ? "  " : "", text);
}

static size_t bytes_in_read(const char *rest, int64_t after_ns)
{
    size_t bytes = 0;
    for (struct wl_item step;
         wl_next_item(&rest, &step) && step.is_step && step.after_ns == after_ns;)
        bytes += step.len;
    return bytes;
}

void wl_each_interval(const struct wl_model *model, size_t index,
                      void (*take)(void *context, const struct wl_interval *interval),
                      void *context)
{
    const struct wl_sample key = wl_model_sample(model, index).sample;
    const double byte_ns = wl_sample_beat_the_line(&key) ? 0 : wl_sample_wire_ns(&key, 1);
    const double origin_ns = key.from_due ? -(double)wl_max_ns(key.lag_ns, 0) : 0;
    const double settled_ns = origin_ns + (double)wl_max_ns(key.settle_ns, 0);
    struct wl_interval at = {WL_INTERVAL_KEY, origin_ns, settled_ns, wl_workload_name(key.workload),
                             .use = WL_USE_NONE};
    take(context, &at);

    const struct wl_stages stages = wl_model_stages(model, index);
    at.to_ns = key.sent_bytes * byte_ns;
    for (size_t i = 0; i < stages.count; i++) {
        at = (struct wl_interval){WL_INTERVAL_STAGE, at.to_ns,
                                  at.to_ns + (double)(stages.items[i].us * WL_US),
                                  wl_stage_name(stages.items[i].id), .use = WL_USE_NONE};
        take(context, &at);
    }

    if (key.rtt_ns == WL_NO_TIME || key.settle_ns == WL_NO_TIME || key.bytes == 0)
        return;
    at = (struct wl_interval){WL_INTERVAL_RESPONSE,
                              origin_ns + fmax((double)key.rtt_ns - byte_ns, 0), settled_ns,
                              "response", .use = WL_USE_NONE};
    take(context, &at);

    /* Only the time of a step's read is known. The steps of one read crossed the wire in turn. */
    at.to_ns = at.from_ns;
    struct wl_item step;
    size_t unread = 0;
    for (const char *rest = wl_model_response(model, index);
         wl_next_item(&rest, &step) && step.is_step;) {
        const struct wl_phrase words = step_phrase(&step);
        unread = unread > 0 ? unread : step.len + bytes_in_read(rest, step.after_ns);
        const double from_ns = fmax((double)step.after_ns - (double)unread * byte_ns, at.to_ns);
        unread -= step.len;
        const double to_ns = fmax((double)step.after_ns - (double)unread * byte_ns, from_ns);
        at = (struct wl_interval){WL_INTERVAL_STEP, from_ns,  to_ns,
                                  words.text,       step.use, step.after_ns};
        take(context, &at);
    }
}

static void put_line(struct wl_key_pen pen, const char *text)
{
    pen.put(pen.context, WL_USE_NONE, text);
    pen.put(pen.context, WL_USE_NONE, "\n");
}

static void put_sentence(struct wl_key_pen pen, const char *text)
{
    for (const char *end = text; *text != '\0'; text = end + (*end == ' ')) {
        end = wl_line_end(text, pen.width, false);
        put_line(pen, wl_phrase("%.*s", (int)(end - text), text).text);
    }
}

static void put_figures(const struct wl_model *model, size_t index, struct wl_key_pen pen)
{
    const struct wl_record record = wl_model_sample(model, index);
    const struct wl_sample *key = &record.sample;
    const int64_t times_ns[] = {key->rtt_ns, key->visible_ns, key->settle_ns};
    const char *label = wl_model_segment_label(model, record.segment);
    struct wl_phrase line =
        wl_phrase("#%" PRIu64 " (%.256s%s%s): %s", key->seq, label, *label != '\0' ? ", " : "",
                  wl_workload_name(key->workload), wl_outcome_name(key->outcome));
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++)
        if (times_ns[figure] != WL_NO_TIME)
            wl_phrase_add(&line, ", %s %s", wl_figure_name(figure),
                          wl_time_phrase((double)times_ns[figure]).text);
    if (record.reason != WL_REASON_NONE)
        wl_phrase_add(&line, " (%s)", wl_reason_name(record.reason));
    wl_phrase_add(&line, ", %s", wl_count_words(key->bytes, "byte").text);
    put_sentence(pen, wl_text_printable(line.text, sizeof line.text, line.text, strlen(line.text)));
}

/* Each column shows the last interval that covers its middle. */
struct bar {
    int width;
    double origin_ns;
    double length_ns;
    int stage_count;
    char letters[BAR_MAX + 1];
    struct wl_phrase stages; /* their part of the legend */
};

static void paint(void *context, const struct wl_interval *interval)
{
    struct bar *bar = context;
    char letter = (char)(interval->kind == WL_INTERVAL_STEP ? WL_USE_LETTERS[interval->use] : '-');
    if (interval->kind == WL_INTERVAL_KEY) {
        letter = '.';
        bar->origin_ns = interval->from_ns;
        bar->length_ns = interval->to_ns - interval->from_ns;
    } else if (interval->kind == WL_INTERVAL_STAGE) {
        letter = (char)('0' + ++bar->stage_count % 10);
        wl_phrase_add(&bar->stages, "%c=%s ", letter, interval->name);
    }
    for (int x = 0; x < bar->width; x++) {
        const double middle_ns = bar->origin_ns + (x + 0.5) * bar->length_ns / bar->width;
        if (middle_ns >= interval->from_ns && middle_ns < interval->to_ns)
            bar->letters[x] = letter;
    }
}

static void put_bar(const struct wl_model *model, size_t index, struct wl_key_pen pen)
{
    struct bar bar = {.width = pen.width < BAR_MAX ? pen.width : BAR_MAX};
    wl_each_interval(model, index, paint, &bar);
    if (bar.length_ns <= 0)
        return;
    for (const char *at = bar.letters; *at != '\0'; at++) {
        const char *letter = strchr(WL_USE_LETTERS, *at);
        pen.put(pen.context, letter != NULL ? (enum wl_use)(letter - WL_USE_LETTERS) : WL_USE_NONE,
                (char[]){*at, '\0'});
    }
    put_line(pen, "");
    const struct wl_phrase end = wl_phrase("settled, %s", wl_time_phrase(bar.length_ns).text);
    put_sentence(
        pen, wl_phrase("%s%*s", bar.origin_ns < 0 ? "due " : "sent", bar.width - 4, end.text).text);
    struct wl_phrase legend = bar.stages;
    for (enum wl_use use = 0; use <= WL_USE_NONE; use++)
        if (strchr(bar.letters, WL_USE_LETTERS[use]) != NULL)
            wl_phrase_add(&legend, "%c=%s ", WL_USE_LETTERS[use], wl_use_name(use));
    put_sentence(pen, wl_phrase("%s%s.=waiting", legend.text,
                                strchr(bar.letters, '-') != NULL ? "-=responding " : "")
                          .text);
}

static void put_step(void *context, const struct wl_interval *step)
{
    const struct wl_key_pen *pen = context;
    if (step->kind != WL_INTERVAL_STEP)
        return;
    pen->put(pen->context, WL_USE_NONE,
             wl_phrase("%8s  ", wl_time_phrase((double)step->read_ns).text).text);
    pen->put(pen->context, step->use, wl_phrase("%-8s", wl_use_name(step->use)).text);
    pen->put(pen->context, WL_USE_NONE, "  ");
    put_line(*pen, step->name);
}

static void put_screen(const char *response, struct wl_key_pen pen)
{
    struct wl_item cells;
    while (wl_next_item(&response, &cells)) {
        for (const char *at = cells.text; !cells.is_step && at < response;) {
            const size_t len = strcspn(at, (char[]){'\n', WL_ITEM_SEPARATOR, '\0'});
            char text[4 * BAR_MAX + 1];
            pen.put(pen.context, cells.use, wl_text_printable(text, sizeof text, at, len));
            at += len;
            for (; *at == '\n'; at++)
                put_line(pen, "");
        }
    }
}

/* One control or sequence, or a run of text. */
static size_t step_len(const char *bytes)
{
    if (*bytes == '\033')
        return wl_escape_len(bytes, strlen(bytes));
    size_t len = 0;
    while ((uint8_t)bytes[len] >= ' ')
        len++;
    return len > 0 ? len : 1;
}

static void put_reference(const char *response, struct wl_key_pen pen)
{
    const char *item = strstr(response, WL_REFERENCE_ITEM);
    if (item == NULL)
        return;
    const char *bytes = item + strlen(WL_REFERENCE_ITEM);
    put_sentence(pen,
                 wl_phrase("Curses draws the same change in %s%c",
                           wl_count_words(strlen(bytes), "byte").text, *bytes != '\0' ? ':' : '.')
                     .text);
    for (struct wl_item step = {.text = bytes}; *step.text != '\0'; step.text += step.len) {
        step.len = step_len(step.text);
        put_line(pen, wl_phrase("  %s", step_phrase(&step).text).text);
    }
}

void wl_describe_key(const struct wl_model *model, size_t index, enum wl_key_part part,
                     struct wl_key_pen pen)
{
    const char *response = wl_model_response(model, index);
    pen.width = pen.width > 2 ? pen.width : 2;
    if (part == WL_KEY_FIGURES) {
        put_figures(model, index, pen);
    } else if (part == WL_KEY_CAUSES) {
        const struct wl_causes causes = wl_key_causes(model, index);
        for (enum wl_cause cause = 0; cause < WL_CAUSE_COUNT; cause++)
            put_sentence(pen, wl_cause_phrase(&causes, cause).text);
    } else if (part == WL_KEY_BAR) {
        put_bar(model, index, pen);
    } else if (part == WL_KEY_SCREEN) {
        put_screen(response, pen);
    } else if (part == WL_KEY_REFERENCE) {
        put_reference(response, pen);
    } else if (*response != '\0') {
        wl_each_interval(model, index, put_step, &pen);
    } else {
        put_sentence(pen,
                     "Its bytes were not kept; those of a typical key and the slowest ten are.");
    }
}
