/* How to drive one editor, and the knobs that change its board. */
#pragma once

#include <stdbool.h>

#include "wirelag/base/error.h"
#include "wirelag/base/keys.h"

#define WL_PROFILE_MAX_FILES 8 /* in one chain of `extends` */
#define WL_PROFILE_MAX_KNOBS 16
#define WL_PROFILE_MAX_ACTIONS 8
#define WL_KNOB_MAX_VALUES 32
#define WL_KNOB_NAME_SIZE 32
#define WL_KNOB_VALUE_SIZE 32

/* [knob.NAME]. It has `send` or `run`, or neither if it only moves the host's baud rate. */
struct wl_knob {
    char name[WL_KNOB_NAME_SIZE];
    char values[WL_KNOB_MAX_VALUES][WL_KNOB_VALUE_SIZE];
    size_t value_count;
    char send[512];    /* key notation, with {} where the value goes */
    char run[1024];    /* a shell command, which gets the value only as $WIRELAG_VALUE */
    char refusal[128]; /* text that the board shows when it rejects a value; may be empty */
    bool baud;         /* the host's side of the line moves to the value too */
};

/* [action.NAME]: a workload of the user's own. */
struct wl_action {
    char name[WL_KNOB_NAME_SIZE];
    struct wl_keys setup; /* once, before the samples */
    struct wl_keys keys;  /* what follows its last wait is timed */
    struct wl_keys undo;  /* after each sample */
    struct wl_keys teardown;
};

enum wl_edit_key {
    WL_EDIT_KEY_UP,
    WL_EDIT_KEY_DOWN,
    WL_EDIT_KEY_LEFT,
    WL_EDIT_KEY_RIGHT,
    WL_EDIT_KEY_HOME,
    WL_EDIT_KEY_END,
    WL_EDIT_KEY_PAGE_UP,
    WL_EDIT_KEY_PAGE_DOWN,
    WL_EDIT_KEY_NEWLINE,
    WL_EDIT_KEY_COUNT,
};

/* [profile]. Plain data: copy it freely. */
struct wl_profile {
    char name[256];         /* as it was asked for */
    bool screen;            /* false: no handshake and no screen, only bytes are timed */
    bool detect;            /* `enter` is sent only if letters do not show without it */
    bool own_enter;         /* the user wrote it, so it may press Enter at a prompt */
    struct wl_keys enter;   /* from any state into insert mode */
    struct wl_keys leave;   /* out of insert mode; empty for an editor without modes */
    struct wl_keys resume;  /* after `leave`, back into insert mode at the same place */
    struct wl_keys erase;   /* removes the character before the cursor */
    struct wl_keys ignored; /* keys that draw nothing in insert mode; may be empty */
    struct wl_keys redraw;  /* after `leave`, has the whole screen drawn; may be empty */
    char start_at[64];      /* how the prompt ends at which the editor is started; may be empty */
    struct wl_keys start;   /* the keys that do that */
    struct wl_keys keys[WL_EDIT_KEY_COUNT]; /* in insert mode; each may be empty */
    struct wl_action actions[WL_PROFILE_MAX_ACTIONS];
    size_t action_count;
    struct wl_knob knobs[WL_PROFILE_MAX_KNOBS];
    size_t knob_count;
};

/* Loads a built-in profile, one from the config folder, or a file. An unknown name fails with
 * WL_ERR_USAGE, an unreadable or faulty file with WL_ERR_FILE. */
enum wl_status wl_profile_load(const char *name_or_path, struct wl_profile *profile,
                               struct wl_error *err);

/* The built-in profiles' names by index, then NULL. */
const char *wl_profile_builtin_name(size_t index);

/* NULL if there is none of that name. */
const struct wl_knob *wl_profile_knob(const struct wl_profile *profile, const char *name);
const struct wl_action *wl_profile_action(const struct wl_profile *profile, const char *name);

/* Reads "fps=15,30,60", or a name alone. It starts from the profile's knob of that name, if there
 * is one. These six fail with WL_ERR_USAGE, or for a file with WL_ERR_FILE. */
enum wl_status wl_knob_parse(const struct wl_profile *profile, const char *text,
                             struct wl_knob *knob, struct wl_error *err);

/* Either way of setting a knob replaces the one that it had. */
enum wl_status wl_knob_set_send(struct wl_knob *knob, const char *keys, struct wl_error *err);
enum wl_status wl_knob_set_run(struct wl_knob *knob, const char *command, struct wl_error *err);

enum wl_status wl_knob_require_setter(const struct wl_profile *profile, const struct wl_knob *knob,
                                      struct wl_error *err);

/* Adds a knob, or replaces the one of its name. */
enum wl_status wl_profile_put_knob(struct wl_profile *profile, const struct wl_knob *knob,
                                   struct wl_error *err);

/* Writes a new file: a profile that extends this one by the knob. */
enum wl_status wl_profile_save_knob(const struct wl_profile *profile, const struct wl_knob *knob,
                                    const char *path, struct wl_error *err);

/* Checks a value, which need not be one of the knob's own, and gives the keys that set it (none
 * without `send`). The value goes in as literal text, never as notation. Fails with WL_ERR_USAGE.
 */
enum wl_status wl_knob_keys(const struct wl_knob *knob, const char *value, struct wl_keys *keys,
                            struct wl_error *err);
