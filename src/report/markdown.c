/* The evidence page: what was measured, how, what came out, and what does not follow from it. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "wirelag/text.h"
#include "words.h"

static void put_paragraph(FILE *out, const char *sentence)
{
    wl_put_markdown(out, sentence);
    fputs("\n\n", out);
}

static void put_item(FILE *out, const char *sentence)
{
    fputs("- ", out);
    wl_put_markdown(out, sentence);
    fputc('\n', out);
}

static void put_environment(FILE *out, const struct wl_model *model)
{
    static const char *const shown_elsewhere[] = {"format", "command", "started_unix_ns",
                                                  WL_META_SELECTION};
    fputs("## Environment\n\n", out);
    size_t rows = 0;
    const struct wl_note *note = NULL;
    for (size_t i = 0; (note = wl_model_meta_at(model, i)) != NULL; i++) {
        bool shown = note->value[0] != '\0';
        for (size_t k = 0; k < WL_COUNT(shown_elsewhere); k++)
            shown &= strcmp(note->name, shown_elsewhere[k]) != 0;
        if (!shown)
            continue;
        fputs(rows++ == 0 ? "| Setting | Value |\n|---|---|\n| " : "| ", out);
        wl_put_markdown(out, note->name);
        fputs(" | ", out);
        wl_put_markdown(out, note->value);
        fputs(" |\n", out);
    }
    fputs(rows == 0 ? "The session records no settings.\n\n" : "\n", out);
}

static void start_row(FILE *out, const struct wl_group *group)
{
    fputs("| ", out);
    wl_put_markdown(out, wl_label_or_none(wl_group_label(group)));
    fprintf(out, " | %s |", wl_workload_name(wl_group_workload(group)));
}

static void put_counts(FILE *out, const struct wl_model *model)
{
    fputs("## Warm-up and counts\n\nWarm-up keys are in no figure.\n\n"
          "| Segment | Workload | Warm-up | Sent | Timed | Lost | Median bytes | Wire |\n"
          "|---|---|--:|--:|--:|--:|--:|--:|\n",
          out);
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));) {
        const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
        const struct wl_counts *counts = &summary->counts;
        double wire_percent = 0;
        const bool has_wire = wl_counts_wire_percent(counts, &wire_percent);
        start_row(out, group);
        fprintf(out, " %" PRIu64 " | %" PRIu64 " | %" PRIu64 " | %" PRIu64 " | %s | %s |\n",
                counts->warmup, counts->sent, summary->figures[WL_FIGURE_RTT].count,
                counts->status[WL_OUTCOME_LOST],
                summary->has_median_bytes ? wl_phrase("%.10g", summary->median_bytes).text : "-",
                has_wire ? wl_percent_phrase(wire_percent).text : "-");
    }
}

static void put_timings(FILE *out, const struct wl_model *model)
{
    fputs("\n## Timings\n\n"
          "From the write of a key to the first byte of the response (rtt), to the byte that shows "
          "the key (visible), and to the last byte (settle). Keys on a schedule count from when "
          "they were due.\n\n"
          "| Segment | Workload | Figure | Median | Its 95% interval | p95 | Max |\n"
          "|---|---|---|--:|--:|--:|--:|\n",
          out);
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));) {
        for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
            const struct wl_stats *stats = &wl_group_summary(group, WL_WHOLE)->figures[figure];
            if (stats->count == 0)
                continue;
            const struct wl_phrase interval = wl_phrase(
                "%s to %s", wl_time_phrase(fmin(stats->median.low_ns, stats->median.ns)).text,
                wl_time_phrase(fmax(stats->median.high_ns, stats->median.ns)).text);
            start_row(out, group);
            fprintf(out, " %s | %s | %s | %s | %s |\n", wl_figure_name(figure),
                    wl_time_phrase(stats->median.ns).text,
                    stats->median.bounded ? interval.text : "too few samples",
                    wl_time_phrase(stats->p95.ns).text, wl_time_phrase((double)stats->max_ns).text);
        }
    }
}

static void put_findings(FILE *out, const struct wl_model *model)
{
    fputs("\n## Notes\n\n", out);
    wl_each_incident(out, model, put_paragraph);
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));) {
        const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
        fputs("### ", out);
        put_paragraph(out, wl_group_title(group).text);
        put_item(out, wl_phrase("%s.", wl_traffic_phrase(summary).text).text);
        wl_each_finding(out, model, group, put_item);
        wl_each_cause(out, model, group, put_item);
        fputc('\n', out);
    }
}

static void put_limits(FILE *out, const struct wl_model *model)
{
    fputs("## What these figures do not claim\n\n"
          "- They are not finger-to-photon times. They start at the host's write and end at its "
          "read, so the keyboard and the display are outside them, and the host's driver and any "
          "adapter are inside.\n"
          "- They are round trips. With no clock on the board, nothing here is a measured one-way "
          "time; wire times are worked out from the baud rate.\n"
          "- They are no bound on the worst case. A stall that is rare enough is in no sample.\n"
          "- They hold for these workloads and settings. An interval covers chance within this "
          "run, not drift between runs.\n",
          out);
    if (wl_model_is_simulated(model))
        fputs("- They say nothing about any real board.\n", out);
}

/* An indented block of one printable line, which nothing in the command can break out of. */
static void put_command(FILE *out, const char *command)
{
    fputs("    ", out);
    while (*command != '\0') {
        const char *character = command;
        char safe[8];
        wl_next_character(&command);
        fputs(wl_text_printable(safe, sizeof safe, character, (size_t)(command - character)), out);
    }
    fputs("\n\n", out);
}

static void put_reproduction(FILE *out, const struct wl_model *model)
{
    const char *command = wl_model_meta(model, "command");
    fputs("\n## Repeating the run\n\n", out);
    if (command != NULL && *command != '\0') {
        fputs("The session records this command:\n\n", out);
        put_command(out, command);
    } else {
        fputs("The session does not record its command. ", out);
    }
    fputs("To send the same keys with the same timing, give the session file to "
          "`wirelag run TARGET --like FILE`.\n",
          out);
}

enum wl_status wl_report_markdown(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    if (wl_model_refine(model, err) != WL_OK)
        return WL_ERR_FILE;
    fputs("# Keystroke latency\n\n", out);
    wl_each_caveat(out, model, put_paragraph);
    put_environment(out, model);
    put_counts(out, model);
    put_timings(out, model);
    put_findings(out, model);
    put_limits(out, model);
    put_reproduction(out, model);
    return wl_finish_output(out, err);
}
