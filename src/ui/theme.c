/* Finds and reads theme files. */
#include "wirelag/ui/theme.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "wirelag/base/ini.h"
#include "wirelag/base/text.h"

#define UNSET (-2) /* a colour that is left to the `text` style */

extern const struct wl_embedded wl_builtin_themes[];

static const char *const role_names[WL_ROLE_COUNT] = {
    "text",    "faint",  "border",   "title", "accent",  "selected", "rtt",
    "visible", "settle", "baseline", "good",  "warning", "bad"};
static const char *const colour_names[] = {"black", "red",     "green", "yellow",
                                           "blue",  "magenta", "cyan",  "white"};
static const char *const attribute_names[] = {"bold", "dim", "underline", "reverse"};

struct draft {
    struct wl_style styles[WL_ROLE_COUNT];
    int lines[WL_ROLE_COUNT]; /* where each was set, or 0 */
    const char *parent;       /* the text of the built-in theme that it extends, or NULL */
};

static int find_name(const char *const *names, size_t count, const char *word)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(names[i], word) == 0)
            return (int)i;
    return -1;
}

static int16_t parse_colour(const char *word)
{
    uint64_t number = 0;
    if (strcasecmp(word, "default") == 0)
        return WL_COLOUR_DEFAULT;
    if (wl_parse_u64(word, &number))
        return (int16_t)(number < 256 ? (int)number : UNSET);
    if (word[0] == '#' && strlen(word) == 7 && strspn(word + 1, "0123456789abcdefABCDEF") == 6)
        return wl_colour_nearest((uint32_t)strtoul(word + 1, NULL, 16));
    const bool bright = strncasecmp(word, "bright-", 7) == 0;
    const int basic = find_name(colour_names, WL_COUNT(colour_names), bright ? word + 7 : word);
    return (int16_t)(basic < 0 ? UNSET : basic + (bright ? 8 : 0));
}

static enum wl_status parse_style(const char *text, struct wl_style *style, struct wl_error *err)
{
    char words[WL_INI_MAX_LINE + 1];
    wl_text_copy(words, sizeof words, text);
    *style = (struct wl_style){UNSET, UNSET, 0};
    int16_t *colour = &style->ink;
    char *rest = NULL;
    char *word = strtok_r(words, " \t,", &rest);
    if (word == NULL)
        return wl_fail(err, WL_ERR_FILE, "the style is empty; write one such as 'blue bold'");
    for (; word != NULL; word = strtok_r(NULL, " \t,", &rest)) {
        const int attribute = find_name(attribute_names, WL_COUNT(attribute_names), word);
        if (attribute >= 0) {
            style->attributes |= (uint16_t)(1U << attribute);
        } else if (strcasecmp(word, "on") == 0) {
            colour = &style->paper;
        } else if (parse_colour(word) == UNSET) {
            return wl_fail(err, WL_ERR_FILE,
                           "'%s' is not a colour (a name, 0 to 255, or #rrggbb), nor bold, dim, "
                           "underline or reverse",
                           word);
        } else if (*colour != UNSET) {
            return wl_fail(err, WL_ERR_FILE,
                           "'%s' is one colour too many; write a background as in 'white on blue'",
                           word);
        } else {
            *colour = parse_colour(word);
        }
    }
    if (*colour == UNSET && colour == &style->paper)
        return wl_fail(err, WL_ERR_FILE, "'on' needs a background colour after it");
    return WL_OK;
}

static enum wl_status fail_unknown_key(const char *key, struct wl_error *err)
{
    struct wl_suggestion near = {.typed = key};
    char all[256] = "extends";
    wl_suggest(&near, "extends");
    for (size_t i = 0; i < WL_ROLE_COUNT; i++) {
        wl_suggest(&near, role_names[i]);
        wl_text_append(all, sizeof all, ", %s", role_names[i]);
    }
    if (near.best != NULL)
        return wl_fail(err, WL_ERR_FILE, "unknown key '%s'; did you mean '%s'?", key, near.best);
    return wl_fail(err, WL_ERR_FILE, "unknown key '%s'; a theme has %s", key, all);
}

static const char *builtin_text(const char *name)
{
    for (const struct wl_embedded *theme = wl_builtin_themes; theme->name != NULL; theme++)
        if (strcasecmp(theme->name, name) == 0)
            return theme->text;
    return NULL;
}

static enum wl_status fail_unknown_theme(const char *name, bool only_builtin, struct wl_error *err)
{
    char all[320] = "";
    char each[64];
    for (size_t i = 0; wl_theme_name_at(i, each, sizeof each); i++)
        if (!only_builtin || builtin_text(each) != NULL)
            wl_text_append(all, sizeof all, "%s%s", i > 0 ? ", " : "", each);
    return wl_fail(err, WL_ERR_USAGE, "there is no %stheme '%.80s'; choose from %s",
                   only_builtin ? "built-in " : "", name, all);
}

static enum wl_status take_entry(void *context, const struct wl_ini_entry *entry,
                                 struct wl_error *err)
{
    struct draft *draft = context;
    if (strcmp(entry->section, "theme") != 0)
        return wl_fail(err, WL_ERR_FILE, "'%s' must stand under the heading [theme]", entry->key);
    if (strcmp(entry->key, "extends") == 0) {
        draft->parent = builtin_text(entry->value);
        return draft->parent != NULL ? WL_OK : fail_unknown_theme(entry->value, true, err);
    }
    const int role = find_name(role_names, WL_ROLE_COUNT, entry->key);
    if (role < 0)
        return fail_unknown_key(entry->key, err);
    if (draft->lines[role] != 0)
        return wl_fail(err, WL_ERR_FILE, "'%s' was already set on line %d", entry->key,
                       draft->lines[role]);
    draft->lines[role] = entry->line;
    return parse_style(entry->value, &draft->styles[role], err);
}

/* Fills in what the draft leaves out: whole styles from its parent, colours from `text`. */
static enum wl_status complete(const struct draft *draft, const char *name, struct wl_theme *theme,
                               struct wl_error *err)
{
    struct draft parent = {0};
    const char *text = draft->parent != NULL ? draft->parent : builtin_text("default");
    if (wl_ini_parse_text("built-in theme", text, take_entry, &parent, err) != WL_OK)
        return WL_ERR_FILE;
    struct wl_style plain = {WL_COLOUR_DEFAULT, WL_COLOUR_DEFAULT, 0};
    bool sets_any = draft->parent != NULL;
    struct wl_theme made = {0};
    for (size_t role = 0; role < WL_ROLE_COUNT; role++) {
        struct wl_style style = draft->lines[role] != 0 ? draft->styles[role] : parent.styles[role];
        if (style.ink == UNSET)
            style.ink = plain.ink;
        if (style.paper == UNSET)
            style.paper = plain.paper;
        if (role == WL_ROLE_TEXT)
            plain = style;
        made.styles[role] = style;
        made.coloured |= style.ink != WL_COLOUR_DEFAULT || style.paper != WL_COLOUR_DEFAULT;
        sets_any |= draft->lines[role] != 0;
    }
    if (!sets_any)
        return wl_fail(err, WL_ERR_FILE, "%s sets no style; a theme has a [theme] section", name);
    const char *slash = strrchr(name, '/');
    wl_text_copy(made.name, sizeof made.name, slash != NULL ? slash + 1 : name);
    *theme = made;
    return WL_OK;
}

enum wl_status wl_theme_load(const char *name_or_path, struct wl_theme *theme, struct wl_error *err)
{
    struct draft draft = {0};
    char path[WL_PATH_SIZE];
    enum wl_status status = WL_OK;
    if (strchr(name_or_path, '/') == NULL && wl_config_find("themes", name_or_path, path))
        status = wl_ini_parse_file(path, take_entry, &draft, err);
    else if (builtin_text(name_or_path) != NULL)
        draft.parent = builtin_text(name_or_path);
    else if (strpbrk(name_or_path, "/.") != NULL || access(name_or_path, F_OK) == 0)
        status = wl_ini_parse_file(name_or_path, take_entry, &draft, err);
    else
        status = fail_unknown_theme(name_or_path, false, err);
    return status == WL_OK ? complete(&draft, name_or_path, theme, err) : status;
}

const char *wl_theme_builtin_name(size_t index)
{
    const struct wl_embedded *theme = wl_builtin_themes;
    for (; theme->name != NULL && index > 0; index--)
        theme++;
    return theme->name;
}

/* A file that replaces a built-in theme is already listed under that one's name. */
bool wl_theme_name_at(size_t index, char *out, size_t size)
{
    size_t count = 0;
    for (; wl_theme_builtin_name(count) != NULL && count <= index; count++)
        wl_text_copy(out, size, wl_theme_builtin_name(count));
    char folder[WL_PATH_SIZE];
    struct dirent **files = NULL;
    const int found =
        wl_config_path("themes", folder) ? scandir(folder, &files, NULL, alphasort) : 0;
    for (int i = 0; i < found; free(files[i++])) {
        if (count > index || fnmatch("*.ini", files[i]->d_name, FNM_PERIOD) != 0)
            continue;
        snprintf(out, size, "%.*s", (int)strlen(files[i]->d_name) - 4, files[i]->d_name);
        count += wl_embedded_text(wl_builtin_themes, out) == NULL;
    }
    free(files);
    return count > index;
}
