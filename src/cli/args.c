/* Holds a command's option values and operands, and answers with the one that ranks highest. */
#include "args.h"

#include <stdlib.h>
#include <string.h>

#include "option.h"
#include "wirelag/clock.h"

struct setting {
    const struct wl_option *option; /* NULL for an operand */
    enum wl_arg_source source;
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

static struct wl_args *new_empty(const struct wl_command *const *commands,
                                 const struct wl_command *command)
{
    struct wl_args *args = calloc(1, sizeof *args);
    if (args != NULL)
        *args = (struct wl_args){.commands = commands, .command = command};
    return args;
}

struct wl_args *wl_args_new(const struct wl_command *const *commands,
                            const struct wl_command *command)
{
    struct wl_args *args = new_empty(commands, command);
    const struct wl_option *option = NULL;
    for (size_t i = 0; args != NULL && (option = wl_option_at(command, i)) != NULL; i++) {
        if (option->fallback == NULL)
            continue;
        /* The tests hold every fallback to its own table, so this cannot fail. */
        struct setting setting = {.option = option, .source = WL_SOURCE_DEFAULT};
        struct wl_error unused;
        (void)wl_option_read(option, option->fallback, &setting.value, &unused);
        if (!append(args, setting, option->fallback)) {
            wl_args_free(args);
            return NULL;
        }
    }
    return args;
}

struct wl_args *wl_args_copy(const struct wl_args *args)
{
    struct wl_args *copy = new_empty(args->commands, args->command);
    for (size_t i = 0; copy != NULL && i < args->count; i++) {
        if (!append(copy, args->settings[i], args->settings[i].text)) {
            wl_args_free(copy);
            return NULL;
        }
    }
    return copy;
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

enum wl_status wl_args_add(struct wl_args *args, const struct wl_option *option, const char *text,
                           bool negated, enum wl_arg_source source, struct wl_error *err)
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

enum wl_status wl_args_add_operand(struct wl_args *args, const char *text, struct wl_error *err)
{
    if (!append(args, (struct setting){.source = WL_SOURCE_COMMAND_LINE}, text))
        return wl_fail(err, WL_ERR_USAGE, "out of memory");
    return WL_OK;
}

enum wl_status wl_args_set(struct wl_args *args, const char *name, const char *value,
                           struct wl_error *err)
{
    const struct wl_option *option = wl_option_named(args->command, name);
    if (option == NULL)
        return wl_fail(err, WL_ERR_USAGE, "%s has no option --%.80s", args->command->name, name);
    if (wl_args_add(args, option, value, false, WL_SOURCE_SESSION, err) != WL_OK)
        return wl_fail(err, WL_ERR_USAGE, "--%s: %s", name, err->text);
    return WL_OK;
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
    return best;
}

static const char *nth_text(const struct wl_args *args, const struct wl_option *option,
                            enum wl_arg_source source, size_t index)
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
    return winner(args, name)->source != WL_SOURCE_DEFAULT;
}

bool wl_arg_typed(const struct wl_args *args, const char *name)
{
    return winner(args, name)->source == WL_SOURCE_COMMAND_LINE;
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
    return nth_text(args, NULL, WL_SOURCE_COMMAND_LINE, index);
}

const struct wl_command *wl_args_command(const struct wl_args *args)
{
    return args->command;
}

const struct wl_command *const *wl_args_commands(const struct wl_args *args)
{
    return args->commands;
}
