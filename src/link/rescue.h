/* The files in which an editor keeps unsaved changes when it is hung up on. Quitting it by keys
 * would leave none, but some settings make those keys save. So the files are named beforehand, and
 * removed afterwards. None is a file that held anything of the user's. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

/* Zeroed, it is empty. Files past its room stay. */
struct wl_rescue_files {
    size_t count;
    char *paths[64];
};

/* Notes the names that the process would give such files, of those that no file has yet. `words` is
 * its command line, with a NUL after each. */
void wl_rescue_watch_process(struct wl_rescue_files *files, pid_t pid, const char *folder,
                             FILE *words);

/* Notes the file if it is that process's own swap file. */
void wl_rescue_watch_open_file(struct wl_rescue_files *files, pid_t pid, const char *path);

/* Removes the files, and leaves the list empty. */
void wl_rescue_remove(struct wl_rescue_files *files);
