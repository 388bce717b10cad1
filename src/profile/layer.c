/* Reads the keys of one profile file, and lays them over the profile that it extends. */
#include "layer.h"

#include <string.h>

#include "wirelag/text.h"

static const char *const profile_keys[WL_PROFILE_KEY_COUNT] = {
    "extends", "screen", "enter", "leave", "resume", "erase", "ignored"};
static const char *const knob_keys[WL_KNOB_KEY_COUNT] = {"values", "send", "run", "baud",
                                                         "refusal"};

/* Finds the entry's key among `names`, and notes its line. */
static enum wl_status claim_key(const char *const *names, size_t count, int *lines,
                                const struct wl_ini_entry *entry, size_t *key, struct wl_error *err)
{
    struct wl_suggestion suggestion = {.typed = entry->key};
    char known[128] = "";
    for (*key = 0; *key < count && strcmp(names[*key], entry->key) != 0; ++*key) {
        wl_suggest(&suggestion, names[*key]);
        wl_text_append(known, sizeof known, "%s%s", *key > 0 ? ", " : "", names[*key]);
    }
    if (*key == count && suggestion.best != NULL)
        return wl_fail(err, WL_ERR_FILE, "unknown key '%s' in [%s]; did you mean '%s'?", entry->key,
                       entry->section, suggestion.best);
    if (*key == count)
        return wl_fail(err, WL_ERR_FILE, "unknown key '%s' in [%s], which takes %s", entry->key,
                       entry->section, known);
    if (lines[*key] != 0)
        return wl_fail(err, WL_ERR_FILE, "'%s' was already set on line %d", entry->key,
                       lines[*key]);
    lines[*key] = entry->line;
    return WL_OK;
}

static enum wl_status read_bool(const char *text, bool *value, struct wl_error *err)
{
    if (!wl_parse_bool(text, value))
        return wl_fail(err, WL_ERR_FILE, "'%.80s' is neither yes nor no", text);
    return WL_OK;
}

static enum wl_status read_text(const char *text, char *out, size_t size, struct wl_error *err)
{
    if (!wl_text_copy(out, size, text))
        return wl_fail(err, WL_ERR_FILE, "longer than the limit of %zu bytes", size - 1);
    return WL_OK;
}

static enum wl_status read_values(const char *text, struct wl_knob *knob, struct wl_error *err)
{
    static const char separators[] = " \t,";
    while (*(text += strspn(text, separators)) != '\0') {
        const size_t len = strcspn(text, separators);
        if (knob->value_count == WL_KNOB_MAX_VALUES || len >= WL_KNOB_VALUE_SIZE)
            return wl_fail(err, WL_ERR_FILE, "a knob has at most %d values of %d bytes each",
                           WL_KNOB_MAX_VALUES, WL_KNOB_VALUE_SIZE - 1);
        char *value = memcpy(knob->values[knob->value_count], text, len);
        for (size_t i = 0; i < knob->value_count; i++)
            if (strcmp(knob->values[i], value) == 0)
                return wl_fail(err, WL_ERR_FILE, "'%s' is listed twice", value);
        knob->value_count++;
        text += len;
    }
    return WL_OK;
}

static enum wl_status read_profile_key(struct wl_layer *layer, enum wl_profile_key key,
                                       const char *text, struct wl_error *err)
{
    switch (key) {
    case WL_PROFILE_EXTENDS:
        if (*text == '\0')
            return wl_fail(err, WL_ERR_FILE, "give a profile's name or path");
        return read_text(text, layer->extends, sizeof layer->extends, err);
    case WL_PROFILE_SCREEN:
        return read_bool(text, &layer->values.screen, err);
    case WL_PROFILE_ENTER:
        return wl_keys_parse(text, &layer->values.enter, err);
    case WL_PROFILE_LEAVE:
        return wl_keys_parse(text, &layer->values.leave, err);
    case WL_PROFILE_RESUME:
        return wl_keys_parse(text, &layer->values.resume, err);
    case WL_PROFILE_ERASE:
        return wl_keys_parse(text, &layer->values.erase, err);
    default:
        return wl_keys_parse(text, &layer->values.ignored, err);
    }
}

static enum wl_status read_knob_key(struct wl_knob *knob, enum wl_knob_key key,
                                    const struct wl_ini_entry *entry, struct wl_error *err)
{
    switch (key) {
    case WL_KNOB_VALUES:
        return read_values(entry->value, knob, err);
    case WL_KNOB_SEND:
        if (entry->value[0] != '\0' && strstr(entry->value, "{}") == NULL)
            return wl_fail(err, WL_ERR_FILE, "put {} where the value goes");
        return read_text(entry->value, knob->send, sizeof knob->send, err);
    case WL_KNOB_RUN:
        if (strstr(entry->verbatim, "{}") != NULL &&
            strstr(entry->verbatim, "WIRELAG_VALUE") == NULL)
            return wl_fail(err, WL_ERR_FILE,
                           "a command gets the value as \"$WIRELAG_VALUE\", not {}");
        return read_text(entry->verbatim, knob->run, sizeof knob->run, err);
    case WL_KNOB_BAUD:
        return read_bool(entry->value, &knob->baud, err);
    default:
        return read_text(entry->value, knob->refusal, sizeof knob->refusal, err);
    }
}

/* The index of the knob of that name, which is added if it is new. */
static enum wl_status claim_knob(struct wl_profile *profile, const char *name, size_t *index,
                                 struct wl_error *err)
{
    const struct wl_knob *known = wl_profile_knob(profile, name);
    *index = known != NULL ? (size_t)(known - profile->knobs) : profile->knob_count;
    if (known != NULL)
        return WL_OK;
    const size_t len = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-");
    if (len == 0 || len >= WL_KNOB_NAME_SIZE || name[len] != '\0')
        return wl_fail(err, WL_ERR_FILE,
                       "in [knob.%s]: a knob's name is 1 to %d letters, digits, '-' or '_'", name,
                       WL_KNOB_NAME_SIZE - 1);
    if (profile->knob_count == WL_PROFILE_MAX_KNOBS)
        return wl_fail(err, WL_ERR_FILE, "a profile has at most %d knobs", WL_PROFILE_MAX_KNOBS);
    memcpy(profile->knobs[profile->knob_count++].name, name, len + 1);
    return WL_OK;
}

enum wl_status wl_layer_take(void *context, const struct wl_ini_entry *entry, struct wl_error *err)
{
    struct wl_layer *layer = context;
    size_t key = 0;
    size_t knob = 0;
    enum wl_status status = WL_OK;
    if (strcmp(entry->section, "profile") == 0) {
        if (claim_key(profile_keys, WL_PROFILE_KEY_COUNT, layer->lines, entry, &key, err) != WL_OK)
            return WL_ERR_FILE;
        status = read_profile_key(layer, (enum wl_profile_key)key, entry->value, err);
    } else if (strncmp(entry->section, "knob.", 5) == 0) {
        if (claim_knob(&layer->values, entry->section + 5, &knob, err) != WL_OK ||
            claim_key(knob_keys, WL_KNOB_KEY_COUNT, layer->knob_lines[knob], entry, &key, err) !=
                WL_OK)
            return WL_ERR_FILE;
        layer->knob_heading_lines[knob] = entry->section_line;
        status = read_knob_key(&layer->values.knobs[knob], (enum wl_knob_key)key, entry, err);
    } else if (entry->section[0] == '\0') {
        return wl_fail(err, WL_ERR_FILE, "'%s' needs a heading above it: [profile] or [knob.NAME]",
                       entry->key);
    } else {
        return wl_fail(err, WL_ERR_FILE,
                       "the heading [%s] on line %d is neither [profile] nor [knob.NAME]",
                       entry->section, entry->section_line);
    }
    layer->key_count++;
    return status == WL_OK ? WL_OK : wl_fail(err, WL_ERR_FILE, "%s: %s", entry->key, err->text);
}

static void merge_knob(const struct wl_knob *from, const int *lines, struct wl_knob *knob)
{
    if (lines[WL_KNOB_VALUES] != 0) {
        memcpy(knob->values, from->values, sizeof knob->values);
        knob->value_count = from->value_count;
    }
    /* Either way of turning a knob replaces the one inherited. */
    if (lines[WL_KNOB_SEND] != 0 || lines[WL_KNOB_RUN] != 0) {
        memcpy(knob->send, from->send, sizeof knob->send);
        memcpy(knob->run, from->run, sizeof knob->run);
    }
    if (lines[WL_KNOB_BAUD] != 0)
        knob->baud = from->baud;
    if (lines[WL_KNOB_REFUSAL] != 0)
        memcpy(knob->refusal, from->refusal, sizeof knob->refusal);
}

/* On failure, `blamed` is the key at fault. */
static enum wl_status check_knob(const struct wl_knob *knob, enum wl_knob_key *blamed,
                                 struct wl_error *err)
{
    *blamed = WL_KNOB_RUN;
    if (knob->send[0] != '\0' && knob->run[0] != '\0')
        return wl_fail(err, WL_ERR_FILE, "[knob.%s] has both 'send' and 'run'; keep one",
                       knob->name);
    if (knob->send[0] == '\0' && knob->run[0] == '\0' && !knob->baud)
        return wl_fail(err, WL_ERR_FILE,
                       "[knob.%s] does nothing; give it 'send', 'run' or 'baud = yes'", knob->name);
    *blamed = WL_KNOB_SEND;
    struct wl_keys keys;
    if (wl_knob_keys(knob, "50", &keys, err) != WL_OK) /* a value that any knob takes */
        return wl_fail(err, WL_ERR_FILE, "send: %s", err->text);
    *blamed = WL_KNOB_VALUES;
    if (knob->value_count == 0)
        return wl_fail(err, WL_ERR_FILE, "[knob.%s] needs 'values', such as: values = 30 60",
                       knob->name);
    for (size_t i = 0; i < knob->value_count; i++)
        if (wl_knob_keys(knob, knob->values[i], &keys, err) != WL_OK)
            return wl_fail(err, WL_ERR_FILE, "values: %s", err->text);
    return WL_OK;
}

static void merge_profile(const struct wl_layer *layer, struct wl_profile *profile)
{
    const struct wl_profile *from = &layer->values;
    if (layer->lines[WL_PROFILE_SCREEN] != 0)
        profile->screen = from->screen;
    if (layer->lines[WL_PROFILE_ENTER] != 0)
        profile->enter = from->enter;
    if (layer->lines[WL_PROFILE_LEAVE] != 0)
        profile->leave = from->leave;
    if (layer->lines[WL_PROFILE_RESUME] != 0)
        profile->resume = from->resume;
    if (layer->lines[WL_PROFILE_ERASE] != 0)
        profile->erase = from->erase;
    if (layer->lines[WL_PROFILE_IGNORED] != 0)
        profile->ignored = from->ignored;
}

enum wl_status wl_layer_apply(const struct wl_layer *layer, const char *path,
                              struct wl_profile *profile, struct wl_error *err)
{
    if (layer->key_count == 0)
        return wl_fail(err, WL_ERR_FILE, "%s: no settings in it; a profile starts with [profile]",
                       path);
    merge_profile(layer, profile);
    if (profile->screen && profile->erase.len == 0) {
        const int line = layer->lines[WL_PROFILE_ERASE];
        return wl_fail(err, WL_ERR_FILE,
                       "%s:%d: a profile with a screen needs 'erase' keys, such as <Del>", path,
                       line != 0 ? line : layer->lines[WL_PROFILE_SCREEN]);
    }
    for (size_t i = 0; i < layer->values.knob_count; i++) {
        size_t index = 0;
        enum wl_knob_key blamed = WL_KNOB_VALUES;
        enum wl_status status = claim_knob(profile, layer->values.knobs[i].name, &index, err);
        if (status == WL_OK) {
            merge_knob(&layer->values.knobs[i], layer->knob_lines[i], &profile->knobs[index]);
            status = check_knob(&profile->knobs[index], &blamed, err);
        }
        const int line = layer->knob_lines[i][blamed];
        if (status != WL_OK)
            return wl_fail(err, WL_ERR_FILE, "%s:%d: %s", path,
                           line != 0 ? line : layer->knob_heading_lines[i], err->text);
    }
    return WL_OK;
}
