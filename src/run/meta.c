/* The meta rows that open a session: what it takes to understand the run and to repeat it. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "settings.h"
#include "wirelag/run.h"
#include "wirelag/text.h"

enum { TEXT_SIZE = 8192 };

static void put(struct wl_sink sink, const char *name, const char *value)
{
    const struct wl_event event = wl_event_text(WL_EVENT_META, 0, name, value);
    sink.emit(sink.context, &event);
}

static void put_number(struct wl_sink sink, const char *name, int64_t value)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRId64, value);
    put(sink, name, text);
}

static void append_word(char *out, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "_-+=.,:/@%";
    if (word[0] != '\0' && word[strspn(word, plain)] == '\0') {
        wl_text_append(out, TEXT_SIZE, " %s", word);
        return;
    }
    wl_text_append(out, TEXT_SIZE, " '");
    for (; *word != '\0'; word++)
        wl_text_append(out, TEXT_SIZE, *word == '\'' ? "%c\\''" : "%c", *word);
    wl_text_append(out, TEXT_SIZE, "'");
}

static void append_option(char *out, const struct wl_args *args, const struct wl_option *option)
{
    if (option->type == WL_OPTION_FLAG) {
        if (wl_arg_flag(args, option->name))
            wl_text_append(out, TEXT_SIZE, " --%s", option->name);
        return;
    }
    for (size_t i = 0; option->repeats ? wl_arg_nth(args, option->name, i) != NULL : i == 0; i++) {
        wl_text_append(out, TEXT_SIZE, " --%s", option->name);
        append_word(out, option->repeats ? wl_arg_nth(args, option->name, i)
                                         : wl_arg_text(args, option->name));
    }
}

/* With a config file's options spelt out, and without those that would overwrite this session. */
static void put_command(struct wl_sink sink, const struct wl_args *args, uint64_t seed)
{
    const struct wl_command *command = wl_args_command(args);
    char text[TEXT_SIZE] = "wirelag";
    append_word(text, command->name);
    for (size_t g = 0; g < WL_COUNT(command->groups) && command->groups[g] != NULL; g++)
        for (const struct wl_option *option = command->groups[g]->options; option->name != NULL;
             option++)
            if (wl_arg_given(args, option->name) && strcmp(option->name, "output") != 0 &&
                strcmp(option->name, "force") != 0 && strcmp(option->name, "seed") != 0)
                append_option(text, args, option);
    wl_text_append(text, sizeof text, " --seed %" PRIu64, seed);
    put(sink, "command", text);
}

static void put_origin(struct wl_sink sink)
{
    char text[512] = "";
    struct utsname host;
    put(sink, "version", WIRELAG_VERSION);
    if (uname(&host) == 0)
        snprintf(text, sizeof text, "%s (%s %s %s)", host.nodename, host.sysname, host.release,
                 host.machine);
    put(sink, "host", text);

    const int64_t now_ns = wl_unix_ns();
    const time_t seconds = (time_t)(now_ns / WL_S);
    struct tm utc;
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &utc));
    put(sink, "started", text);
    put_number(sink, "started_unix_ns", now_ns);
}

static void put_target(struct wl_sink sink, const struct wl_args *args,
                       const struct wl_settings *settings, const struct wl_link_info *info)
{
    static const char *const kinds[] = {
        [WL_LINK_PORT] = "port", [WL_LINK_EXEC] = "exec", [WL_LINK_TCP] = "tcp"};
    char text[TEXT_SIZE] = "";
    if (settings->simulated) {
        put(sink, "target", "sim");
        put(sink, "simulated", "yes");
        for (size_t i = 0; wl_arg_nth(args, "sim-set", i) != NULL; i++)
            wl_text_append(text, sizeof text, "%s%s", i > 0 ? " " : "",
                           wl_arg_nth(args, "sim-set", i));
        if (text[0] != '\0')
            put(sink, "sim-set", text);
    } else {
        snprintf(text, sizeof text, "%s %s", kinds[settings->link.kind], settings->link.address);
        put(sink, "target", text);
    }
    if (!settings->simulated && settings->link.kind == WL_LINK_PORT)
        put(sink, "device", info->device);
    if (info->latency_timer_ms >= 0) {
        put_number(sink, "latency_timer_ms", info->latency_timer_ms);
        put_number(sink, "latency_timer_found_ms", info->latency_timer_found_ms);
    }
    if (info->line.baud != 0)
        put_number(sink, "baud", info->line.baud);
    put(sink, "framing", wl_arg_text(args, "framing"));
    put(sink, "flow", wl_arg_text(args, "flow"));
}

static void put_option(struct wl_sink sink, const struct wl_args *args,
                       const struct wl_option *option)
{
    char duration[WL_DURATION_TEXT_SIZE];
    if (option->type == WL_OPTION_FLAG)
        put(sink, option->name, wl_arg_flag(args, option->name) ? "yes" : "no");
    else if (option->type == WL_OPTION_DURATION)
        put(sink, option->name,
            wl_duration_format(wl_arg_duration_ns(args, option->name), duration));
    else if (wl_arg_text(args, option->name) != NULL)
        put(sink, option->name, wl_arg_text(args, option->name));
}

void wl_settings_emit(const struct wl_args *args, const struct wl_settings *settings,
                      const struct wl_link_info *info, struct wl_sink sink)
{
    put_origin(sink);
    put_command(sink, args, settings->measure.seed);
    put_target(sink, args, settings, info);
    put(sink, "profile", settings->profile.name);
    put_number(sink, "seed", (int64_t)settings->measure.seed);
    for (const struct wl_option *option = wl_measure_options.options; option->name != NULL;
         option++)
        if (strcmp(option->name, "profile") != 0 && strcmp(option->name, "seed") != 0)
            put_option(sink, args, option);
}
