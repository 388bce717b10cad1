/* The list of commands. */
#include "commands.h"

const struct wl_command *const wl_commands[] = {
    &wl_cmd_demo,      &wl_cmd_live,    &wl_cmd_run,   &wl_cmd_sweep,    &wl_cmd_replay,
    &wl_cmd_report,    &wl_cmd_compare, &wl_cmd_spark, &wl_cmd_ports,    &wl_cmd_board,
    &wl_cmd_calibrate, &wl_cmd_listen,  &wl_cmd_help,  &wl_cmd_generate, NULL,
};
