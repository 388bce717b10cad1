/* Finds a profile by name or path, and follows `extends` down to a built-in one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "layer.h"
#include "wirelag/decode.h"
#include "wirelag/ini.h"
#include "wirelag/text.h"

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

const char *wl_profile_builtin_name(size_t index)
{
    const struct wl_embedded *entry = wl_builtin_profiles;
    for (; entry->name != NULL && index > 0; index--)
        entry++;
    return entry->name;
}

static bool same_file(const char *path, const char *other_path)
{
    struct stat one;
    struct stat other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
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
        (child == NULL || !same_file(child, source->path)))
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
        if (same_file(chain[i].path, parent->path))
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
        status = wl_layer_apply(chain[count].path, chain[count].text, !chain[count].builtin,
                                profile, err);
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
