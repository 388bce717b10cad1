#include "baseline.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "wirelag/report/report.h"
#include "wirelag/run/run.h"
#include "wirelag/stats/summary.h"

enum { HEAD_BYTES = 16384 }; /* a session's settings come first, and take far less */

static void add_event(void *context, const struct wl_event *event)
{
    wl_model_add(context, event);
}

static void forget_events(void *context)
{
    wl_model_reset(context);
}

static enum wl_status read_quietly(const char *path, struct wl_sink sink,
                                   void (*restart)(void *context), struct wl_error *err)
{
    return wl_session_read(path, &(struct wl_session_reader){sink, .restart = restart}, err);
}

typedef enum wl_status read_fn(const char *path, struct wl_sink sink,
                               void (*restart)(void *context), struct wl_error *err);

static enum wl_status replace(struct wl_baseline *baseline, const char *path, const char *name,
                              read_fn *read_session, struct wl_error *err)
{
    struct wl_model *model = wl_model_new();
    if (model == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    enum wl_status status =
        read_session(path, (struct wl_sink){add_event, model}, forget_events, err);
    if (status == WL_OK)
        status = wl_model_status(model, err);
    if (status == WL_OK && wl_model_counts(model)->sent == 0)
        status = wl_fail(err, WL_ERR_FILE, "%s has no keys to compare with", path);
    if (status == WL_OK)
        status = wl_model_refine(model, err);
    if (status != WL_OK) {
        wl_model_free(model);
        return status;
    }
    wl_model_free(baseline->model);
    baseline->model = model;
    baseline->name = wl_phrase("%s", name);
    return WL_OK;
}

enum wl_status wl_baseline_load(struct wl_baseline *baseline, const char *path,
                                struct wl_error *err)
{
    const char *slash = strrchr(path, '/');
    return replace(baseline, path, slash != NULL ? slash + 1 : path, wl_load_stream, err);
}

struct listing {
    struct wl_baseline *baseline;
    const char *own_path;
    struct wl_model *head; /* of the session being listed */
};

static bool read_head(const char *path, struct wl_model *head)
{
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return false;
    char bytes[HEAD_BYTES];
    const size_t len = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    const char *last_break = memrchr(bytes, '\n', len);
    const struct wl_session_reader reader = {.sink = {add_event, head}};
    wl_model_reset(head);
    return last_break != NULL &&
           wl_session_read_memory(path, bytes, (size_t)(last_break + 1 - bytes), &reader,
                                  &(struct wl_error){""}) == WL_OK;
}

static const char *meta_or_nothing(const struct wl_model *model, const char *name)
{
    const char *value = wl_model_meta(model, name);
    return value != NULL ? value : "";
}

static void list_session(void *context, const char *path)
{
    const struct listing *listing = context;
    struct wl_baseline *baseline = listing->baseline;
    uint64_t started_ns = 0;
    if (baseline->listed == WL_COUNT(baseline->sessions) || wl_same_file(path, listing->own_path) ||
        !read_head(path, listing->head) ||
        !wl_parse_u64(meta_or_nothing(listing->head, "started_unix_ns"), &started_ns))
        return;
    struct wl_listed_session *session = &baseline->sessions[baseline->listed];
    wl_text_copy(session->path, sizeof session->path, path);
    const time_t seconds = (time_t)(started_ns / WL_S);
    struct tm local;
    strftime(session->name.text, sizeof session->name.text, "%b %d %H:%M",
             localtime_r(&seconds, &local));
    struct wl_phrase *item = &baseline->items[baseline->listed++];
    *item = session->name;
    const char *const facts[] = {WL_META_COMMIT, "target"};
    for (size_t i = 0; i < WL_COUNT(facts); i++)
        if (wl_model_meta(listing->head, facts[i]) != NULL)
            wl_list_add(item, "  ", wl_model_meta(listing->head, facts[i]));
}

void wl_baseline_offer(struct wl_baseline *baseline, const char *own_path, struct wl_ui *ui)
{
    struct listing listing = {baseline, own_path, wl_model_new()};
    baseline->listed = 0;
    if (listing.head != NULL)
        wl_store_each(list_session, &listing);
    wl_model_free(listing.head);
    if (baseline->listed > 0)
        wl_ui_choose_session(ui, baseline->items, baseline->listed);
    else
        wl_ui_say(ui, WL_ROLE_TEXT, "No other session is saved yet. --baseline takes any file.");
}

void wl_baseline_open(struct wl_baseline *baseline, size_t index, struct wl_ui *ui)
{
    const struct wl_listed_session *session = &baseline->sessions[index];
    struct wl_error err;
    if (replace(baseline, session->path, session->name.text, read_quietly, &err) == WL_OK)
        wl_ui_say(ui, WL_ROLE_TEXT, "The baseline is the last segment of %s.", session->name.text);
    else
        wl_ui_say(ui, WL_ROLE_BAD, "%s", err.text);
}
