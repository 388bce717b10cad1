/* A command's option values and operands: reads them from the command line and the config file, and
 * answers with the one that ranks highest. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "option.h"
#include "wirelag/base/clock.h"
#include "wirelag/base/ini.h"

/* Where a value came from. A later source hides the earlier ones, even for a repeating option. */
enum source {
    FROM_DEFAULT,
    FROM_CONFIG,
    FROM_CONFIG_SECTION,
    FROM_SESSION,
    FROM_COMMAND_LINE,
};

struct setting {
    struct setting *next;
    const struct wl_option *option; /* NULL for an operand */
    enum source source;
    struct wl_option_value value;
    char *text;
};

struct wl_args {
    const struct wl_command *const *commands;
    const struct wl_command *command;
    struct setting *settings; /* in the order given */
    struct setting **end;
    const char *const *words; /* of the command line, not yet taken */
};

static enum wl_status append(struct wl_args *args, struct setting setting, const char *text,
                             struct wl_error *err)
{
    const size_t size = strlen(text) + 1;
    struct setting *added = malloc(sizeof *added + size);
    if (added == NULL)
        return wl_fail(err, WL_ERR_USAGE, "out of memory");
    *added = setting;
    added->text = memcpy(added + 1, text, size);
    *args->end = added;
    args->end = &added->next;
    return WL_OK;
}

/* With no `args`, only checks the value. */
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
    return args != NULL ? append(args, setting, text, err) : WL_OK;
}

struct wl_args *wl_args_new(const struct wl_command *const *commands,
                            const struct wl_command *command)
{
    struct wl_args *args = malloc(sizeof *args);
    if (args != NULL)
        *args = (struct wl_args){commands, command, .end = &args->settings};
    const struct wl_option *option = NULL;
    struct wl_error unused; /* the tests hold every fallback to its own table */
    for (size_t i = 0; args != NULL && (option = wl_option_at(command, i)) != NULL; i++) {
        if (option->fallback != NULL &&
            add_value(args, option, option->fallback, false, FROM_DEFAULT, &unused) != WL_OK) {
            wl_args_free(args);
            return NULL;
        }
    }
    return args;
}

void wl_args_free(struct wl_args *args)
{
    for (struct setting *first; args != NULL && (first = args->settings) != NULL; free(first))
        args->settings = first->next;
    free(args);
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

/* The commands that have the option, such as "live, run". */
static struct wl_phrase owners_of(const struct wl_args *args, const char *name)
{
    struct wl_phrase owners = {""};
    for (const struct wl_command *const *at = args->commands; *at != NULL; at++)
        if (wl_option_named(*at, name) != NULL)
            wl_list_add(&owners, ", ", (*at)->name);
    return owners;
}

/* The last use from the highest source, or else one with nothing set. */
static const struct setting *winner(const struct wl_args *args, const char *name)
{
    static const struct setting unset = {.value.duration_ns = WL_NO_TIME};
    const struct setting *best = &unset;
    for (const struct setting *at = args->settings; at != NULL; at = at->next)
        if (at->option != NULL && at->source >= best->source && strcmp(at->option->name, name) == 0)
            best = at;
    if (best == &unset && owners_of(args, name).text[0] == '\0') {
        wl_say("internal error: no command has the option --%s", name);
        abort();
    }
    return best;
}

static const char *nth_text(const struct wl_args *args, const struct wl_option *option,
                            enum source source, size_t index)
{
    for (const struct setting *at = args->settings; at != NULL; at = at->next)
        if (at->option == option && at->source == source && index-- == 0)
            return at->text;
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

static enum wl_status refuse_unknown(const struct wl_args *args, const char *name,
                                     struct wl_error *err)
{
    const struct wl_phrase owners = owners_of(args, name);
    const char *nearest =
        wl_option_nearest((const struct wl_command *[]){args->command, NULL}, name);
    if (owners.text[0] != '\0')
        return wl_fail(err, WL_ERR_USAGE, "--%s is not an option of %s, only of %s", name,
                       args->command->name, owners.text);
    if (nearest != NULL)
        return wl_fail(err, WL_ERR_USAGE, "unknown option --%s; did you mean --%s?", name, nearest);
    return wl_fail(err, WL_ERR_USAGE, "unknown option --%s; 'wirelag help %s' lists them", name,
                   args->command->name);
}

/* `text` is a value in the option's own word, or NULL. */
static enum wl_status take_option(struct wl_args *args, const struct wl_option *option,
                                  const char *text, bool negated, struct wl_error *err)
{
    if (text == NULL && option->type == WL_OPTION_FLAG) {
        text = "yes";
    } else if (text == NULL) {
        text = *args->words++;
        /* Otherwise `--output --json` would make a file of that name. */
        if (text == NULL || (strncmp(text, "--", 2) == 0 && text[2] >= 'a' && text[2] <= 'z'))
            return wl_fail(err, WL_ERR_USAGE, "--%s needs a value: --%s %s", option->name,
                           option->name, wl_option_value_name(option));
    }
    if (add_value(args, option, text, negated, FROM_COMMAND_LINE, err) != WL_OK)
        return wl_fail(err, WL_ERR_USAGE, "--%s: %s", option->name, err->text);
    return WL_OK;
}

/* `word` is without its first dash. */
static enum wl_status take_dashed(struct wl_args *args, const char *word, struct wl_error *err)
{
    const char *value = strchr(word, '=');
    const bool is_long = word[0] == '-';
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word + is_long, "="), word + is_long);
    bool negated = false;
    const struct wl_option *option = wl_option_spelled(args->command, name, &negated);
    if (is_long && option == NULL)
        return refuse_unknown(args, name, err);
    if (is_long)
        return take_option(args, option, value != NULL ? value + 1 : NULL, negated, err);
    /* Read as letters, `-output x` would quietly mean `-o utput x`. */
    if (strlen(name) > 2 && !negated)
        return wl_fail(err, WL_ERR_USAGE, "unknown option -%s; did you mean --%s?", name, name);

    for (const char *at = word; *at != '\0'; at++) {
        if ((option = wl_option_lettered(args->command, *at)) == NULL)
            return wl_fail(err, WL_ERR_USAGE, "unknown option -%c; 'wirelag help %s' lists them",
                           *at, args->command->name);
        value = at[1] == '\0' ? NULL : at + 1 + (at[1] == '=');
        if (option->type != WL_OPTION_FLAG || at[1] == '=')
            return take_option(args, option, value, false, err);
        if (take_option(args, option, NULL, false, err) != WL_OK)
            return WL_ERR_USAGE;
    }
    return WL_OK;
}

static enum wl_status check_operands(const struct wl_args *args, struct wl_error *err)
{
    const struct wl_command *command = args->command;
    const char *extra = wl_arg_operand(args, command->max_operands);
    if (extra != NULL && command->max_operands == 0) {
        const bool is_device =
            strncmp(extra, "/dev/", 5) == 0 && wl_option_named(command, "port") != NULL;
        return wl_fail(err, WL_ERR_USAGE, "unexpected '%.200s': %s takes only options%s", extra,
                       command->name, is_device ? "; put --port before it" : "");
    }
    if (extra != NULL)
        return wl_fail(err, WL_ERR_USAGE, "unexpected '%.200s': %s takes at most %zu (%s)", extra,
                       command->name, command->max_operands, command->operands);
    if (command->min_operands > 0 && wl_arg_operand(args, command->min_operands - 1) == NULL)
        return wl_fail(err, WL_ERR_USAGE, "%s needs %s; see 'wirelag help %s'", command->name,
                       command->operands, command->name);
    return WL_OK;
}

/* getopt_long will not do: it keeps global state, and takes abbreviations, which break a script
 * when a new option makes them ambiguous. */
enum wl_status wl_args_parse(struct wl_args *args, const char *const *words, struct wl_error *err)
{
    for (size_t i = 0; words[i] != NULL && strcmp(words[i], "--") != 0; i++)
        if (strcmp(words[i], "--help") == 0)
            return take_dashed(args, "-help", err);

    bool options_ended = false;
    enum wl_status status = WL_OK;
    for (args->words = words;
         status == WL_OK && *args->words != NULL && !wl_arg_flag(args, "help");) {
        const char *word = *args->words++;
        if (options_ended || word[0] != '-' || word[1] == '\0')
            status = append(args, (struct setting){.source = FROM_COMMAND_LINE}, word, err);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else
            status = take_dashed(args, word + 1, err);
    }
    return status != WL_OK || wl_arg_flag(args, "help") ? status : check_operands(args, err);
}

/* The option that a key of the config file names, in the first of `commands` that has it. */
static const struct wl_option *find_key(const struct wl_command *const *commands, const char *name,
                                        struct wl_error *err)
{
    bool negated = false;
    const struct wl_option *option = NULL;
    for (size_t i = 0; option == NULL && commands[i] != NULL; i++)
        option = wl_option_spelled(commands[i], name, &negated);
    if (option != NULL && !option->command_line_only)
        return option;
    const char *nearest = wl_option_nearest(commands, name);
    if (option != NULL)
        wl_error_set(err, "--%s can be given only on the command line", name);
    else if (commands[1] == NULL)
        wl_error_set(err, "%s has no option '%s'", commands[0]->name, name);
    else
        wl_error_set(err, "no command has an option '%s'", name);
    if (option == NULL && nearest != NULL)
        wl_error_set(err, "%s; did you mean '%s'?", err->text, nearest);
    return NULL;
}

static enum wl_status take_entry(void *context, const struct wl_ini_entry *entry,
                                 struct wl_error *err)
{
    struct wl_args *args = context;
    char name[WL_INI_MAX_NAME + 1];
    wl_text_copy(name, sizeof name, entry->key + strspn(entry->key, "-"));
    for (char *at = name; (at = strchr(at, '_')) != NULL;)
        *at = '-';
    const bool for_all = entry->section[0] == '\0' || strcmp(entry->section, "all") == 0;
    const struct wl_command *only[] = {args->command, NULL};
    if (!for_all && wl_command_find(args->commands, entry->section, only, err) != WL_OK)
        return wl_fail(err, WL_ERR_FILE, "in the heading on line %d: %s", entry->section_line,
                       err->text);
    const struct wl_option *first = find_key(for_all ? args->commands : only, name, err);
    if (first == NULL)
        return WL_ERR_FILE;

    /* Two commands may use a name for different things. The first in the list decides, and the key
     * passes over those where the option is of another type or only for the command line. */
    bool negated = false;
    const struct wl_option *own = wl_option_spelled(only[0], name, &negated);
    if (own == NULL || own->type != first->type || own->command_line_only)
        return WL_OK;
    char path[WL_PATH_SIZE + WL_INI_MAX_LINE];
    const bool is_path =
        wl_option_takes_file(own) && wl_path_expand(entry->value, path, sizeof path);
    if (add_value(only[0] == args->command ? args : NULL, own, is_path ? path : entry->value,
                  negated, for_all ? FROM_CONFIG : FROM_CONFIG_SECTION, err) != WL_OK)
        return wl_fail(err, WL_ERR_FILE, "%s: %s", name, err->text);
    return WL_OK;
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
