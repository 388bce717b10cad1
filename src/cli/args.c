/* A command's option values and operands: reads them from the command line and the config file, and
 * answers with the one that ranks highest. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "option.h"
#include "wirelag/cli.h"
#include "wirelag/clock.h"
#include "wirelag/ini.h"
#include "wirelag/text.h"

/* Where a value came from. A later source hides the earlier ones, even for a repeating option. */
enum source {
    FROM_DEFAULT,
    FROM_CONFIG,
    FROM_CONFIG_SECTION,
    FROM_SESSION,
    FROM_COMMAND_LINE,
};

struct setting {
    const struct wl_option *option; /* NULL for an operand */
    enum source source;
    char *text;
    struct wl_option_value value;
};

struct wl_args {
    const struct wl_command *const *commands;
    const struct wl_command *command;
    struct setting *settings;
    size_t count;
    size_t capacity;
};

static bool append(struct wl_args *args, struct setting setting, const char *text)
{
    if (args->count == args->capacity) {
        const size_t capacity = args->capacity * 2 + 32;
        struct setting *settings = realloc(args->settings, capacity * sizeof *settings);
        if (settings == NULL)
            return false;
        args->settings = settings;
        args->capacity = capacity;
    }
    setting.text = strdup(text);
    if (setting.text != NULL)
        args->settings[args->count++] = setting;
    return setting.text != NULL;
}

struct wl_args *wl_args_new(const struct wl_command *const *commands,
                            const struct wl_command *command)
{
    struct wl_args *args = calloc(1, sizeof *args);
    if (args == NULL)
        return NULL;
    *args = (struct wl_args){.commands = commands, .command = command};
    const struct wl_option *option = NULL;
    for (size_t i = 0; (option = wl_option_at(command, i)) != NULL; i++) {
        if (option->fallback == NULL)
            continue;
        /* The tests hold every fallback to its own table, so this cannot fail. */
        struct setting setting = {.option = option, .source = FROM_DEFAULT};
        struct wl_error unused;
        (void)wl_option_read(option, option->fallback, &setting.value, &unused);
        if (!append(args, setting, option->fallback)) {
            wl_args_free(args);
            return NULL;
        }
    }
    return args;
}

void wl_args_free(struct wl_args *args)
{
    if (args == NULL)
        return;
    for (size_t i = 0; i < args->count; i++)
        free(args->settings[i].text);
    free(args->settings);
    free(args);
}

static enum wl_status add_value(struct wl_args *args, const struct wl_option *option,
                                const char *text, bool negated, enum source source,
                                struct wl_error *err)
{
    struct setting setting = {.option = option, .source = source};
    if (wl_option_read(option, text, &setting.value, err) != WL_OK)
        return WL_ERR_USAGE;
    if (option->type == WL_OPTION_FLAG) {
        setting.value.flag = setting.value.flag != negated;
        text = setting.value.flag ? "yes" : "no";
    } else if (option->type == WL_OPTION_CHOICE) {
        text = option->choices((size_t)setting.value.count);
    }
    if (!append(args, setting, text))
        return wl_fail(err, WL_ERR_USAGE, "out of memory");
    return WL_OK;
}

enum wl_status wl_args_set(struct wl_args *args, const char *name, const char *value,
                           struct wl_error *err)
{
    const struct wl_option *option = wl_option_named(args->command, name);
    if (option == NULL)
        return wl_fail(err, WL_ERR_USAGE, "%s has no option --%.80s", args->command->name, name);
    if (add_value(args, option, value, false, FROM_SESSION, err) != WL_OK)
        return wl_fail(err, WL_ERR_USAGE, "--%s: %s", name, err->text);
    return WL_OK;
}

static void require_option(const struct wl_args *args, const char *name)
{
    for (size_t i = 0; args->commands[i] != NULL; i++)
        if (wl_option_named(args->commands[i], name) != NULL)
            return;
    fprintf(stderr, "wirelag: internal error: no command has the option --%s\n", name);
    abort();
}

/* The last use from the highest source, or else one with nothing set. */
static const struct setting *winner(const struct wl_args *args, const char *name)
{
    static const struct setting unset = {.value.duration_ns = WL_NO_TIME};
    const struct setting *best = &unset;
    for (size_t i = 0; i < args->count; i++) {
        const struct setting *setting = &args->settings[i];
        if (setting->option != NULL && setting->source >= best->source &&
            strcmp(setting->option->name, name) == 0)
            best = setting;
    }
    if (best == &unset)
        require_option(args, name);
    return best;
}

static const char *nth_text(const struct wl_args *args, const struct wl_option *option,
                            enum source source, size_t index)
{
    for (size_t i = 0; i < args->count; i++)
        if (args->settings[i].option == option && args->settings[i].source == source &&
            index-- == 0)
            return args->settings[i].text;
    return NULL;
}

bool wl_arg_flag(const struct wl_args *args, const char *name)
{
    return winner(args, name)->value.flag;
}

const char *wl_arg_text(const struct wl_args *args, const char *name)
{
    return winner(args, name)->text;
}

uint64_t wl_arg_count(const struct wl_args *args, const char *name)
{
    return winner(args, name)->value.count;
}

double wl_arg_number(const struct wl_args *args, const char *name)
{
    return winner(args, name)->value.number;
}

int64_t wl_arg_duration_ns(const struct wl_args *args, const char *name)
{
    return winner(args, name)->value.duration_ns;
}

size_t wl_arg_choice(const struct wl_args *args, const char *name)
{
    return (size_t)winner(args, name)->value.count;
}

bool wl_arg_given(const struct wl_args *args, const char *name)
{
    return winner(args, name)->source != FROM_DEFAULT;
}

bool wl_arg_typed(const struct wl_args *args, const char *name)
{
    return winner(args, name)->source == FROM_COMMAND_LINE;
}

const char *wl_arg_nth(const struct wl_args *args, const char *name, size_t index)
{
    const struct setting *last = winner(args, name);
    if (last->option == NULL || !last->option->repeats)
        return index == 0 ? last->text : NULL;
    return nth_text(args, last->option, last->source, index);
}

const char *wl_arg_operand(const struct wl_args *args, size_t index)
{
    return nth_text(args, NULL, FROM_COMMAND_LINE, index);
}

const struct wl_command *wl_args_command(const struct wl_args *args)
{
    return args->command;
}

/* getopt_long will not do: it keeps global state, and takes abbreviations, which break a script
 * when a new option makes them ambiguous. */
struct parser {
    struct wl_args *args;
    const struct wl_command *command;
    const char *const *words; /* those not yet taken */
    struct wl_error *err;
};

static enum wl_status refuse_unknown(const struct parser *parser, const char *name)
{
    char owners[160] = "";
    const struct wl_command *other = NULL;
    for (size_t i = 0; (other = parser->args->commands[i]) != NULL; i++)
        if (wl_option_named(other, name) != NULL)
            wl_text_append(owners, sizeof owners, "%s%s", owners[0] ? ", " : "", other->name);
    const char *command = parser->command->name;
    if (owners[0] != '\0')
        return wl_fail(parser->err, WL_ERR_USAGE, "--%s is not an option of %s, only of %s", name,
                       command, owners);
    const char *nearest =
        wl_option_nearest((const struct wl_command *[]){parser->command, NULL}, name);
    if (nearest != NULL)
        return wl_fail(parser->err, WL_ERR_USAGE, "unknown option --%s; did you mean --%s?", name,
                       nearest);
    return wl_fail(parser->err, WL_ERR_USAGE, "unknown option --%s; 'wirelag help %s' lists them",
                   name, command);
}

/* `attached` is a value in the option's own word, or NULL. */
static enum wl_status take_option(struct parser *parser, const struct wl_option *option,
                                  const char *attached, bool negated)
{
    const char *text = attached;
    if (text == NULL && option->type == WL_OPTION_FLAG) {
        text = "yes";
    } else if (text == NULL) {
        text = *parser->words;
        /* Otherwise `--output --json` would make a file of that name. */
        if (text == NULL || (strncmp(text, "--", 2) == 0 && text[2] >= 'a' && text[2] <= 'z'))
            return wl_fail(parser->err, WL_ERR_USAGE, "--%s needs a value: --%s %s", option->name,
                           option->name, wl_option_value_name(option));
        parser->words++;
    }
    if (add_value(parser->args, option, text, negated, FROM_COMMAND_LINE, parser->err) != WL_OK)
        return wl_fail(parser->err, WL_ERR_USAGE, "--%s: %s", option->name, parser->err->text);
    return WL_OK;
}

static enum wl_status take_long(struct parser *parser, const char *word)
{
    const size_t name_len = strcspn(word, "=");
    char name[64];
    wl_text_copy(name, name_len < sizeof name ? name_len + 1 : sizeof name, word);
    bool negated = false;
    const struct wl_option *option = wl_option_spelled(parser->command, name, &negated);
    if (option == NULL)
        return refuse_unknown(parser, name);
    return take_option(parser, option, word[name_len] == '=' ? word + name_len + 1 : NULL, negated);
}

static enum wl_status take_letters(struct parser *parser, const char *letters)
{
    /* Read as letters, `-output x` would quietly mean `-o utput x`. */
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(letters, "="), letters);
    if (strlen(name) > 2 && wl_option_named(parser->command, name) != NULL)
        return wl_fail(parser->err, WL_ERR_USAGE, "unknown option -%s; did you mean --%s?", name,
                       name);

    for (const char *at = letters; *at != '\0'; at++) {
        const struct wl_option *option = wl_option_lettered(parser->command, *at);
        if (option == NULL)
            return wl_fail(parser->err, WL_ERR_USAGE,
                           "unknown option -%c; 'wirelag help %s' lists them", *at,
                           parser->command->name);
        if (option->type != WL_OPTION_FLAG || at[1] == '=')
            return take_option(parser, option, at[1] == '\0' ? NULL : at + 1 + (at[1] == '='),
                               false);
        if (take_option(parser, option, NULL, false) != WL_OK)
            return WL_ERR_USAGE;
    }
    return WL_OK;
}

static enum wl_status check_operands(const struct parser *parser)
{
    const struct wl_command *command = parser->command;
    const char *extra = wl_arg_operand(parser->args, command->max_operands);
    if (extra != NULL && command->max_operands == 0) {
        const bool is_device =
            strncmp(extra, "/dev/", 5) == 0 && wl_option_named(command, "port") != NULL;
        return wl_fail(parser->err, WL_ERR_USAGE, "unexpected '%.200s': %s takes only options%s",
                       extra, command->name, is_device ? "; put --port before it" : "");
    }
    if (extra != NULL)
        return wl_fail(parser->err, WL_ERR_USAGE, "unexpected '%.200s': %s takes at most %zu (%s)",
                       extra, command->name, command->max_operands, command->operands);
    if (command->min_operands > 0 &&
        wl_arg_operand(parser->args, command->min_operands - 1) == NULL)
        return wl_fail(parser->err, WL_ERR_USAGE, "%s needs %s; see 'wirelag help %s'",
                       command->name, command->operands, command->name);
    return WL_OK;
}

enum wl_status wl_args_parse(struct wl_args *args, const char *const *words, struct wl_error *err)
{
    struct parser parser = {args, wl_args_command(args), words, err};
    for (size_t i = 0; words[i] != NULL && strcmp(words[i], "--") != 0; i++)
        if (strcmp(words[i], "--help") == 0)
            return take_long(&parser, "help");

    bool options_ended = false;
    enum wl_status status = WL_OK;
    while (*parser.words != NULL && status == WL_OK && !wl_arg_flag(args, "help")) {
        const char *word = *parser.words++;
        if (options_ended || word[0] != '-' || word[1] == '\0')
            status = append(args, (struct setting){.source = FROM_COMMAND_LINE}, word)
                         ? WL_OK
                         : wl_fail(err, WL_ERR_USAGE, "out of memory");
        else if (word[1] != '-')
            status = take_letters(&parser, word + 1);
        else if (word[2] != '\0')
            status = take_long(&parser, word + 2);
        else
            options_ended = true;
    }
    return status != WL_OK || wl_arg_flag(args, "help") ? status : check_operands(&parser);
}

/* A line of the config file, with its key spelled as an option's name. */
struct line {
    const struct wl_ini_entry *entry;
    char name[WL_INI_MAX_NAME + 1];
    const struct wl_command *const *commands;
    struct wl_error *err;
};

/* With no `args`, only checks the value. */
static enum wl_status apply(struct wl_args *args, const struct wl_option *option, bool negated,
                            enum source source, const struct line *line)
{
    const char *text = line->entry->value;

    char expanded[WL_PATH_SIZE + WL_INI_MAX_LINE];
    if (wl_option_takes_file(option) && wl_path_expand(text, expanded, sizeof expanded))
        text = expanded;
    struct wl_option_value unused;
    if ((args != NULL ? add_value(args, option, text, negated, source, line->err)
                      : wl_option_read(option, text, &unused, line->err)) != WL_OK)
        return wl_fail(line->err, WL_ERR_FILE, "%s: %s", line->name, line->err->text);
    return WL_OK;
}

/* `command` is NULL outside a command's section. */
static enum wl_status refuse(const struct wl_command *command, bool exists, const struct line *line)
{
    if (exists)
        return wl_fail(line->err, WL_ERR_FILE, "--%s can be given only on the command line",
                       line->name);
    const struct wl_command *const only[] = {command, NULL};
    const char *nearest = wl_option_nearest(command != NULL ? only : line->commands, line->name);
    wl_error_set(line->err, "%s has %s option '%s'", command != NULL ? command->name : "no command",
                 command != NULL ? "no" : "an", line->name);
    if (nearest != NULL)
        wl_error_set(line->err, "%s; did you mean '%s'?", line->err->text, nearest);
    return WL_ERR_FILE;
}

/* Two commands may use a name for different things. The first in the list decides, and the line
 * passes over those where the option is of another type or only for the command line. */
static enum wl_status take_for_all(struct wl_args *args, const struct line *line)
{
    bool negated = false;
    const struct wl_option *first = NULL;
    for (size_t i = 0; first == NULL && line->commands[i] != NULL; i++)
        first = wl_option_spelled(line->commands[i], line->name, &negated);
    if (first == NULL || first->command_line_only)
        return refuse(NULL, first != NULL, line);
    const struct wl_option *own = wl_option_spelled(wl_args_command(args), line->name, &negated);
    if (own == NULL || own->type != first->type || own->command_line_only)
        return WL_OK;
    return apply(args, own, negated, FROM_CONFIG, line);
}

static enum wl_status take_for_one(struct wl_args *args, const struct line *line)
{
    const struct wl_command *command = NULL;
    if (wl_command_find(line->commands, line->entry->section, &command, line->err) != WL_OK)
        return wl_fail(line->err, WL_ERR_FILE, "in the heading on line %d: %s",
                       line->entry->section_line, line->err->text);
    bool negated = false;
    const struct wl_option *option = wl_option_spelled(command, line->name, &negated);
    if (option == NULL || option->command_line_only)
        return refuse(command, option != NULL, line);
    return apply(command == wl_args_command(args) ? args : NULL, option, negated,
                 FROM_CONFIG_SECTION, line);
}

static enum wl_status take_entry(void *context, const struct wl_ini_entry *entry,
                                 struct wl_error *err)
{
    struct line line = {
        .entry = entry, .commands = ((struct wl_args *)context)->commands, .err = err};
    wl_text_copy(line.name, sizeof line.name, entry->key + strspn(entry->key, "-"));
    for (char *at = line.name; (at = strchr(at, '_')) != NULL;)
        *at = '-';
    const bool for_all = entry->section[0] == '\0' || strcmp(entry->section, "all") == 0;
    return for_all ? take_for_all(context, &line) : take_for_one(context, &line);
}

enum wl_status wl_args_read_config(struct wl_args *args, struct wl_error *err)
{
    if (wl_arg_flag(args, "no-config"))
        return WL_OK;
    if (wl_arg_given(args, "config"))
        return wl_ini_parse_file(wl_arg_text(args, "config"), take_entry, args, err);

    /* A folder that cannot be entered is another user's, as after su without a login. */
    char path[WL_PATH_SIZE];
    if (!wl_config_path("config.ini", path) || access(path, F_OK) != 0)
        return WL_OK;
    return wl_ini_parse_file(path, take_entry, args, err);
}
