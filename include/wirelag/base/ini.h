/* INI text, however it was saved: profiles, themes and the config file all come through here.
 * Any encoding that decode.h reads and any line end will do, and indentation means nothing. A line
 * is `[section]`, `key = value`, `key: value`, or a comment that starts with ';' or '#'. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "wirelag/base/error.h"

#define WL_INI_MAX_BYTES (1024 * 1024)
#define WL_INI_MAX_LINE 4096 /* bytes; a comment may be longer */
#define WL_INI_MAX_NAME 48   /* bytes in a section's name or a key */
#define WL_PATH_SIZE 4096

/* A file compiled into the program; see src/embed.cmake. */
struct wl_embedded {
    const char *name;
    const char *text;
};

/* The text of that name in a table that a null name ends, or NULL. */
const char *wl_embedded_text(const struct wl_embedded *table, const char *name);

/* The strings are trimmed, and last only as long as the call. */
struct wl_ini_entry {
    const char *section;  /* in lower case; empty before the first heading */
    const char *key;      /* in lower case */
    const char *value;    /* without a comment (" ;..." or " # ...") or enclosing quotes */
    const char *verbatim; /* the same with no comment cut off, for shell commands */
    int line;
    int section_line; /* of the heading, or 0 */
};

/* Called for each key in order, repeated ones too. Any status but WL_OK ends the parse; `err` then
 * holds only the cause. */
typedef enum wl_status (*wl_ini_handler)(void *context, const struct wl_ini_entry *entry,
                                         struct wl_error *err);

/* Both fail with WL_ERR_FILE, as "PATH:LINE: cause". For text, `name` stands in for the path. */
enum wl_status wl_ini_parse_file(const char *path, wl_ini_handler handler, void *context,
                                 struct wl_error *err);
enum wl_status wl_ini_parse_text(const char *name, const char *text, wl_ini_handler handler,
                                 void *context, struct wl_error *err);

/* Writes the path of `relative`, such as "themes", under $XDG_CONFIG_HOME/wirelag or else
 * ~/.config/wirelag. It need not exist. False if there is no home or the path is too long. */
bool wl_config_path(const char *relative, char out[WL_PATH_SIZE]);

/* Whether FOLDER/NAME.ini exists there, and its path. */
bool wl_config_find(const char *folder, const char *name, char out[WL_PATH_SIZE]);

/* Copies a path that no shell has seen, with the home folder for a leading "~/". False if it had to
 * be cut. */
bool wl_path_expand(const char *path, char *out, size_t size);
