/* Looks options up in the commands' tables, and checks values against them. */
#include "option.h"

#include <string.h>
#include <strings.h>

#include "wirelag/base/clock.h"

static const struct wl_option common_options[] = {
    {"config", 0, WL_OPTION_PATH, "FILE",
     .help = "take default options from this file instead of ~/.config/wirelag/config.ini",
     .command_line_only = true},
    {"no-config", 0, WL_OPTION_FLAG, .help = "read no config file", .command_line_only = true},
    {"help", 'h', WL_OPTION_FLAG, .help = "show this command's help", .command_line_only = true},
    {0},
};

const struct wl_option_group wl_common_options = {"General", common_options};

const struct wl_option_group *wl_group_at(const struct wl_command *command, size_t index)
{
    size_t count = 0;
    while (count < WL_COUNT(command->groups) && command->groups[count] != NULL)
        count++;
    return index < count ? command->groups[index] : index == count ? &wl_common_options : NULL;
}

const struct wl_option *wl_option_at(const struct wl_command *command, size_t index)
{
    const struct wl_option_group *group = NULL;
    for (size_t i = 0; (group = wl_group_at(command, i)) != NULL; i++)
        for (const struct wl_option *option = group->options; option->name != NULL; option++)
            if (index-- == 0)
                return option;
    return NULL;
}

const struct wl_option *wl_option_named(const struct wl_command *command, const char *name)
{
    const struct wl_option *option = NULL;
    for (size_t i = 0; (option = wl_option_at(command, i)) != NULL; i++)
        if (strcmp(option->name, name) == 0)
            break;
    return option;
}

const struct wl_option *wl_option_lettered(const struct wl_command *command, char letter)
{
    const struct wl_option *option = NULL;
    for (size_t i = 0; (option = wl_option_at(command, i)) != NULL; i++)
        if (option->letter == letter)
            break;
    return option;
}

const struct wl_option *wl_option_spelled(const struct wl_command *command, const char *name,
                                          bool *negated)
{
    const struct wl_option *option = wl_option_named(command, name);
    *negated = option == NULL;
    if (option != NULL)
        return option;
    option = wl_option_named(command, strncmp(name, "no-", 3) == 0 ? name + 3
                                                                   : wl_phrase("no-%s", name).text);
    return option != NULL && option->type == WL_OPTION_FLAG ? option : NULL;
}

const char *wl_option_nearest(const struct wl_command *const *commands, const char *name)
{
    struct wl_suggestion suggestion = {.typed = name};
    for (; *commands != NULL; commands++) {
        const struct wl_option *option = NULL;
        for (size_t i = 0; (option = wl_option_at(*commands, i)) != NULL; i++)
            wl_suggest(&suggestion, option->name);
    }
    return suggestion.best;
}

const char *wl_option_value_name(const struct wl_option *option)
{
    return option->value_name != NULL ? option->value_name : "VALUE";
}

bool wl_option_takes_file(const struct wl_option *option)
{
    return option->type == WL_OPTION_PATH ||
           (option->value_name != NULL && strstr(option->value_name, "FILE") != NULL);
}

struct wl_phrase wl_choices_join(const char *(*choices)(size_t index), const char *separator)
{
    struct wl_phrase names = {""};
    for (size_t i = 0; choices != NULL && choices(i) != NULL; i++)
        wl_list_add(&names, separator, choices(i));
    return names;
}

enum wl_status wl_choice_find(const char *(*choices)(size_t index), const char *text,
                              uint64_t *index, struct wl_error *err)
{
    struct wl_suggestion suggestion = {.typed = text};
    for (size_t i = 0; choices(i) != NULL; i++) {
        *index = i;
        if (strcasecmp(choices(i), text) == 0)
            return WL_OK;
        wl_suggest(&suggestion, choices(i));
    }
    wl_error_set(err, "'%.80s' is not one of %.255s", text, wl_choices_join(choices, ", ").text);
    if (suggestion.best != NULL)
        wl_error_set(err, "%s; did you mean '%s'?", err->text, suggestion.best);
    return WL_ERR_USAGE;
}

static enum wl_status check_range(const struct wl_option *option, const char *text, double value,
                                  struct wl_error *err)
{
    const bool low = value < option->min;
    if (!low && (option->max <= 0 || value <= option->max))
        return WL_OK;
    const double limit = low ? option->min : option->max;
    struct wl_phrase bound = wl_phrase(option->type == WL_OPTION_COUNT ? "%.0f" : "%.15g", limit);
    if (option->type == WL_OPTION_DURATION)
        wl_duration_format((int64_t)limit, bound.text);
    return wl_fail(err, WL_ERR_USAGE, "%.80s is %s of %s", text,
                   low ? "below the minimum" : "above the maximum", bound.text);
}

static enum wl_status read_count(const struct wl_option *option, const char *text, uint64_t *count,
                                 struct wl_error *err)
{
    if (wl_parse_u64(text, count))
        return check_range(option, text, (double)*count, err);
    const char *digits = text[0] == '-' ? text + 1 : text;
    if (digits[0] == '\0' || digits[strspn(digits, "0123456789")] != '\0')
        return wl_fail(err, WL_ERR_USAGE, "'%.80s' is not a whole number", text);
    return wl_fail(err, WL_ERR_USAGE, "%.80s is %s", text,
                   digits == text ? "too large" : "negative");
}

static enum wl_status read_number(const struct wl_option *option, const char *text, double *number,
                                  struct wl_error *err)
{
    char digits[64];
    const bool fits = wl_text_copy(digits, sizeof digits, text);
    char *percent = strchr(digits, '%');
    if (percent != NULL && percent[1] == '\0' &&
        strcmp(wl_option_value_name(option), "PERCENT") == 0)
        *percent = '\0';
    if (!fits || !wl_parse_double(digits, number))
        return wl_fail(err, WL_ERR_USAGE, "'%.80s' is not a number like 20 or 2.5", text);
    return check_range(option, text, *number, err);
}

enum wl_status wl_option_read(const struct wl_option *option, const char *text,
                              struct wl_option_value *value, struct wl_error *err)
{
    *value = (struct wl_option_value){.duration_ns = WL_NO_TIME};
    switch (option->type) {
    case WL_OPTION_FLAG:
        if (!wl_parse_bool(text, &value->flag))
            return wl_fail(err, WL_ERR_USAGE, "'%.80s' is neither yes nor no", text);
        break;
    case WL_OPTION_TEXT:
        break;
    case WL_OPTION_PATH:
        if (*text == '\0')
            return wl_fail(err, WL_ERR_USAGE, "the name is empty");
        break;
    case WL_OPTION_CHOICE:
        return wl_choice_find(option->choices, text, &value->count, err);
    case WL_OPTION_COUNT:
        return read_count(option, text, &value->count, err);
    case WL_OPTION_NUMBER:
        return read_number(option, text, &value->number, err);
    case WL_OPTION_DURATION:
        if (wl_duration_parse(text, &value->duration_ns, err) != WL_OK)
            return WL_ERR_USAGE;
        return check_range(option, text, (double)value->duration_ns, err);
    }
    return WL_OK;
}

enum wl_status wl_command_find(const struct wl_command *const *commands, const char *name,
                               const struct wl_command **command, struct wl_error *err)
{
    struct wl_suggestion suggestion = {.typed = name};
    for (size_t i = 0; (*command = commands[i]) != NULL; i++) {
        if (strcmp((*command)->name, name) == 0)
            return WL_OK;
        wl_suggest(&suggestion, (*command)->name);
    }
    if (suggestion.best != NULL)
        return wl_fail(err, WL_ERR_USAGE, "unknown command '%s'; did you mean '%s'?", name,
                       suggestion.best);
    return wl_fail(err, WL_ERR_USAGE, "unknown command '%.80s'; 'wirelag --help' lists them", name);
}
