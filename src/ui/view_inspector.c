/* One key: where its time went, what its bytes did to the screen, and each of its sequences. */
#include "view.h"
#include "wirelag/diagnosis/inspect.h"
#include "wirelag/stats/causes.h"

#define SCREEN_COLUMNS 80
#define STEPS_MIN_COLUMNS 48

/* The classes that a cell can have differ without colour too. */
static const struct {
    enum wl_role role;
    unsigned attributes;
} looks[WL_USE_NONE] = {
    {WL_ROLE_GOOD, WL_REVERSE}, {WL_ROLE_WARNING, WL_BOLD}, {WL_ROLE_BAD, WL_UNDERLINE},
    {WL_ROLE_RTT, 0},           {WL_ROLE_VISIBLE, 0},       {WL_ROLE_FAINT, 0},
};

void wl_inspect(const struct wl_scene *scene, int choice)
{
    const struct wl_summary *summary = wl_group_summary(scene->worst, WL_WHOLE);
    const enum wl_figure figure = wl_figure_speaks_for(scene->workload, WL_FIGURE_SETTLE)
                                      ? wl_summary_last_figure(summary)
                                      : WL_FIGURE_VISIBLE;
    const struct wl_stats *times = &summary->figures[figure];
    const int count =
        times->count > 0 ? WL_INSPECT_SLOWEST + wl_max((int)summary->slow.listed, 1) : 1;
    const size_t at = (size_t)((choice + count) % count);
    const size_t typical =
        at == WL_INSPECT_TYPICAL ? wl_model_typical_key(scene->model, scene->worst) : SIZE_MAX;
    struct wl_ui *ui = scene->ui;
    ui->inspected_at = at;
    ui->scrolls[WL_VIEW_INSPECTOR].offset = 0;
    ui->inspected_seq = typical != SIZE_MAX ? wl_model_sample(scene->model, typical).sample.seq : 0;
    if (at >= WL_INSPECT_SLOWEST)
        ui->inspected_seq = summary->slow.listed > 0
                                ? summary->slow.slowest[at - WL_INSPECT_SLOWEST].seq
                                : times->max_seq;
}

struct page {
    struct wl_pen pen;
    enum wl_key_part part;
    bool folds;   /* a row of the screen that the response left alone is wiped and used again */
    bool touched; /* the row that is being written */
};

static void put(void *context, enum wl_use use, const char *text)
{
    struct page *page = context;
    struct wl_pen *pen = &page->pen;
    const bool cells = page->part == WL_KEY_SCREEN;
    page->touched |= use != WL_USE_NONE;
    if (*text == '\n') {
        const bool wiped = cells && page->folds && !page->touched;
        wl_fill(wl_area_part(pen->area, 0, pen->y, pen->area.width, wiped), WL_ROLE_TEXT, ' ');
        *pen = (struct wl_pen){pen->area, !cells, pen->y + !wiped};
        page->touched = false;
    } else if (use == WL_USE_NONE) {
        wl_write_as(pen, cells ? WL_ROLE_FAINT : WL_ROLE_TEXT, 0, text);
    } else {
        wl_write_as(pen, looks[use].role, cells ? looks[use].attributes : 0, text);
    }
}

static void write_part(struct page *page, const struct wl_model *model, size_t index,
                       enum wl_key_part part)
{
    page->part = part;
    page->pen.x = part != WL_KEY_SCREEN;
    wl_describe_key(model, index, part, (struct wl_key_pen){put, page, page->pen.area.width - 2});
}

/* From each of the key's times to the next that it has. */
static void write_time_bar(struct wl_pen *pen, const struct wl_sample *key)
{
    static const struct wl_bar_part kinds[WL_FIGURE_COUNT] = {
        [WL_FIGURE_RTT] = {"no answer yet", 0, WL_ROLE_RTT, U'░'},
        [WL_FIGURE_VISIBLE] = {"until the key shows", 0, WL_ROLE_VISIBLE, U'▓'},
        [WL_FIGURE_SETTLE] = {"until it ends", 0, WL_ROLE_SETTLE, U'█'},
    };
    const int64_t times_ns[WL_FIGURE_COUNT] = {[WL_FIGURE_RTT] = key->rtt_ns,
                                               [WL_FIGURE_VISIBLE] = key->visible_ns,
                                               [WL_FIGURE_SETTLE] = key->settle_ns};
    struct wl_bar_part parts[WL_FIGURE_COUNT];
    int64_t so_far_ns = 0;
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        const int64_t end_ns = wl_max_ns(times_ns[figure], so_far_ns);
        parts[figure] = kinds[figure];
        parts[figure].ns = (double)(end_ns - so_far_ns);
        so_far_ns = end_ns;
    }
    if (so_far_ns > 0)
        wl_write_parts(pen, parts, WL_FIGURE_COUNT);
}

void wl_draw_inspector(const struct wl_scene *scene, struct wl_area area)
{
    static const char *const titles[] = {"the latest key", "a typical key", "the slowest key"};
    const struct wl_model *model = scene->model;
    const size_t at = scene->ui->inspected_at;
    const size_t index = at == WL_INSPECT_LATEST
                             ? wl_model_sample_count(model) - 1
                             : wl_model_find_sample(model, scene->ui->inspected_seq);
    const bool found = index < wl_model_sample_count(model);
    const bool beside = found && area.width >= SCREEN_COLUMNS + 2 + STEPS_MIN_COLUMNS;
    const struct wl_area side =
        beside ? wl_area_take_right(&area, area.width - SCREEN_COLUMNS - 2) : area;
    struct wl_panel panel =
        wl_panel(area, at < WL_COUNT(titles) ? titles[at] : wl_phrase("slow key %zu", at - 1).text);
    struct wl_scroll *scroll = &scene->ui->scrolls[WL_VIEW_INSPECTOR];
    if (!found) {
        wl_write_notice(panel.inside, WL_ROLE_TITLE, "No such key yet", "< and > choose another.");
        return;
    }
    const struct wl_record key = wl_model_sample(model, index);
    const char *typed = key.sample.key_kind != WL_KEY_KIND_NONE
                            ? wl_key_kind_name(key.sample.key_kind)
                            : wl_workload_name(key.sample.workload);
    wl_edge_note(
        &panel.top, WL_ROLE_TEXT,
        wl_phrase("%s, %s", wl_label_or_none(wl_model_segment_label(model, key.segment)), typed)
            .text);
    wl_panel_widen(&panel, SCREEN_COLUMNS);
    /* Beside the steps, this part stops scrolling at its own end. */
    const int offset = wl_clamp(scene->ui->inspected_rows - panel.inside.height, 0, scroll->offset);
    struct page page = {{panel.inside, 0, beside ? -offset : -scroll->offset}, .folds = !beside};
    wl_write_sample(scene, &page.pen, index);
    wl_new_line(&page.pen);
    write_time_bar(&page.pen, &key.sample);
    write_part(&page, model, index, WL_KEY_CAUSES);
    if (*wl_model_response(model, index) != '\0') {
        wl_write(&page.pen, WL_ROLE_TITLE,
                 beside ? "The screen afterwards:" : "The rows that it wrote in:");
        static const enum wl_use of_cells[] = {WL_USE_NEW, WL_USE_SHIFTED, WL_USE_SAME};
        for (size_t i = 0; i < WL_COUNT(of_cells); i++) {
            const enum wl_use use = of_cells[i];
            page.pen.x += 2;
            wl_write_as(&page.pen, looks[use].role, looks[use].attributes, wl_use_name(use));
        }
        wl_new_line(&page.pen);
    }
    write_part(&page, model, index, WL_KEY_SCREEN);
    scene->ui->inspected_rows = page.pen.y + offset;
    if (beside)
        page.pen = (struct wl_pen){wl_panel(side, "the response").inside, 0, -scroll->offset};
    else
        wl_write_paragraph(&page.pen, WL_ROLE_TITLE, "The response:");
    write_part(&page, model, index, WL_KEY_STEPS);
    wl_new_line(&page.pen);
    write_part(&page, model, index, WL_KEY_REFERENCE);
    page.pen.y =
        wl_max(page.pen.y, beside ? scene->ui->inspected_rows - scroll->offset : page.pen.y);
    wl_scroll_end(scroll, &page.pen, side);
}
