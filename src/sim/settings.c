/* The board's settings, declared once for --set, --sim-set and the editor's command line. */
#include "settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "wirelag/text.h"

enum type {
    COUNT,    /* uint32_t */
    DURATION, /* int64_t */
    SWITCH,   /* bool */
    PACING,   /* uint32_t, written as one of `pacings` */
};

struct setting {
    const char *name;
    const char *alias; /* may be NULL */
    enum type type;
    size_t offset;
    int64_t min;
    int64_t max;
    const char *off; /* the word for false, or for a 0 that is allowed besides the range */
    const char *on;
};

static const char *const pacings[] = {"tick", "sleep", "throttle"};

#define FIELD(name) offsetof(struct wl_sim_config, name)

static const struct setting settings[] = {
    {"fps", "cap", COUNT, FIELD(fps), 1, 1000, "off", NULL},
    {"baud", NULL, COUNT, FIELD(line.baud), WL_BAUD_MIN, WL_BAUD_MAX, NULL, NULL},
    {"drain", NULL, SWITCH, FIELD(drain), 0, 0, "off", "on"},
    {"coalesce", NULL, SWITCH, FIELD(coalesce), 0, 0, "off", "on"},
    {"repaint", NULL, SWITCH, FIELD(full_repaint), 0, 0, "changed", "full"},
    {"scroll", NULL, SWITCH, FIELD(scroll_region), 0, 0, "repaint", "region"},
    {"pacing", NULL, PACING, FIELD(pacing), 0, 0, NULL, NULL},
    {"stages", NULL, SWITCH, FIELD(stages), 0, 0, "off", "on"},
    {"think", NULL, DURATION, FIELD(think_ns), 0, 10 * WL_S, NULL, NULL},
    {"fifo", NULL, COUNT, FIELD(fifo_bytes), 1, WL_SIM_FIFO_MAX, NULL, NULL},
    {"profiler", NULL, SWITCH, FIELD(profiler), 0, 0, "off", "on"},
    {"clock", NULL, DURATION, FIELD(clock_ns), 10 * WL_MS, 60 * WL_S, "off", NULL},
    {"drop", NULL, COUNT, FIELD(drop), 1, 1000000, "off", NULL},
    {"boot", NULL, DURATION, FIELD(boot_ns), 0, 60 * WL_S, NULL, NULL},
    {"seed", NULL, COUNT, FIELD(seed), 0, UINT32_MAX, NULL, NULL},
};

struct wl_sim_config wl_sim_defaults(void)
{
    return (struct wl_sim_config){
        .line = WL_LINE_8N1(115200),
        .fps = 30,
        .drain = true,
        .coalesce = true,
        .profiler = true,
        .think_ns = 200 * WL_US,
        .fifo_bytes = 16,
        .seed = 1,
    };
}

const char *wl_sim_setting_name(size_t index)
{
    return index < WL_COUNT(settings) ? settings[index].name : NULL;
}

static bool is_word(const char *word, const char *text, size_t len)
{
    return word != NULL && strlen(word) == len && strncasecmp(word, text, len) == 0;
}

static const struct setting *find(const char *name, size_t len)
{
    for (size_t i = 0; i < WL_COUNT(settings); i++)
        if (is_word(settings[i].name, name, len) || is_word(settings[i].alias, name, len))
            return &settings[i];
    return NULL;
}

static bool parse(const struct setting *setting, const char *text, int64_t *value)
{
    *value = is_word(setting->on, text, strlen(text));
    if (*value != 0 || is_word(setting->off, text, strlen(text)))
        return true;
    if (setting->type == PACING) {
        while (*value <= WL_SIM_THROTTLE && !is_word(pacings[*value], text, strlen(text)))
            ++*value;
        return *value <= WL_SIM_THROTTLE;
    }
    if (setting->type == SWITCH) {
        bool yes = false;
        bool known = strcmp(setting->on, "on") == 0 && wl_parse_bool(text, &yes);
        *value = yes;
        return known;
    }
    if (setting->type == COUNT) {
        uint64_t count = 0;
        if (!wl_parse_u64(text, &count) || count > UINT32_MAX)
            return false;
        *value = (int64_t)count;
    } else {
        struct wl_error unused;
        if (wl_duration_parse(text, value, &unused) != WL_OK)
            return false;
    }
    return (*value == 0 && setting->off != NULL) ||
           (*value >= setting->min && *value <= setting->max);
}

static bool store(struct wl_sim_config *config, const struct setting *setting, const char *text)
{
    int64_t value = 0;
    if (!parse(setting, text, &value))
        return false;
    void *field = (char *)config + setting->offset;
    if (setting->type == SWITCH)
        *(bool *)field = value != 0;
    else if (setting->type == DURATION)
        *(int64_t *)field = value;
    else
        *(uint32_t *)field = (uint32_t)value;
    return true;
}

static const char *format_number(const struct setting *setting, int64_t value,
                                 char out[WL_SIM_VALUE_SIZE])
{
    if (setting->type == DURATION)
        return wl_duration_format(value, out);
    snprintf(out, WL_SIM_VALUE_SIZE, "%" PRId64, value);
    return out;
}

/* Appends such as "fps takes 1 to 1000, or off". */
static void append_choices(char *out, size_t size, const struct setting *setting)
{
    char min[WL_SIM_VALUE_SIZE], max[WL_SIM_VALUE_SIZE];
    if (setting->type == SWITCH)
        wl_text_append(out, size, "%s takes %s or %s", setting->name, setting->on, setting->off);
    else if (setting->type == PACING)
        wl_text_append(out, size, "pacing takes %s, %s or %s", pacings[0], pacings[1], pacings[2]);
    else
        wl_text_append(out, size, "%s takes %s to %s%s", setting->name,
                       format_number(setting, setting->min, min),
                       format_number(setting, setting->max, max), setting->off ? ", or off" : "");
}

enum wl_status wl_sim_set(struct wl_sim_config *config, const char *assignment,
                          struct wl_error *err)
{
    char hint[160] = "";
    size_t name_len = strcspn(assignment, "=");
    const struct setting *setting = find(assignment, name_len);
    if (setting == NULL) {
        for (size_t i = 0; i < WL_COUNT(settings); i++)
            wl_text_append(hint, sizeof hint, "%s%s", i > 0 ? ", " : "", settings[i].name);
        return wl_fail(err, WL_ERR_USAGE, "the simulated board has no setting '%.*s'; it has %s",
                       name_len < 60 ? (int)name_len : 60, assignment, hint);
    }
    if (assignment[name_len] == '=' && store(config, setting, assignment + name_len + 1))
        return WL_OK;
    append_choices(hint, sizeof hint, setting);
    return wl_fail(err, WL_ERR_USAGE,
                   "cannot set '%.60s' on the simulated board; write NAME=VALUE, where %s",
                   assignment, hint);
}

bool wl_sim_get(const struct wl_sim_config *config, const char *name, char out[WL_SIM_VALUE_SIZE])
{
    const struct setting *setting = find(name, strlen(name));
    if (setting == NULL)
        return false;
    const void *field = (const char *)config + setting->offset;
    int64_t value = setting->type == SWITCH     ? *(const bool *)field
                    : setting->type == DURATION ? *(const int64_t *)field
                                                : *(const uint32_t *)field;
    const char *word = setting->type == PACING ? pacings[value]
                       : value == 0            ? setting->off
                                               : setting->on;
    if (word != NULL)
        wl_text_copy(out, WL_SIM_VALUE_SIZE, word);
    else
        format_number(setting, value, out);
    return true;
}

void wl_sim_command(struct wl_sim_config *config, const char *line, char *reply, size_t size)
{
    reply[0] = '\0';
    line += strspn(line, " ");
    size_t name_len = strcspn(line, " =");
    if (line[0] == '\0')
        return;
    const struct setting *setting = find(line, name_len);
    if (setting == NULL) {
        wl_text_append(reply, size, "Not a command: %s", line);
        return;
    }
    char value[WL_SIM_COLUMNS];
    wl_text_copy(value, sizeof value, line + name_len + strspn(line + name_len, " ="));
    for (size_t len = strlen(value); len > 0 && value[len - 1] == ' '; len--)
        value[len - 1] = '\0';
    if (!store(config, setting, value)) {
        wl_text_append(reply, size, "Bad value: ");
        append_choices(reply, size, setting);
    }
}
