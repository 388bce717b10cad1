/* Reads the keys of one profile file, and lays them over the profile that it extends. */
#include "layer.h"

#include <string.h>

#include "wirelag/event.h"
#include "wirelag/text.h"

enum form { PARENT, BOOL, KEYS, ONE_KEY, TEXT, VALUES, TEMPLATE, COMMAND };

/* A key of a section, and the member that it sets. A null name ends a table. */
struct key {
    const char *name;
    enum form form;
    size_t offset;
    size_t size;
};

#define MEMBER(type, name) offsetof(struct type, name), sizeof(((struct type *)NULL)->name)

static const struct key profile_keys[WL_SECTION_KEYS_MAX] = {
    [WL_PROFILE_EXTENDS] = {"extends", PARENT, 0, 0},
    [WL_PROFILE_SCREEN] = {"screen", BOOL, MEMBER(wl_profile, screen)},
    [WL_PROFILE_ENTER] = {"enter", KEYS, MEMBER(wl_profile, enter)},
    {"leave", KEYS, MEMBER(wl_profile, leave)},
    {"resume", KEYS, MEMBER(wl_profile, resume)},
    [WL_PROFILE_ERASE] = {"erase", KEYS, MEMBER(wl_profile, erase)},
    {"detect", BOOL, MEMBER(wl_profile, detect)},
    {"ignored", KEYS, MEMBER(wl_profile, ignored)},
    {"up", ONE_KEY, MEMBER(wl_profile, keys[WL_EDIT_KEY_UP])},
    {"down", ONE_KEY, MEMBER(wl_profile, keys[WL_EDIT_KEY_DOWN])},
    {"left", ONE_KEY, MEMBER(wl_profile, keys[WL_EDIT_KEY_LEFT])},
    {"right", ONE_KEY, MEMBER(wl_profile, keys[WL_EDIT_KEY_RIGHT])},
    {"home", ONE_KEY, MEMBER(wl_profile, keys[WL_EDIT_KEY_HOME])},
    {"end", ONE_KEY, MEMBER(wl_profile, keys[WL_EDIT_KEY_END])},
    {"page-up", ONE_KEY, MEMBER(wl_profile, keys[WL_EDIT_KEY_PAGE_UP])},
    {"page-down", ONE_KEY, MEMBER(wl_profile, keys[WL_EDIT_KEY_PAGE_DOWN])},
    {"newline", ONE_KEY, MEMBER(wl_profile, keys[WL_EDIT_KEY_NEWLINE])},
};

static const struct key action_keys[WL_SECTION_KEYS_MAX] = {
    [WL_ACTION_KEYS] = {"keys", KEYS, MEMBER(wl_action, keys)},
    {"setup", KEYS, MEMBER(wl_action, setup)},
    {"undo", KEYS, MEMBER(wl_action, undo)},
    {"teardown", KEYS, MEMBER(wl_action, teardown)},
};

static const struct key knob_keys[WL_SECTION_KEYS_MAX] = {
    [WL_KNOB_VALUES] = {"values", VALUES, MEMBER(wl_knob, values)},
    [WL_KNOB_SEND] = {"send", TEMPLATE, MEMBER(wl_knob, send)},
    [WL_KNOB_RUN] = {"run", COMMAND, MEMBER(wl_knob, run)},
    {"baud", BOOL, MEMBER(wl_knob, baud)},
    {"refusal", TEXT, MEMBER(wl_knob, refusal)},
};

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

static enum wl_status read_value(struct wl_layer *layer, const struct key *key, void *owner,
                                 const struct wl_ini_entry *entry, struct wl_error *err)
{
    const char *text = entry->value;
    void *member = (char *)owner + key->offset;
    switch (key->form) {
    case PARENT:
        if (*text == '\0')
            return wl_fail(err, WL_ERR_FILE, "give a profile's name or path");
        return read_text(text, layer->extends, sizeof layer->extends, err);
    case BOOL:
        if (!wl_parse_bool(text, member))
            return wl_fail(err, WL_ERR_FILE, "'%.80s' is neither yes nor no", text);
        return WL_OK;
    case KEYS:
    case ONE_KEY:
        if (wl_keys_parse(text, member, err) != WL_OK)
            return WL_ERR_FILE;
        if (key->form == ONE_KEY && ((const struct wl_keys *)member)->steps[0].wait_ns > 0)
            return wl_fail(err, WL_ERR_FILE,
                           "this key is timed as one write, so it takes no <Wait>");
        return WL_OK;
    case VALUES:
        return read_values(text, owner, err);
    case COMMAND:
        if (strstr(entry->verbatim, "{}") != NULL &&
            strstr(entry->verbatim, "WIRELAG_VALUE") == NULL)
            return wl_fail(err, WL_ERR_FILE,
                           "a command gets the value as \"$WIRELAG_VALUE\", not {}");
        return read_text(entry->verbatim, member, key->size, err);
    default:
        if (key->form == TEMPLATE && *text != '\0' && strstr(text, "{}") == NULL)
            return wl_fail(err, WL_ERR_FILE, "put {} where the value goes");
        return read_text(text, member, key->size, err);
    }
}

/* Sets the member of `owner` that the entry names, and notes its line. */
static enum wl_status read_key(struct wl_layer *layer, const struct key *keys, int *lines,
                               void *owner, const struct wl_ini_entry *entry, struct wl_error *err)
{
    struct wl_suggestion suggestion = {.typed = entry->key};
    char known[256] = "";
    size_t i = 0;
    for (; keys[i].name != NULL && strcmp(keys[i].name, entry->key) != 0; i++) {
        wl_suggest(&suggestion, keys[i].name);
        wl_text_append(known, sizeof known, "%s%s", i > 0 ? ", " : "", keys[i].name);
    }
    if (keys[i].name == NULL && suggestion.best != NULL)
        return wl_fail(err, WL_ERR_FILE, "unknown key '%s' in [%s]; did you mean '%s'?", entry->key,
                       entry->section, suggestion.best);
    if (keys[i].name == NULL)
        return wl_fail(err, WL_ERR_FILE, "unknown key '%s' in [%s], which takes %s", entry->key,
                       entry->section, known);
    if (lines[i] != 0)
        return wl_fail(err, WL_ERR_FILE, "'%s' was already set on line %d", entry->key, lines[i]);
    lines[i] = entry->line;
    layer->key_count++;
    if (read_value(layer, &keys[i], owner, entry, err) != WL_OK)
        return wl_fail(err, WL_ERR_FILE, "%s: %s", entry->key, err->text);
    return WL_OK;
}

/* `kind` is "knob" or "action", of which a profile has `count` so far. */
static enum wl_status check_new_name(const char *kind, const char *name, size_t count, size_t most,
                                     struct wl_error *err)
{
    const size_t len = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-");
    if (len == 0 || len >= WL_KNOB_NAME_SIZE || name[len] != '\0')
        return wl_fail(err, WL_ERR_FILE,
                       "in [%s.%s]: a name is 1 to %d letters, digits, '-' or '_'", kind, name,
                       WL_KNOB_NAME_SIZE - 1);
    if (count == most)
        return wl_fail(err, WL_ERR_FILE, "a profile has at most %zu %ss", most, kind);
    return WL_OK;
}

/* The index of the knob or action of that name, which is added if it is new. */
static enum wl_status claim_knob(struct wl_profile *profile, const char *name, size_t *index,
                                 struct wl_error *err)
{
    const struct wl_knob *known = wl_profile_knob(profile, name);
    *index = known != NULL ? (size_t)(known - profile->knobs) : profile->knob_count;
    if (known != NULL)
        return WL_OK;
    if (check_new_name("knob", name, profile->knob_count, WL_PROFILE_MAX_KNOBS, err) != WL_OK)
        return WL_ERR_FILE;
    wl_text_copy(profile->knobs[profile->knob_count++].name, WL_KNOB_NAME_SIZE, name);
    return WL_OK;
}

static enum wl_status claim_action(struct wl_profile *profile, const char *name, size_t *index,
                                   struct wl_error *err)
{
    const struct wl_action *known = wl_profile_action(profile, name);
    enum wl_workload workload = WL_WORKLOAD_ACTION;
    *index = known != NULL ? (size_t)(known - profile->actions) : profile->action_count;
    if (known != NULL)
        return WL_OK;
    if (check_new_name("action", name, profile->action_count, WL_PROFILE_MAX_ACTIONS, err) != WL_OK)
        return WL_ERR_FILE;
    if (!wl_workload_add(name, &workload))
        return wl_fail(err, WL_ERR_FILE, "at most %d actions can be known at once", WL_ACTIONS_MAX);
    if (workload < WL_WORKLOAD_ACTION)
        return wl_fail(err, WL_ERR_FILE, "in [action.%s]: a built-in workload has that name", name);
    wl_text_copy(profile->actions[profile->action_count++].name, WL_KNOB_NAME_SIZE, name);
    return WL_OK;
}

enum wl_status wl_layer_take(void *context, const struct wl_ini_entry *entry, struct wl_error *err)
{
    struct wl_layer *layer = context;
    size_t knob = 0;
    if (strcmp(entry->section, "profile") == 0)
        return read_key(layer, profile_keys, layer->lines, &layer->values, entry, err);
    if (strncmp(entry->section, "knob.", 5) == 0) {
        if (claim_knob(&layer->values, entry->section + 5, &knob, err) != WL_OK)
            return WL_ERR_FILE;
        layer->knob_heading_lines[knob] = entry->section_line;
        return read_key(layer, knob_keys, layer->knob_lines[knob], &layer->values.knobs[knob],
                        entry, err);
    }
    if (strncmp(entry->section, "action.", 7) == 0) {
        size_t action = 0;
        if (claim_action(&layer->values, entry->section + 7, &action, err) != WL_OK)
            return WL_ERR_FILE;
        layer->action_heading_lines[action] = entry->section_line;
        return read_key(layer, action_keys, layer->action_lines[action],
                        &layer->values.actions[action], entry, err);
    }
    if (entry->section[0] == '\0')
        return wl_fail(err, WL_ERR_FILE, "'%s' needs a heading above it, such as [profile]",
                       entry->key);
    return wl_fail(err, WL_ERR_FILE,
                   "the heading [%s] on line %d is not [profile], [knob.NAME] or [action.NAME]",
                   entry->section, entry->section_line);
}

/* Copies the members that the file has set. */
static void merge(const struct key *keys, const int *lines, const void *from, void *to)
{
    for (size_t i = 0; keys[i].name != NULL; i++)
        if (lines[i] != 0)
            memcpy((char *)to + keys[i].offset, (const char *)from + keys[i].offset, keys[i].size);
}

static void merge_knob(const struct wl_knob *from, const int *lines, struct wl_knob *knob)
{
    /* Either way of turning a knob replaces the one inherited. */
    if (lines[WL_KNOB_SEND] != 0 || lines[WL_KNOB_RUN] != 0)
        knob->send[0] = knob->run[0] = '\0';
    if (lines[WL_KNOB_VALUES] != 0)
        knob->value_count = from->value_count;
    merge(knob_keys, lines, from, knob);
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

static enum wl_status merge_action(const struct wl_action *from, const int *lines,
                                   struct wl_profile *profile, struct wl_error *err)
{
    size_t index = 0;
    if (claim_action(profile, from->name, &index, err) != WL_OK)
        return WL_ERR_FILE;
    merge(action_keys, lines, from, &profile->actions[index]);
    const struct wl_keys *keys = &profile->actions[index].keys;
    if (keys->len == 0 || keys->steps[keys->step_count - 1].wait_ns > 0)
        return wl_fail(err, WL_ERR_FILE, "[action.%s] needs 'keys' that end in the key to time",
                       from->name);
    return WL_OK;
}

enum wl_status wl_layer_apply(const struct wl_layer *layer, const char *path,
                              struct wl_profile *profile, struct wl_error *err)
{
    if (layer->key_count == 0)
        return wl_fail(err, WL_ERR_FILE, "%s: no settings in it; a profile starts with [profile]",
                       path);
    merge(profile_keys, layer->lines, &layer->values, profile);
    if (profile->screen && profile->erase.len == 0) {
        const int line = layer->lines[WL_PROFILE_ERASE];
        return wl_fail(err, WL_ERR_FILE,
                       "%s:%d: a profile with a screen needs 'erase' keys, such as <Del>", path,
                       line != 0 ? line : layer->lines[WL_PROFILE_SCREEN]);
    }
    for (size_t i = 0; i < layer->values.action_count; i++) {
        const int line = layer->action_lines[i][WL_ACTION_KEYS];
        if (merge_action(&layer->values.actions[i], layer->action_lines[i], profile, err) != WL_OK)
            return wl_fail(err, WL_ERR_FILE, "%s:%d: %s", path,
                           line != 0 ? line : layer->action_heading_lines[i], err->text);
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
