/* The list of commands. */
#include "commands.h"

#include <string.h>

#include "wirelag/text.h"

static const struct wl_command *const commands[] = {
    &wl_cmd_demo,      &wl_cmd_live,    &wl_cmd_run,   &wl_cmd_sweep,    &wl_cmd_replay,
    &wl_cmd_report,    &wl_cmd_compare, &wl_cmd_spark, &wl_cmd_ports,    &wl_cmd_board,
    &wl_cmd_calibrate, &wl_cmd_listen,  &wl_cmd_help,  &wl_cmd_generate,
};

const struct wl_command *wl_command_at(size_t index)
{
    return index < WL_COUNT(commands) ? commands[index] : NULL;
}

const char *wl_command_name(size_t index)
{
    const struct wl_command *command = wl_command_at(index);
    return command != NULL ? command->name : NULL;
}

enum wl_status wl_command_find(const char *name, const struct wl_command **command,
                               struct wl_error *err)
{
    struct wl_suggestion suggestion = {.typed = name};
    for (size_t i = 0; (*command = wl_command_at(i)) != NULL; i++) {
        if (strcmp((*command)->name, name) == 0)
            return WL_OK;
        wl_suggest(&suggestion, (*command)->name);
    }
    if (suggestion.best != NULL)
        return wl_fail(err, WL_ERR_USAGE, "unknown command '%s'; did you mean '%s'?", name,
                       suggestion.best);
    return wl_fail(err, WL_ERR_USAGE, "unknown command '%.80s'; 'wirelag --help' lists them", name);
}
