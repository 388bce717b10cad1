/* The man page, wirelag(1). */
#include <string.h>

#include "help.h"
#include "option.h"
#include "wirelag/text.h"

/* Writes text that roff prints as it stands, so that options and quotes can be copied from it. */
static void write_text(FILE *out, const char *text)
{
    for (bool line_start = true; *text != '\0';) {
        uint32_t code = '?';
        const size_t len = wl_utf8_decode(text, strlen(text), &code);
        text += len > 0 ? len : 1;
        if (code == '.' && line_start)
            fputs("\\&.", out);
        else if (code == '\\')
            fputs("\\e", out);
        else if (code == '-')
            fputs("\\-", out);
        else if (code == '\'')
            fputs("\\(aq", out);
        else if (code == '~')
            fputs("\\(ti", out);
        else if (code >= 0x80)
            fprintf(out, "\\[u%04X]", (unsigned)code);
        else
            fputc((int)code, out);
        line_start = code == '\n';
    }
}

static void write_line(FILE *out, const char *before, const char *text)
{
    fputs(before, out);
    write_text(out, text);
    fputc('\n', out);
}

static void write_options(FILE *out, const struct wl_option_group *group)
{
    for (const struct wl_option *option = group->options; option->name != NULL; option++) {
        fputs(".TP\n", out);
        if (option->letter != '\0')
            fprintf(out, "\\fB\\-%c\\fR, ", option->letter);
        fputs("\\fB\\-\\-", out);
        write_text(out, option->name);
        if (option->type != WL_OPTION_FLAG) {
            fputs(" \\fI", out);
            write_text(out, wl_option_value_name(option));
        }
        char help[WL_OPTION_HELP_SIZE];
        write_line(out, "\\fR\n", wl_option_help(option, help));
    }
}

static const struct wl_command *first_user(const struct wl_command *const *commands,
                                           const struct wl_option_group *group)
{
    const struct wl_command *command = NULL;
    for (size_t i = 0; (command = commands[i]) != NULL; i++)
        for (size_t j = 0; wl_group_at(command, j) != NULL; j++)
            if (wl_group_at(command, j) == group)
                return command;
    return NULL;
}

static void write_command(FILE *out, const struct wl_command *const *commands,
                          const struct wl_command *command)
{
    fprintf(out, ".SS wirelag %s \\fR[\\fIOPTION\\fR...]", command->name);
    write_line(out, " ", command->operands != NULL ? command->operands : "");
    write_line(out, "", command->description);
    const struct wl_option_group *group = NULL;
    for (size_t i = 0; (group = wl_group_at(command, i)) != &wl_common_options; i++) {
        const struct wl_command *first = first_user(commands, group);
        fputs(".PP\n", out);
        write_text(out, group->title);
        if (first != NULL && first != command) {
            fprintf(out, ": as for\n.BR \"wirelag %s\" .\n", first->name);
        } else {
            fputs(":\n", out);
            write_options(out, group);
        }
    }
    fputs(".PP\nExamples:\n.RS 2\n.nf\n", out);
    write_text(out, command->example);
    const bool ends_line = command->example[strlen(command->example) - 1] == '\n';
    fprintf(out, "%s.fi\n.RE\n", ends_line ? "" : "\n");
}

static void write_terms(FILE *out, const char *heading, const char *const terms[][2])
{
    fprintf(out, ".SH %s\n", heading);
    for (size_t i = 0; terms[i][0] != NULL; i++) {
        write_line(out, ".TP\n.B ", terms[i][0]);
        write_line(out, "", terms[i][1]);
    }
}

void wl_write_man_page(FILE *out, const struct wl_command *const *commands)
{
    static const char *const files[][2] = {
        {"~/.config/wirelag/config.ini",
         "Default options, as 'name = value' lines. Those before any heading hold for every "
         "command "
         "that has the option, and those under a heading such as [run] for that command alone."},
        {"~/.config/wirelag/profiles/NAME.ini", "A profile of your own, for --profile NAME."},
        {"~/.config/wirelag/themes/NAME.ini", "A theme of your own, for --theme NAME."},
        {NULL, NULL},
    };
    static const char *const variables[][2] = {
        {"XDG_CONFIG_HOME", "Stands in for ~/.config."},
        {"NO_COLOR", "When it is set and not empty, the console draws without colour."},
        {"WIRELAG_VALUE", "Set by wirelag for a knob's command, to the value that is wanted."},
        {NULL, NULL},
    };

    fputs(".TH WIRELAG 1 \"\" \"wirelag " WIRELAG_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
          ".SH NAME\nwirelag \\- measure keystroke latency of an editor over a serial line\n"
          ".SH SYNOPSIS\n.B wirelag\n.I COMMAND\n.RI [ OPTION ...]\n.br\n"
          ".B wirelag \\-\\-help\n|\n.B \\-\\-version\n",
          out);
    write_line(out, ".SH DESCRIPTION\n", wl_about_program);
    write_line(out, ".PP\n", wl_about_values);
    fputs(".SH OPTIONS\nEvery command takes these:\n", out);
    write_options(out, &wl_common_options);
    fputs(".SH COMMANDS\n", out);
    for (size_t i = 0; commands[i] != NULL; i++)
        write_command(out, commands, commands[i]);
    fputs(".SH EXIT STATUS\n", out);
    for (size_t i = 0; wl_exit_status_meaning(i) != NULL; i++)
        fprintf(out, ".TP\n.B %zu\n%s\n", i, wl_exit_status_meaning(i));
    write_terms(out, "ENVIRONMENT", variables);
    write_terms(out, "FILES", files);
    fputs(".SH SEE ALSO\nThe manual's other pages are installed in\n"
          ".IR share/doc/wirelag/docs .\n",
          out);
}
