/* Finds a profile by name or path, follows `extends` down to a built-in one, and then reads each
 * file of that chain onto the one that it extends. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "wirelag/base/decode.h"
#include "wirelag/base/file.h"
#include "wirelag/base/ini.h"
#include "wirelag/base/text.h"
#include "wirelag/model/event.h"
#include "wirelag/profile/profile.h"

extern const struct wl_embedded wl_builtin_profiles[];

static const char root_name[] = "modal";

/* One profile in the chain of those that extend each other. */
struct source {
    char path[WL_PATH_SIZE]; /* the name, for a built-in one */
    bool builtin;
    const char *text;
    char *contents; /* of a file, which is read only once since it may be a pipe */
    char extends[WL_INI_MAX_LINE + 1];
    int extends_line;
};

enum form { PARENT, BOOL, KEYS, ONE_KEY, TEXT, VALUES, TEMPLATE, COMMAND };

/* A key of a section, and the member that it sets. A null name ends a table. */
struct key {
    const char *name;
    enum form form;
    size_t offset;
    size_t size;
};

/* The keys that code names, by their place in their section's table. */
enum { PROFILE_SCREEN = 1, PROFILE_ENTER, PROFILE_ERASE = 5, PROFILE_START_AT = 9, PROFILE_START };
enum { KNOB_VALUES, KNOB_SEND, KNOB_RUN };
enum { ACTION_KEYS, KEYS_MAX = 32 };

/* Where the file has a section's heading and each of its keys; 0 for what it leaves out. */
struct lines {
    int heading;
    int keys[KEYS_MAX];
};

struct layer {
    struct wl_profile *profile;
    bool has_keys;
    struct lines main;
    struct lines actions[WL_PROFILE_MAX_ACTIONS];
    struct lines knobs[WL_PROFILE_MAX_KNOBS];
};

#define MEMBER(type, name) offsetof(struct type, name), sizeof(((struct type *)NULL)->name)

static const struct key profile_keys[KEYS_MAX] = {
    {"extends", PARENT, 0, 0},
    [PROFILE_SCREEN] = {"screen", BOOL, MEMBER(wl_profile, screen)},
    [PROFILE_ENTER] = {"enter", KEYS, MEMBER(wl_profile, enter)},
    {"leave", KEYS, MEMBER(wl_profile, leave)},
    {"resume", KEYS, MEMBER(wl_profile, resume)},
    [PROFILE_ERASE] = {"erase", KEYS, MEMBER(wl_profile, erase)},
    {"detect", BOOL, MEMBER(wl_profile, detect)},
    {"ignored", KEYS, MEMBER(wl_profile, ignored)},
    {"redraw", KEYS, MEMBER(wl_profile, redraw)},
    [PROFILE_START_AT] = {"start-at", TEXT, MEMBER(wl_profile, start_at)},
    [PROFILE_START] = {"start", KEYS, MEMBER(wl_profile, start)},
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

static const struct key action_keys[KEYS_MAX] = {
    [ACTION_KEYS] = {"keys", KEYS, MEMBER(wl_action, keys)},
    {"setup", KEYS, MEMBER(wl_action, setup)},
    {"undo", KEYS, MEMBER(wl_action, undo)},
    {"teardown", KEYS, MEMBER(wl_action, teardown)},
};

static const struct key knob_keys[KEYS_MAX] = {
    [KNOB_VALUES] = {"values", VALUES, MEMBER(wl_knob, values)},
    [KNOB_SEND] = {"send", TEMPLATE, MEMBER(wl_knob, send)},
    [KNOB_RUN] = {"run", COMMAND, MEMBER(wl_knob, run)},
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
    memset(knob->values, 0, sizeof knob->values);
    knob->value_count = 0;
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

static enum wl_status read_value(const struct key *key, void *owner,
                                 const struct wl_ini_entry *entry, struct wl_error *err)
{
    const char *text = entry->value;
    void *member = (char *)owner + key->offset;
    switch (key->form) {
    case PARENT:
        return *text != '\0' ? WL_OK : wl_fail(err, WL_ERR_FILE, "give a profile's name or path");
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
static enum wl_status read_key(const struct key *keys, struct lines *lines, void *owner,
                               const struct wl_ini_entry *entry, struct wl_error *err)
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
    if (lines->keys[i] != 0)
        return wl_fail(err, WL_ERR_FILE, "'%s' was already set on line %d", entry->key,
                       lines->keys[i]);
    lines->keys[i] = entry->line;
    lines->heading = entry->section_line;
    if (read_value(&keys[i], owner, entry, err) != WL_OK)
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

static enum wl_status add_knob(struct wl_profile *profile, const char *name, struct wl_error *err)
{
    if (check_new_name("knob", name, profile->knob_count, WL_PROFILE_MAX_KNOBS, err) != WL_OK)
        return WL_ERR_FILE;
    wl_text_copy(profile->knobs[profile->knob_count++].name, WL_KNOB_NAME_SIZE, name);
    return WL_OK;
}

static enum wl_status add_action(struct wl_profile *profile, const char *name, struct wl_error *err)
{
    enum wl_workload workload = WL_WORKLOAD_ACTION;
    if (check_new_name("action", name, profile->action_count, WL_PROFILE_MAX_ACTIONS, err) != WL_OK)
        return WL_ERR_FILE;
    if (!wl_workload_add(name, &workload))
        return wl_fail(err, WL_ERR_FILE, "at most %d actions can be known at once", WL_ACTIONS_MAX);
    if (workload < WL_WORKLOAD_ACTION)
        return wl_fail(err, WL_ERR_FILE, "in [action.%s]: a built-in workload has that name", name);
    wl_text_copy(profile->actions[profile->action_count++].name, WL_KNOB_NAME_SIZE, name);
    return WL_OK;
}

static enum wl_status take_entry(void *context, const struct wl_ini_entry *entry,
                                 struct wl_error *err)
{
    struct layer *layer = context;
    struct wl_profile *profile = layer->profile;
    layer->has_keys = true;
    if (strcmp(entry->section, "profile") == 0)
        return read_key(profile_keys, &layer->main, profile, entry, err);
    if (strncmp(entry->section, "knob.", 5) == 0) {
        const char *name = entry->section + 5;
        if (wl_profile_knob(profile, name) == NULL && add_knob(profile, name, err) != WL_OK)
            return WL_ERR_FILE;
        const ptrdiff_t i = wl_profile_knob(profile, name) - profile->knobs;
        return read_key(knob_keys, &layer->knobs[i], &profile->knobs[i], entry, err);
    }
    if (strncmp(entry->section, "action.", 7) == 0) {
        const char *name = entry->section + 7;
        if (wl_profile_action(profile, name) == NULL && add_action(profile, name, err) != WL_OK)
            return WL_ERR_FILE;
        const ptrdiff_t i = wl_profile_action(profile, name) - profile->actions;
        return read_key(action_keys, &layer->actions[i], &profile->actions[i], entry, err);
    }
    if (entry->section[0] == '\0')
        return wl_fail(err, WL_ERR_FILE, "'%s' needs a heading above it, such as [profile]",
                       entry->key);
    return wl_fail(err, WL_ERR_FILE,
                   "the heading [%s] on line %d is not [profile], [knob.NAME] or [action.NAME]",
                   entry->section, entry->section_line);
}

/* On failure, `blamed` is the key at fault. */
static enum wl_status check_knob(const struct wl_knob *knob, size_t *blamed, struct wl_error *err)
{
    *blamed = KNOB_RUN;
    if (knob->send[0] != '\0' && knob->run[0] != '\0')
        return wl_fail(err, WL_ERR_FILE, "[knob.%s] has both 'send' and 'run'; keep one",
                       knob->name);
    if (knob->send[0] == '\0' && knob->run[0] == '\0' && !knob->baud)
        return wl_fail(err, WL_ERR_FILE,
                       "[knob.%s] does nothing; give it 'send', 'run' or 'baud = yes'", knob->name);
    *blamed = KNOB_SEND;
    struct wl_keys keys;
    if (wl_knob_keys(knob, "50", &keys, err) != WL_OK) /* a value that any knob takes */
        return wl_fail(err, WL_ERR_FILE, "send: %s", err->text);
    *blamed = KNOB_VALUES;
    if (knob->value_count == 0)
        return wl_fail(err, WL_ERR_FILE, "[knob.%s] needs 'values', such as: values = 30 60",
                       knob->name);
    for (size_t i = 0; i < knob->value_count; i++)
        if (wl_knob_keys(knob, knob->values[i], &keys, err) != WL_OK)
            return wl_fail(err, WL_ERR_FILE, "values: %s", err->text);
    return WL_OK;
}

static int line_of(const struct lines *lines, size_t key)
{
    return lines->keys[key] != 0 ? lines->keys[key] : lines->heading;
}

/* Lays what one file says over the profile that it extends, and checks the outcome. */
static enum wl_status apply(const struct source *source, struct wl_profile *profile,
                            struct wl_error *err)
{
    const char *path = source->path;
    struct layer layer = {.profile = profile};
    const int *lines = layer.main.keys;
    if (wl_ini_parse_text(path, source->text, take_entry, &layer, err) != WL_OK)
        return WL_ERR_FILE;
    if (!layer.has_keys)
        return wl_fail(err, WL_ERR_FILE, "%s: no settings in it; a profile starts with [profile]",
                       path);
    profile->own_enter |= !source->builtin && lines[PROFILE_ENTER] != 0;
    if (profile->screen && profile->erase.len == 0)
        return wl_fail(err, WL_ERR_FILE,
                       "%s:%d: a profile with a screen needs 'erase' keys, such as <Del>", path,
                       lines[lines[PROFILE_ERASE] != 0 ? PROFILE_ERASE : PROFILE_SCREEN]);
    if ((profile->start_at[0] == '\0') != (profile->start.len == 0))
        return wl_fail(
            err, WL_ERR_FILE,
            "%s:%d: give both 'start-at', the end of a prompt, and 'start', the keys to type there",
            path, lines[lines[PROFILE_START] != 0 ? PROFILE_START : PROFILE_START_AT]);
    for (size_t i = 0; i < profile->action_count; i++) {
        const struct wl_keys *keys = &profile->actions[i].keys;
        if (keys->len == 0 || keys->steps[keys->step_count - 1].wait_ns > 0)
            return wl_fail(err, WL_ERR_FILE,
                           "%s:%d: [action.%s] needs 'keys' that end in the key to time", path,
                           line_of(&layer.actions[i], ACTION_KEYS), profile->actions[i].name);
    }
    for (size_t i = 0; i < profile->knob_count; i++) {
        struct wl_knob *knob = &profile->knobs[i];
        const bool sends = layer.knobs[i].keys[KNOB_SEND] != 0;
        size_t blamed = 0;
        /* Either way of turning a knob replaces the one inherited. */
        if (sends != (layer.knobs[i].keys[KNOB_RUN] != 0))
            *(sends ? knob->run : knob->send) = '\0';
        if (check_knob(knob, &blamed, err) != WL_OK)
            return wl_fail(err, WL_ERR_FILE, "%s:%d: %s", path, line_of(&layer.knobs[i], blamed),
                           err->text);
    }
    return WL_OK;
}

const char *wl_profile_builtin_name(size_t index)
{
    const struct wl_embedded *entry = wl_builtin_profiles;
    for (; entry->name != NULL && index > 0; index--)
        entry++;
    return entry->name;
}

static bool is_file(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

static bool looks_like_path(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return strchr(name, '/') != NULL || (suffix != NULL && strcasecmp(suffix, ".ini") == 0);
}

/* A relative path counts from the folder of `child`, the file that names it, if there is one. */
static bool resolve(const char *path, const char *child, char out[WL_PATH_SIZE])
{
    if (strncmp(path, "~/", 2) == 0)
        return wl_path_expand(path, out, WL_PATH_SIZE);
    const char *slash = child != NULL && path[0] != '/' ? strrchr(child, '/') : NULL;
    if (slash == NULL)
        return wl_text_copy(out, WL_PATH_SIZE, path);
    return snprintf(out, WL_PATH_SIZE, "%.*s/%s", (int)(slash - child), child, path) < WL_PATH_SIZE;
}

static bool use_builtin(const char *name, struct source *source)
{
    source->text = wl_embedded_text(wl_builtin_profiles, name);
    source->builtin = source->text != NULL;
    return source->builtin && wl_text_copy(source->path, sizeof source->path, name);
}

static enum wl_status refuse_name(const char *name, struct wl_error *err)
{
    struct wl_suggestion suggestion = {.typed = name};
    char names[128] = "";
    for (size_t i = 0; wl_profile_builtin_name(i) != NULL; i++) {
        wl_suggest(&suggestion, wl_profile_builtin_name(i));
        wl_text_append(names, sizeof names, "%s, ", wl_profile_builtin_name(i));
    }
    char file[WL_PATH_SIZE];
    snprintf(file, sizeof file, "%s.ini", name);
    if (is_file(file))
        suggestion.best = file;
    if (suggestion.best != NULL)
        return wl_fail(err, WL_ERR_USAGE, "unknown profile '%.80s'; did you mean '%.90s'?", name,
                       suggestion.best);
    return wl_fail(err, WL_ERR_USAGE, "unknown profile '%.80s'; give one of %sor a file's path",
                   name, names);
}

/* The user's own profile hides a built-in one of its name, and may extend it. */
static enum wl_status locate(const char *name, const char *child, struct source *source,
                             struct wl_error *err)
{
    if (looks_like_path(name)) {
        if (!resolve(name, child, source->path))
            return wl_fail(err, WL_ERR_FILE, "the path '%.60s...' is too long", name);
        return WL_OK;
    }
    if (wl_config_find("profiles", name, source->path) &&
        (child == NULL || !wl_same_file(child, source->path)))
        return WL_OK;
    if (use_builtin(name, source))
        return WL_OK;
    if (strcmp(name, "-") != 0 && resolve(name, child, source->path) && is_file(source->path))
        return WL_OK;
    return refuse_name(name, err);
}

/* Finds what chain[index] extends, as chain[index + 1]. */
static enum wl_status locate_parent(struct source *chain, size_t index, struct wl_error *err)
{
    const struct source *child = &chain[index];
    struct source *parent = &chain[index + 1];
    const char *name = child->extends;
    if ((name[0] == '\0' || child->builtin) && use_builtin(name[0] ? name : root_name, parent))
        return WL_OK;
    if (locate(name, child->path, parent, err) != WL_OK)
        return WL_ERR_FILE;
    if (parent->builtin)
        return WL_OK;
    if (!is_file(parent->path))
        return wl_fail(err, WL_ERR_FILE, "there is no file %.300s", parent->path);
    for (size_t i = 0; i <= index; i++)
        if (wl_same_file(chain[i].path, parent->path))
            return wl_fail(err, WL_ERR_FILE, "'%.200s' leads back to this file, in a circle", name);
    if (index + 1 == WL_PROFILE_MAX_FILES)
        return wl_fail(err, WL_ERR_FILE, "at most %d files can extend one another",
                       WL_PROFILE_MAX_FILES);
    return WL_OK;
}

static enum wl_status note_extends(void *context, const struct wl_ini_entry *entry,
                                   struct wl_error *err)
{
    struct source *source = context;
    (void)err;
    if (strcmp(entry->section, "profile") == 0 && strcmp(entry->key, "extends") == 0) {
        wl_text_copy(source->extends, sizeof source->extends, entry->value);
        source->extends_line = entry->line;
    }
    return WL_OK;
}

static enum wl_status read_file(struct source *source, struct wl_error *err)
{
    struct wl_decoder *decoder = NULL;
    size_t len = 0;
    enum wl_status status = wl_decoder_open(source->path, &decoder, err);
    if (status == WL_OK)
        status = wl_decoder_read(decoder, WL_INI_MAX_BYTES + 1, &source->contents, &len, err);
    wl_decoder_close(decoder);
    source->text = source->contents;
    if (status == WL_OK && strlen(source->text) < len)
        return wl_fail(err, WL_ERR_FILE, WL_NOT_TEXT, source->path);
    return status;
}

static enum wl_status load(const char *name, struct source *chain, struct wl_profile *profile,
                           struct wl_error *err)
{
    enum wl_status status = locate(name, NULL, chain, err);
    size_t count = 0;
    while (status == WL_OK) {
        struct source *source = &chain[count++];
        if ((!source->builtin && read_file(source, err) != WL_OK) ||
            wl_ini_parse_text(source->path, source->text, note_extends, source, err) != WL_OK)
            return WL_ERR_FILE;
        if (source->builtin && strcmp(source->path, root_name) == 0)
            break;
        if (locate_parent(chain, count - 1, err) != WL_OK)
            return wl_fail(err, WL_ERR_FILE, "%s:%d: extends: %s", source->path,
                           source->extends_line, err->text);
    }
    while (status == WL_OK && count-- > 0)
        status = apply(&chain[count], profile, err);
    return status;
}

enum wl_status wl_profile_load(const char *name_or_path, struct wl_profile *profile,
                               struct wl_error *err)
{
    /* Files come first in a chain, and after them each built-in profile once at most. */
    size_t capacity = WL_PROFILE_MAX_FILES;
    for (size_t i = 0; wl_profile_builtin_name(i) != NULL; i++)
        capacity++;
    struct source *chain = calloc(capacity, sizeof *chain);
    if (chain == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    memset(profile, 0, sizeof *profile);
    wl_text_copy(profile->name, sizeof profile->name, name_or_path);
    const enum wl_status status = load(name_or_path, chain, profile, err);
    for (size_t i = 0; i < capacity; i++)
        free(chain[i].contents);
    free(chain);
    return status;
}
