/* Finds a knob or an action, turns a knob's value into the keys that set it, and makes the knobs
 * that come from an option or the console. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "wirelag/base/line.h"
#include "wirelag/base/phrase.h"
#include "wirelag/profile/profile.h"

const struct wl_knob *wl_profile_knob(const struct wl_profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->knob_count; i++)
        if (strcasecmp(profile->knobs[i].name, name) == 0)
            return &profile->knobs[i];
    return NULL;
}

const struct wl_action *wl_profile_action(const struct wl_profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->action_count; i++)
        if (strcasecmp(profile->actions[i].name, name) == 0)
            return &profile->actions[i];
    return NULL;
}

static enum wl_status check_value(const struct wl_knob *knob, const char *value,
                                  struct wl_error *err)
{
    const size_t len = strlen(value);
    if (len == 0 || len >= WL_KNOB_VALUE_SIZE)
        return wl_fail(err, WL_ERR_USAGE, "a value for %s takes 1 to %d bytes", knob->name,
                       WL_KNOB_VALUE_SIZE - 1);
    /* A control character would be a key of its own; the others separate values and labels. */
    char printable[WL_KNOB_VALUE_SIZE];
    if (strcmp(wl_text_printable(printable, sizeof printable, value, len), value) != 0 ||
        strpbrk(value, " ,") != NULL)
        return wl_fail(err, WL_ERR_USAGE,
                       "'%s' for %s holds a space, a comma or a control character", value,
                       knob->name);
    uint64_t baud = 0;
    if (knob->baud && (!wl_parse_u64(value, &baud) || baud < WL_BAUD_MIN || baud > WL_BAUD_MAX))
        return wl_fail(err, WL_ERR_USAGE, "'%s' for %s is not a baud rate from %d to %d", value,
                       knob->name, WL_BAUD_MIN, WL_BAUD_MAX);
    return WL_OK;
}

enum wl_status wl_knob_keys(const struct wl_knob *knob, const char *value, struct wl_keys *keys,
                            struct wl_error *err)
{
    *keys = (struct wl_keys){0};
    char send[sizeof knob->send];
    wl_text_copy(send, sizeof send, knob->send);
    enum wl_status status = check_value(knob, value, err);
    for (char *piece = send; status == WL_OK;) {
        char *slot = strstr(piece, "{}");
        if (slot == NULL)
            return wl_keys_add_text(keys, piece, err);
        *slot = '\0';
        status = wl_keys_add_text(keys, piece, err);
        if (status == WL_OK)
            status = wl_keys_add(keys, (const uint8_t *)value, strlen(value), err);
        piece = slot + 2;
    }
    return status;
}

static enum wl_status read_values(struct wl_knob *knob, const char *list, struct wl_error *err)
{
    knob->value_count = 0;
    for (const char *at = list;; at++) {
        const size_t len = strcspn(at, ",");
        if (len == 0 || len >= WL_KNOB_VALUE_SIZE || knob->value_count == WL_KNOB_MAX_VALUES)
            return wl_fail(err, WL_ERR_USAGE,
                           "%s takes up to %d values of 1 to %d bytes, between commas", knob->name,
                           WL_KNOB_MAX_VALUES, WL_KNOB_VALUE_SIZE - 1);
        char *value = knob->values[knob->value_count];
        snprintf(value, WL_KNOB_VALUE_SIZE, "%.*s", (int)len, at);
        for (size_t i = 0; i < knob->value_count; i++)
            if (strcmp(knob->values[i], value) == 0)
                return wl_fail(err, WL_ERR_USAGE, "%s has '%s' twice", knob->name, value);
        struct wl_keys keys;
        if (wl_knob_keys(knob, value, &keys, err) != WL_OK)
            return WL_ERR_USAGE;
        knob->value_count++;
        at += len;
        if (*at == '\0')
            return WL_OK;
    }
}

/* A clause to end an error with, or nothing. */
static struct wl_phrase knobs_of(const struct wl_profile *profile)
{
    struct wl_phrase names = {""};
    for (size_t i = 0; i < profile->knob_count; i++)
        wl_phrase_add(&names, "%s%s", i > 0 ? ", " : "; it has ", profile->knobs[i].name);
    return names;
}

enum wl_status wl_knob_parse(const struct wl_profile *profile, const char *text,
                             struct wl_knob *knob, struct wl_error *err)
{
    *knob = (struct wl_knob){0};
    size_t len = 0;
    for (; len + 1 < sizeof knob->name; len++) {
        if (!isalnum((uint8_t)text[len]) && text[len] != '-' && text[len] != '_')
            break;
        knob->name[len] = (char)tolower((uint8_t)text[len]);
    }
    if (len == 0 || (text[len] != '=' && text[len] != '\0'))
        return wl_fail(err, WL_ERR_USAGE,
                       "'%.80s' is not a name of up to %d letters, digits, '-' or '_' and its "
                       "values, as in fps=15,30,60",
                       text, WL_KNOB_NAME_SIZE - 1);
    const struct wl_knob *known = wl_profile_knob(profile, knob->name);
    if (known != NULL)
        *knob = *known;
    if (text[len] == '=')
        return read_values(knob, text + len + 1, err);
    if (knob->value_count == 0)
        return wl_fail(err, WL_ERR_USAGE,
                       "%s: give its values between commas, since profile '%s' does not%s",
                       knob->name, profile->name, knobs_of(profile).text);
    return WL_OK;
}

enum wl_status wl_knob_set_send(struct wl_knob *knob, const char *keys, struct wl_error *err)
{
    if (strstr(keys, "{}") == NULL)
        return wl_fail(err, WL_ERR_USAGE, "put {} where the value goes, as in :cap {}<CR>");
    if (!wl_text_copy(knob->send, sizeof knob->send, keys))
        return wl_fail(err, WL_ERR_USAGE, "the limit is %zu bytes", sizeof knob->send - 1);
    knob->run[0] = '\0';
    struct wl_keys parsed;
    for (size_t i = 0; i < knob->value_count; i++)
        if (wl_knob_keys(knob, knob->values[i], &parsed, err) != WL_OK)
            return WL_ERR_USAGE;
    return WL_OK;
}

enum wl_status wl_knob_set_run(struct wl_knob *knob, const char *command, struct wl_error *err)
{
    if (command[strspn(command, " \t")] == '\0')
        return wl_fail(err, WL_ERR_USAGE, "the command is empty");
    const bool takes_a_value = knob->value_count > 0;
    if (takes_a_value && strstr(command, "{}") != NULL && strstr(command, "WIRELAG_VALUE") == NULL)
        return wl_fail(err, WL_ERR_USAGE, "a command gets the value as \"$WIRELAG_VALUE\", not {}");
    if (!wl_text_copy(knob->run, sizeof knob->run, command))
        return wl_fail(err, WL_ERR_USAGE, "the limit is %zu bytes", sizeof knob->run - 1);
    knob->send[0] = '\0';
    return WL_OK;
}

enum wl_status wl_knob_require_setter(const struct wl_profile *profile, const struct wl_knob *knob,
                                      struct wl_error *err)
{
    if (knob->send[0] != '\0' || knob->run[0] != '\0' || knob->baud)
        return WL_OK;
    return wl_fail(err, WL_ERR_USAGE,
                   "profile '%s' has no knob '%s'%s; --send KEYS or --flash COMMAND sets a new one",
                   profile->name, knob->name, knobs_of(profile).text);
}

enum wl_status wl_profile_put_knob(struct wl_profile *profile, const struct wl_knob *knob,
                                   struct wl_error *err)
{
    if (wl_knob_require_setter(profile, knob, err) != WL_OK)
        return WL_ERR_USAGE;
    const struct wl_knob *known = wl_profile_knob(profile, knob->name);
    if (known == NULL && profile->knob_count == WL_PROFILE_MAX_KNOBS)
        return wl_fail(err, WL_ERR_USAGE, "a profile has at most %d knobs", WL_PROFILE_MAX_KNOBS);
    profile->knobs[known != NULL ? (size_t)(known - profile->knobs) : profile->knob_count++] =
        *knob;
    return WL_OK;
}

/* In whichever quotes the text lacks, so that its outer spaces and any " ;" are kept. */
static void put_setting(FILE *file, const char *key, const char *text)
{
    const char *quote = strchr(text, '"') == NULL ? "\"" : strchr(text, '\'') == NULL ? "'" : "";
    fprintf(file, "%s = %s%s%s\n", key, quote, text, quote);
}

static void put_profile(FILE *file, const struct wl_profile *profile, const struct wl_knob *knob)
{
    /* A relative path would count from the new file's folder. */
    char parent[PATH_MAX];
    const bool is_path = strpbrk(profile->name, "/.") != NULL && realpath(profile->name, parent);
    fputs("[profile]\n", file);
    put_setting(file, "extends", is_path ? parent : profile->name);
    fprintf(file, "\n[knob.%s]\nvalues =", knob->name);
    for (size_t i = 0; i < knob->value_count; i++)
        fprintf(file, " %s", knob->values[i]);
    fputs("\n", file);
    if (knob->send[0] != '\0')
        put_setting(file, "send", knob->send);
    else if (knob->run[0] != '\0')
        put_setting(file, "run", knob->run);
}

/* Some text has no spelling in an INI file, and a profile in a pipe cannot be extended. */
static enum wl_status check_saved(const struct wl_knob *knob, const char *path,
                                  struct wl_error *err)
{
    char whole_path[PATH_MAX];
    if (realpath(path, whole_path) == NULL)
        return wl_fail(err, WL_ERR_FILE, "cannot read %s: %s", path, strerror(errno));
    struct wl_profile *saved = malloc(sizeof *saved);
    if (saved == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    enum wl_status status = wl_profile_load(whole_path, saved, err);
    const struct wl_knob *read = status == WL_OK ? wl_profile_knob(saved, knob->name) : NULL;
    if (read != NULL && (read->value_count != knob->value_count ||
                         strcmp(read->send, knob->send) != 0 || strcmp(read->run, knob->run) != 0))
        status = wl_fail(err, WL_ERR_FILE, "a profile cannot hold this knob as it is written");
    free(saved);
    return status;
}

enum wl_status wl_profile_save_knob(const struct wl_profile *profile, const struct wl_knob *knob,
                                    const char *path, struct wl_error *err)
{
    FILE *file = fopen(path, "wxe");
    if (file == NULL)
        return wl_fail(err, WL_ERR_FILE, "cannot write %s: %s", path, strerror(errno));
    put_profile(file, profile, knob);
    enum wl_status status = WL_OK;
    if (fclose(file) != 0)
        status = wl_fail(err, WL_ERR_FILE, "cannot write %s: %s", path, strerror(errno));
    else
        status = check_saved(knob, path, err);
    if (status != WL_OK)
        unlink(path);
    return status;
}
