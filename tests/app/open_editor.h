/* A real editor that was open before wirelag came, and that saves its file after wirelag has gone.
 * wirelag sees only a pty, as it would see a board's port. */
#pragma once

#include "support/process.h"

struct editor_setup {
    const char *command; /* the file's name is added */
    const char *text;
    const char *before; /* keys that the user had pressed; a comma is a pause */
    const char *save;   /* likewise */
    int columns;        /* 0: 80x24 */
    int rows;
};

struct open_editor {
    char folder[32]; /* in the scratch folder */
    pid_t relay;
    struct process run;
};

/* Starts the editor and then `wirelag run --json OPTIONS`, which traces to session.csv in the
 * folder. It does not wait for either, so that many can run side by side. */
struct open_editor open_editor_start(const struct editor_setup *setup, const char *options);

/* Waits for the run and for the editor. `saved` gets the file, to be freed, or NULL if the editor
 * did not save it. */
struct result open_editor_finish(const struct open_editor *editor, char **saved);
