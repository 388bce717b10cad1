/* What wl_report_what_if asked for. Nothing is written if it was not called. */
#include "json_values.h"
#include "wirelag/stats/predict.h"
#include "words.h"

#define META_WHAT_IF "what_if"

static bool predict(const struct wl_model *model, const struct wl_group *group,
                    struct wl_prediction *prediction)
{
    const char *settings = wl_model_meta(model, META_WHAT_IF);
    struct wl_what_if what_if;
    struct wl_error unused;
    if (settings == NULL || wl_what_if_parse(settings, &what_if, &unused) != WL_OK)
        return false;
    *prediction = wl_group_predict(group, what_if);
    return true;
}

enum wl_status wl_report_what_if(struct wl_model *model, const char *settings, struct wl_error *err)
{
    struct wl_what_if what_if;
    if (wl_what_if_parse(settings, &what_if, err) != WL_OK)
        return WL_ERR_USAGE;
    const struct wl_event event = wl_event_text(WL_EVENT_META, 0, META_WHAT_IF, settings);
    wl_model_add(model, &event);
    return WL_OK;
}

static struct wl_phrase prediction_phrase(const struct wl_prediction *prediction)
{
    struct wl_phrase text = {""};
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++)
        if (prediction->figures[figure].median_ns > 0)
            wl_list_add(&text, ", ",
                        wl_phrase("%s %s (p95 %s)", wl_figure_name(figure),
                                  wl_time_phrase(prediction->figures[figure].median_ns).text,
                                  wl_time_phrase(prediction->figures[figure].p95_ns).text)
                            .text);
    return text;
}

void wl_put_predictions(struct wl_doc *doc, const struct wl_model *model)
{
    const char *settings = wl_model_meta(model, META_WHAT_IF);
    if (settings == NULL)
        return;
    wl_doc_put(doc, WL_DOC_TITLE, "Predicted for %s, not measured:", settings);
    const char *assumption = NULL;
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));) {
        struct wl_prediction prediction;
        if (!predict(model, group, &prediction))
            continue;
        const struct wl_phrase title = wl_group_title(group);
        if (prediction.refusal != NULL) {
            wl_doc_put(doc, WL_DOC_ITEM, "%.300s: no prediction, as %s.", title.text,
                       prediction.refusal);
            continue;
        }
        wl_doc_put(doc, WL_DOC_ITEM, "%.300s: median %.300s.", title.text,
                   prediction_phrase(&prediction).text);
        if (prediction.assumption != NULL)
            assumption = prediction.assumption;
    }
    if (assumption != NULL)
        wl_doc_put(doc, WL_DOC_ITEM, "This assumes that %s.", assumption);
}

json_t *wl_prediction_json(const struct wl_model *model, const struct wl_group *group)
{
    struct wl_prediction prediction;
    if (!predict(model, group, &prediction))
        return json_null();
    if (prediction.refusal != NULL)
        return json_pack("{ss}", "prediction_refused", prediction.refusal);
    json_t *figures = json_object();
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++)
        if (prediction.figures[figure].median_ns > 0)
            figures = wl_json_with(figures, wl_phrase("%s_us", wl_figure_name(figure)).text,
                                   json_pack("{so so}", "median",
                                             wl_json_us(prediction.figures[figure].median_ns),
                                             "p95", wl_json_us(prediction.figures[figure].p95_ns)));
    return json_pack("{so ss*}", "prediction", figures, "prediction_assumes",
                     prediction.assumption);
}
