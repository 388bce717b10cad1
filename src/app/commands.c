/* The list of commands. */
#include "commands.h"

#include <string.h>

#include "wirelag/text.h"

#pragma weak wl_cmd_demo
#pragma weak wl_cmd_live
#pragma weak wl_cmd_run
#pragma weak wl_cmd_sweep
#pragma weak wl_cmd_replay
#pragma weak wl_cmd_report
#pragma weak wl_cmd_compare
#pragma weak wl_cmd_spark
#pragma weak wl_cmd_ports
#pragma weak wl_cmd_board
#pragma weak wl_cmd_calibrate
#pragma weak wl_cmd_listen

static const struct wl_command *const commands[] = {
    &wl_cmd_demo,      &wl_cmd_live,    &wl_cmd_run,   &wl_cmd_sweep,    &wl_cmd_replay,
    &wl_cmd_report,    &wl_cmd_compare, &wl_cmd_spark, &wl_cmd_ports,    &wl_cmd_board,
    &wl_cmd_calibrate, &wl_cmd_listen,  &wl_cmd_help,  &wl_cmd_generate,
};

const struct wl_command *wl_command_at(size_t index)
{
    for (size_t i = 0; i < WL_COUNT(commands); i++)
        if (commands[i] != NULL && index-- == 0)
            return commands[i];
    return NULL;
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
