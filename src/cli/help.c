/* The overview, a command's help and the man page, written from the option tables. */
#include <string.h>

#include "option.h"

enum { WIDTH = 79, COMMAND_COLUMN = 14, OPTION_COLUMN = 28 };

static const char about_program[] =
    "wirelag shows how an editor at the far end of a serial line feels to type in. It puts the "
    "editor into insert mode, sends keys, and times the first byte of each answer (rtt), the byte "
    "that shows the key (visible) and the last byte (settle).";

static const char about_values[] =
    "Durations carry a unit: 250us, 80ms, 2s, 10m, 12h. Default options come from "
    "~/.config/wirelag/config.ini, and --no-FLAG undoes a flag that is set there.";

static const char *const exit_statuses[] = {
    [WL_OK] = "done",
    [WL_CHECK_FAILED] = "a requested check failed",
    [WL_ERR_USAGE] = "bad usage",
    [WL_ERR_LINK] = "the link or the board failed",
    [WL_ERR_FILE] = "a file could not be read or written",
};

static struct wl_phrase option_help(const struct wl_option *option)
{
    struct wl_phrase help = wl_phrase("%s", option->help);
    if (option->choices != NULL)
        wl_phrase_add(&help, ": %s", wl_choices_join(option->choices, ", ").text);
    if (option->repeats && strstr(option->help, "repeated") == NULL)
        wl_phrase_add(&help, "; may be repeated");
    if (option->fallback != NULL && option->fallback[0] != '\0')
        wl_phrase_add(&help, " (default: %s)", option->fallback);
    return help;
}

/* Writes an indented paragraph, on a new line if the `column`s already written are in the way. */
static void wrap(FILE *out, const char *text, int column, int indent)
{
    const bool below = column > 0 && column + 2 > indent;
    fprintf(out, "%s%*s", below ? "\n" : "", below ? indent : indent - column, "");
    wl_put_wrapped(out, text, indent, indent, WIDTH);
}

/* The length of a shell word, together with its value if it is an option. */
static size_t piece_len(const char *text)
{
    char quote = '\0';
    size_t len = 0;
    for (; text[len] != '\0' && text[len] != '\n'; len++) {
        if (quote == '\0' && text[len] == ' ' && (text[0] != '-' || text[len + 1] == '-'))
            break;
        if (text[len] == quote)
            quote = '\0';
        else if (quote == '\0' && (text[len] == '\'' || text[len] == '"'))
            quote = text[len];
    }
    return len;
}

/* Long lines are broken so that they can still be pasted into a shell. */
static void write_examples(FILE *out, const char *text)
{
    for (int column = 0; *text != '\0';) {
        const size_t len = piece_len(text);
        const bool is_last = text[len] != ' ';
        const int width = wl_columns(text, len, false);
        if (column == 0)
            column = fprintf(out, " ");
        else if (column + 1 + width + (is_last ? 0 : 2) > WIDTH)
            column = fprintf(out, " \\\n     ") - 3;
        fprintf(out, " %.*s%s", (int)len, text, is_last ? "\n" : "");
        column = is_last ? 0 : column + 1 + width;
        text += len + (text[len] != '\0');
    }
}

void wl_write_overview(FILE *out, const struct wl_command *const *commands)
{
    fputs("Usage: wirelag COMMAND [OPTION...]\n\n", out);
    wrap(out, about_program, 0, 0);
    fputs("\nCommands:\n", out);
    for (; *commands != NULL; commands++)
        wrap(out, (*commands)->summary, fprintf(out, "  %s", (*commands)->name), COMMAND_COLUMN);
    fputs("\nExamples:\n"
          "  wirelag demo\n"
          "  wirelag live --port /dev/ttyUSB0 --baud 115200\n"
          "  wirelag help run\n"
          "  wirelag --version\n\n",
          out);
    wrap(out, about_values, 0, 0);
    fputs("\nExit status:\n", out);
    for (size_t i = 0; i < WL_COUNT(exit_statuses); i++)
        fprintf(out, "  %zu  %s\n", i, exit_statuses[i]);
}

void wl_write_command_help(FILE *out, const struct wl_command *command)
{
    fprintf(out, "Usage: wirelag %s [OPTION...]%s%s\n\n", command->name,
            command->operands != NULL ? " " : "",
            command->operands != NULL ? command->operands : "");
    wrap(out, command->description, 0, 0);
    const struct wl_option_group *group = NULL;
    const char *title = "";
    for (size_t i = 0; (group = wl_group_at(command, i)) != NULL; i++) {
        if (strcmp(group->title, title) != 0)
            fprintf(out, "\n%s:\n", group->title);
        title = group->title;
        for (const struct wl_option *option = group->options; option->name != NULL; option++) {
            int column = option->letter != '\0' ? fprintf(out, "  -%c, ", option->letter)
                                                : fprintf(out, "      ");
            column += fprintf(out, "--%s", option->name);
            if (option->type != WL_OPTION_FLAG)
                column += fprintf(out, " %s", wl_option_value_name(option));
            wrap(out, option_help(option).text, column, OPTION_COLUMN);
        }
    }
    fputs("\nExamples:\n", out);
    write_examples(out, command->example);
}

/* Writes `markup`, then text that roff prints as it stands, so that it can be copied to a shell. */
static void write_text(FILE *out, const char *markup, const char *text)
{
    static const char *const escapes[0x80] = {
        ['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq", ['~'] = "\\(ti"};
    fputs(markup, out);
    for (uint32_t last = '\n', code = 0; *text != '\0'; last = code) {
        code = wl_next_character(&text);
        if (code >= 0x80)
            fprintf(out, "\\[u%04X]", (unsigned)code);
        else if (escapes[code] != NULL)
            fputs(escapes[code], out);
        else
            fprintf(out, "%s%c", code == '.' && last == '\n' ? "\\&" : "", (int)code);
    }
}

static void write_options(FILE *out, const struct wl_option_group *group)
{
    for (const struct wl_option *option = group->options; option->name != NULL; option++) {
        fputs("\n.TP\n", out);
        if (option->letter != '\0')
            fprintf(out, "\\fB\\-%c\\fR, ", option->letter);
        write_text(out, "\\fB\\-\\-", option->name);
        if (option->type != WL_OPTION_FLAG)
            write_text(out, " \\fI", wl_option_value_name(option));
        write_text(out, "\\fR\n", option_help(option).text);
    }
}

static const struct wl_command *first_user(const struct wl_command *const *commands,
                                           const struct wl_option_group *group)
{
    for (; *commands != NULL; commands++)
        for (size_t i = 0; wl_group_at(*commands, i) != NULL; i++)
            if (wl_group_at(*commands, i) == group)
                return *commands;
    return NULL;
}

static void write_command(FILE *out, const struct wl_command *const *commands,
                          const struct wl_command *command)
{
    fprintf(out, "\n.SS wirelag %s \\fR[\\fIOPTION\\fR...]", command->name);
    write_text(out, " ", command->operands != NULL ? command->operands : "");
    write_text(out, "\n", command->description);
    const struct wl_option_group *group = NULL;
    for (size_t i = 0; (group = wl_group_at(command, i)) != &wl_common_options; i++) {
        const struct wl_command *first = first_user(commands, group);
        write_text(out, "\n.PP\n", group->title);
        fputc(':', out);
        if (first != NULL && first != command)
            fprintf(out, " as for\n.BR \"wirelag %s\" .", first->name);
        else
            write_options(out, group);
    }
    write_text(out, "\n.PP\nExamples:\n.RS 2\n.nf\n", command->example);
    const bool ends_line = command->example[strlen(command->example) - 1] == '\n';
    fprintf(out, "%s.fi\n.RE", ends_line ? "" : "\n");
}

static const char man_page_end[] =
    "\n.SH ENVIRONMENT\n"
    ".TP\n.B XDG_CONFIG_HOME\nStands in for \\(ti/.config.\n"
    ".TP\n.B XDG_STATE_HOME\nStands in for \\(ti/.local/state.\n"
    ".TP\n.B NO_COLOR\nWhen it is set and not empty, the console draws without colour.\n"
    ".TP\n.B WIRELAG_VALUE\nSet by wirelag for a knob\\(aqs command, to the value that is wanted.\n"
    ".SH FILES\n"
    ".TP\n.B \\(ti/.config/wirelag/config.ini\n"
    "Default options, as \\(aqname = value\\(aq lines. Those before any heading hold for every "
    "command that has the option, and those under a heading such as [run] for that command alone.\n"
    ".TP\n.B \\(ti/.config/wirelag/profiles/NAME.ini\n"
    "A profile of your own, for \\-\\-profile NAME.\n"
    ".TP\n.B \\(ti/.config/wirelag/themes/NAME.ini\nA theme of your own, for \\-\\-theme NAME.\n"
    ".TP\n.B \\(ti/.local/state/wirelag/\nThe latest sessions of live; the oldest are removed.\n"
    ".SH SEE ALSO\nThe manual's other pages are installed in\n.IR share/doc/wirelag/docs .\n";

void wl_write_man_page(FILE *out, const struct wl_command *const *commands)
{
    fputs(".TH WIRELAG 1 \"\" \"wirelag " WIRELAG_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
          ".SH NAME\nwirelag \\- measure keystroke latency of an editor over a serial line\n"
          ".SH SYNOPSIS\n.B wirelag\n.I COMMAND\n.RI [ OPTION ...]\n.br\n"
          ".B wirelag \\-\\-help\n|\n.B \\-\\-version\n",
          out);
    write_text(out, ".SH DESCRIPTION\n", about_program);
    write_text(out, "\n.PP\n", about_values);
    fputs("\n.SH OPTIONS\nEvery command takes these:", out);
    write_options(out, &wl_common_options);
    fputs("\n.SH COMMANDS", out);
    for (size_t i = 0; commands[i] != NULL; i++)
        write_command(out, commands, commands[i]);
    fputs("\n.SH EXIT STATUS", out);
    for (size_t i = 0; i < WL_COUNT(exit_statuses); i++)
        fprintf(out, "\n.TP\n.B %zu\n%s", i, exit_statuses[i]);
    fputs(man_page_end, out);
}
