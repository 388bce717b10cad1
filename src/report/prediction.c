#include "prediction.h"

#include "json_values.h"
#include "wirelag/predict.h"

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
    const char *refusal = "the session has no samples";
    for (const struct wl_group *group = NULL;
         refusal != NULL && (group = wl_model_next_group(model, group));)
        refusal = wl_group_predict(group, what_if).refusal;
    if (refusal != NULL)
        return wl_fail(err, WL_ERR_USAGE, "cannot predict for %s: %s", settings, refusal);
    const struct wl_event event = wl_event_text(WL_EVENT_META, 0, META_WHAT_IF, settings);
    wl_model_add(model, &event);
    return WL_OK;
}

void wl_each_prediction(FILE *out, const struct wl_model *model, const struct wl_group *group,
                        wl_sentence_fn *put)
{
    struct wl_prediction prediction;
    if (!predict(model, group, &prediction))
        return;
    const char *settings = wl_model_meta(model, META_WHAT_IF);
    if (prediction.refusal != NULL) {
        put(out, wl_phrase("No prediction for %s: %s.", settings, prediction.refusal).text);
        return;
    }
    struct wl_phrase sentence = wl_phrase("Predicted for %s, not measured", settings);
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++)
        if (prediction.figures[figure].median_ns > 0)
            wl_text_append(sentence.text, sizeof sentence.text, "%s %s %s (p95 %s)",
                           figure == 0 ? ": median" : ",", wl_figure_name(figure),
                           wl_time_phrase(prediction.figures[figure].median_ns).text,
                           wl_time_phrase(prediction.figures[figure].p95_ns).text);
    put(out, wl_phrase("%s.", sentence.text).text);
}

json_t *wl_json_with_prediction(json_t *entry, const struct wl_model *model,
                                const struct wl_group *group)
{
    struct wl_prediction prediction;
    if (!predict(model, group, &prediction))
        return entry;
    if (prediction.refusal != NULL)
        return wl_json_with(entry, "prediction_refused", json_string(prediction.refusal));
    json_t *figures = json_object();
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++)
        if (prediction.figures[figure].median_ns > 0)
            figures = wl_json_with(figures, wl_phrase("%s_us", wl_figure_name(figure)).text,
                                   json_pack("{so so}", "median",
                                             wl_json_us(prediction.figures[figure].median_ns),
                                             "p95", wl_json_us(prediction.figures[figure].p95_ns)));
    return wl_json_with(entry, "prediction", figures);
}
