/* The overview and each command's help, wrapped for an 80-column terminal. */
#include "help.h"

#include <string.h>

#include "option.h"
#include "wirelag/text.h"

enum { WIDTH = 79, COMMAND_COLUMN = 14, OPTION_COLUMN = 28 };

const char wl_about_program[] =
    "wirelag shows how an editor at the far end of a serial line feels to type in. It puts the "
    "editor into insert mode, sends keys, and times the first byte of each answer (rtt), the byte "
    "that shows the key (visible) and the last byte (settle).";

const char wl_about_values[] =
    "Durations carry a unit: 250us, 80ms, 2s, 10m, 12h. Default options come from "
    "~/.config/wirelag/config.ini, and --no-FLAG undoes a flag that is set there.";

const char *wl_exit_status_meaning(size_t status)
{
    static const char *const meanings[] = {
        [WL_OK] = "done",
        [WL_CHECK_FAILED] = "a requested check failed",
        [WL_ERR_USAGE] = "bad usage",
        [WL_ERR_LINK] = "the link or the board failed",
        [WL_ERR_FILE] = "a file could not be read or written",
    };
    return status < WL_COUNT(meanings) ? meanings[status] : NULL;
}

const char *wl_option_help(const struct wl_option *option, char out[WL_OPTION_HELP_SIZE])
{
    wl_text_copy(out, WL_OPTION_HELP_SIZE, option->help);
    if (option->choices != NULL) {
        char names[512];
        wl_text_append(out, WL_OPTION_HELP_SIZE, ": %s",
                       wl_choices_join(option->choices, ", ", names, sizeof names));
    }
    if (option->repeats && strstr(option->help, "repeated") == NULL)
        wl_text_append(out, WL_OPTION_HELP_SIZE, "; may be repeated");
    if (option->fallback != NULL && option->fallback[0] != '\0')
        wl_text_append(out, WL_OPTION_HELP_SIZE, " (default: %s)", option->fallback);
    return out;
}

static int columns_of(const char *text, size_t len)
{
    int columns = 0;
    for (size_t i = 0; i < len; i++)
        columns += ((uint8_t)text[i] & 0xc0) != 0x80;
    return columns;
}

/* Writes a paragraph and its line end, starting at `column` and going on from `indent`. */
static void wrap(FILE *out, const char *text, int column, int indent)
{
    if (column > 0 && column + 2 > indent) {
        fputc('\n', out);
        column = 0;
    }
    while (*text != '\0') {
        const size_t len = strcspn(text, " \n");
        const int width = columns_of(text, len);
        if (column > indent && column + 1 + width > WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        const int gap = column < indent ? indent - column : column > 0;
        fprintf(out, "%*s%.*s", gap, "", (int)len, text);
        column += gap + width;
        text += len;
        for (; *text == ' ' || *text == '\n'; text++) {
            if (*text == '\n') {
                fputc('\n', out);
                column = 0;
            }
        }
    }
    fputc('\n', out);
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
        const int width = columns_of(text, len);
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
    wrap(out, wl_about_program, 0, 0);
    fputs("\nCommands:\n", out);
    const struct wl_command *command = NULL;
    for (size_t i = 0; (command = commands[i]) != NULL; i++)
        wrap(out, command->summary, fprintf(out, "  %s", command->name), COMMAND_COLUMN);
    fputs("\nExamples:\n"
          "  wirelag demo\n"
          "  wirelag live --port /dev/ttyUSB0 --baud 115200\n"
          "  wirelag help run\n"
          "  wirelag --version\n\n",
          out);
    wrap(out, wl_about_values, 0, 0);
    fputs("\nExit status:\n", out);
    for (size_t i = 0; wl_exit_status_meaning(i) != NULL; i++)
        fprintf(out, "  %zu  %s\n", i, wl_exit_status_meaning(i));
}

static void write_option(FILE *out, const struct wl_option *option)
{
    int column =
        option->letter != '\0' ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "      ");
    column += fprintf(out, "--%s", option->name);
    if (option->type != WL_OPTION_FLAG)
        column += fprintf(out, " %s", wl_option_value_name(option));
    char help[WL_OPTION_HELP_SIZE];
    wrap(out, wl_option_help(option, help), column, OPTION_COLUMN);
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
        for (const struct wl_option *option = group->options; option->name != NULL; option++)
            write_option(out, option);
    }
    fputs("\nExamples:\n", out);
    write_examples(out, command->example);
}
