/* Completion scripts for bash and zsh. Neither runs wirelag, so a Tab never touches a port. */
#include <string.h>

#include "option.h"

static void write_bash_offer(FILE *out, const char *(*choices)(size_t index), bool files)
{
    fprintf(out, "words='%s'%s ;;\n", wl_choices_join(choices, " ").text,
            files ? " files=yes" : "");
}

static void write_bash_command(FILE *out, const struct wl_command *command)
{
    const struct wl_option *option = NULL;
    fprintf(out, "    %s)\n        options='", command->name);
    for (size_t i = 0; (option = wl_option_at(command, i)) != NULL; i++)
        fprintf(out, "%s--%s", i > 0 ? " " : "", option->name);
    fputs("'\n        case $previous in\n", out);
    for (size_t i = 0; (option = wl_option_at(command, i)) != NULL; i++) {
        if (option->type == WL_OPTION_FLAG)
            continue;
        fprintf(out, "        --%s", option->name);
        if (option->letter != '\0')
            fprintf(out, " | -%c", option->letter);
        fputs(") ", out);
        write_bash_offer(out, option->choices, wl_option_takes_file(option));
    }
    if (command->max_operands > 0) {
        fputs("        *) [[ $word == -* ]] && words=$options || ", out);
        write_bash_offer(out, command->operand_choices, command->operand_choices == NULL);
    } else {
        fputs("        *) words=$options ;;\n", out);
    }
    fputs("        esac\n        ;;\n", out);
}

void wl_write_bash_completion(FILE *out, const struct wl_command *const *commands)
{
    struct wl_phrase names = {""};
    for (size_t i = 0; commands[i] != NULL; i++)
        wl_list_add(&names, " ", commands[i]->name);
    fprintf(out,
            "# bash completion for wirelag " WIRELAG_VERSION "\n"
            "_wirelag() {\n"
            "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}\n"
            "    local command=${COMP_WORDS[1]} options= words= files=\n"
            "    # bash splits --name=value into three words.\n"
            "    if [[ $word == = ]]; then\n"
            "        word=\n"
            "    elif [[ $previous == = ]]; then\n"
            "        previous=${COMP_WORDS[COMP_CWORD-2]}\n"
            "    fi\n"
            "    ((COMP_CWORD > 1)) || command=\n"
            "    case $command in\n"
            "    '') [[ $word == -* ]] && words='--help --version' || words='%s' ;;\n",
            names.text);
    for (size_t i = 0; commands[i] != NULL; i++)
        write_bash_command(out, commands[i]);
    fputs("    esac\n"
          "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
          "    # Where no name fits, leave file names to readline, which knows how to quote them.\n"
          "    if [[ $files ]]; then\n"
          "        compopt -o default 2>/dev/null\n"
          "    fi\n"
          "    return 0\n"
          "}\n"
          "complete -F _wirelag wirelag\n",
          out);
}

/* Writes text inside single quotes, with a backslash before each of `special`. */
static void write_zsh_text(FILE *out, const char *text, const char *special)
{
    for (; *text != '\0'; text++) {
        if (strchr(special, *text) != NULL)
            fputc('\\', out);
        if (*text == '\'')
            fputs("'\\''", out);
        else
            fputc(*text, out);
    }
}

static void write_zsh_action(FILE *out, const char *name, const char *(*choices)(size_t index),
                             bool files)
{
    fputc(':', out);
    write_zsh_text(out, name, "\\:");
    if (choices != NULL)
        fprintf(out, files ? ":{compadd -- %s; _files}'" : ":(%s)'",
                wl_choices_join(choices, " ").text);
    else
        fputs(files ? ":_files'" : ": '", out);
}

static void write_zsh_option(FILE *out, const struct wl_option *option, bool by_letter)
{
    const bool has_value = option->type != WL_OPTION_FLAG;
    fprintf(out, " \\\n            '%s", option->repeats ? "*" : "");
    if (by_letter)
        fprintf(out, "-%c%s[", option->letter, has_value ? "+" : "");
    else
        fprintf(out, "--%s%s[", option->name, has_value ? "=" : "");
    write_zsh_text(out, option->help, "\\[]:");
    fputs(has_value ? "]" : "]'", out);
    if (has_value)
        write_zsh_action(out, wl_option_value_name(option), option->choices,
                         wl_option_takes_file(option));
}

static void write_zsh_command(FILE *out, const struct wl_command *command)
{
    fprintf(out, "    %s)\n        _arguments -s -S", command->name);
    const struct wl_option *option = NULL;
    for (size_t i = 0; (option = wl_option_at(command, i)) != NULL; i++) {
        write_zsh_option(out, option, false);
        if (option->letter != '\0')
            write_zsh_option(out, option, true);
    }
    if (command->max_operands > 0) {
        fprintf(out, " \\\n            '%s", command->max_operands > 1 ? "*" : "1");
        write_zsh_action(out, command->operands, command->operand_choices,
                         command->operand_choices == NULL);
    }
    fputs("\n        ;;\n", out);
}

void wl_write_zsh_completion(FILE *out, const struct wl_command *const *commands)
{
    fputs("#compdef wirelag\n"
          "# zsh completion for wirelag " WIRELAG_VERSION "\n"
          "if ((CURRENT == 2)); then\n"
          "    local -a names=(\n",
          out);
    const struct wl_command *command = NULL;
    for (size_t i = 0; (command = commands[i]) != NULL; i++) {
        fprintf(out, "        '%s:", command->name);
        write_zsh_text(out, command->summary, "\\");
        fputs("'\n", out);
    }
    fputs("    )\n"
          "    [[ $PREFIX == -* ]] && names=('--help:list the commands' '--version:show the "
          "version')\n"
          "    _describe command names\n"
          "else\n"
          "    shift words\n"
          "    ((CURRENT--))\n"
          "    case $words[1] in\n",
          out);
    for (size_t i = 0; (command = commands[i]) != NULL; i++)
        write_zsh_command(out, command);
    fputs("    esac\nfi\n", out);
}
