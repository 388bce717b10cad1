/* The board's settings, declared once for --set, --sim-set and the editor's command line. */
#include "board.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "wirelag/base/phrase.h"

enum type {
    COUNT,    /* uint32_t */
    DURATION, /* int64_t */
    SWITCH,   /* bool */
    PACING,   /* uint32_t, written as one of its words */
};

struct setting {
    const char *name;
    const char *alias; /* may be NULL */
    enum type type;
    size_t offset;
    int64_t min;
    int64_t max;
    const char *words[3]; /* for the values from 0; a number with one may be 0 besides its range */
};

#define FIELD(name) offsetof(struct wl_sim_config, name)

static const struct setting settings[] = {
    {"fps", "cap", COUNT, FIELD(fps), 1, 1000, {"off"}},
    {"baud", NULL, COUNT, FIELD(line.baud), WL_BAUD_MIN, WL_BAUD_MAX, {NULL}},
    {"drain", NULL, SWITCH, FIELD(drain), 0, 0, {"off", "on"}},
    {"coalesce", NULL, SWITCH, FIELD(coalesce), 0, 0, {"off", "on"}},
    {"repaint", NULL, SWITCH, FIELD(full_repaint), 0, 0, {"changed", "full"}},
    {"scroll", NULL, SWITCH, FIELD(scroll_region), 0, 0, {"repaint", "region"}},
    {"pacing", NULL, PACING, FIELD(pacing), 0, 0, {"tick", "sleep", "throttle"}},
    {"buffer", NULL, COUNT, FIELD(buffer_bytes), 1, WL_SIM_BUFFER_MAX, {"off"}},
    {"stages", NULL, SWITCH, FIELD(stages), 0, 0, {"off", "on"}},
    {"think", NULL, DURATION, FIELD(think_ns), 0, 10 * WL_S, {NULL}},
    {"fifo", NULL, COUNT, FIELD(fifo_bytes), 1, WL_SIM_FIFO_MAX, {NULL}},
    {"profiler", NULL, SWITCH, FIELD(profiler), 0, 0, {"off", "on"}},
    {"clock", NULL, DURATION, FIELD(clock_ns), 10 * WL_MS, 60 * WL_S, {"off"}},
    {"drop", NULL, COUNT, FIELD(drop), 1, 1000000, {"off"}},
    {"boot", NULL, DURATION, FIELD(boot_ns), 0, 60 * WL_S, {NULL}},
    {"seed", NULL, COUNT, FIELD(seed), 0, UINT32_MAX, {NULL}},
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
    for (*value = 0; *value < (int64_t)WL_COUNT(setting->words); ++*value)
        if (is_word(setting->words[*value], text, strlen(text)))
            return true;
    if (setting->type == SWITCH || setting->type == PACING) {
        bool yes = false;
        bool known = strcmp(setting->words[1], "on") == 0 && wl_parse_bool(text, &yes);
        *value = yes;
        return known;
    }
    uint64_t count = 0;
    if (setting->type == COUNT && wl_parse_u64(text, &count) && count <= UINT32_MAX)
        *value = (int64_t)count;
    else if (setting->type == COUNT ||
             wl_duration_parse(text, value, &(struct wl_error){""}) != WL_OK)
        return false;
    return (*value == 0 && setting->words[0] != NULL) ||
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

static struct wl_phrase number(const struct setting *setting, int64_t value)
{
    char text[WL_DURATION_TEXT_SIZE];
    return setting->type == DURATION ? wl_phrase("%s", wl_duration_format(value, text))
                                     : wl_phrase("%" PRId64, value);
}

/* Such as "fps takes 1 to 1000, or off". */
static struct wl_phrase choices(const struct setting *setting)
{
    const char *const *words = setting->words;
    if (setting->type == SWITCH)
        return wl_phrase("%s takes %s or %s", setting->name, words[1], words[0]);
    if (setting->type == PACING)
        return wl_phrase("pacing takes %s, %s or %s", words[0], words[1], words[2]);
    return wl_phrase("%s takes %s to %s%s", setting->name, number(setting, setting->min).text,
                     number(setting, setting->max).text, words[0] != NULL ? ", or off" : "");
}

enum wl_status wl_sim_set(struct wl_sim_config *config, const char *assignment,
                          struct wl_error *err)
{
    size_t name_len = strcspn(assignment, "=");
    const struct setting *setting = find(assignment, name_len);
    if (setting == NULL) {
        struct wl_phrase names = {""};
        for (size_t i = 0; i < WL_COUNT(settings); i++)
            wl_list_add(&names, ", ", settings[i].name);
        return wl_fail(err, WL_ERR_USAGE, "the simulated board has no setting '%.*s'; it has %s",
                       name_len < 60 ? (int)name_len : 60, assignment, names.text);
    }
    if (assignment[name_len] == '=' && store(config, setting, assignment + name_len + 1))
        return WL_OK;
    return wl_fail(err, WL_ERR_USAGE,
                   "cannot set '%.60s' on the simulated board; write NAME=VALUE, where %s",
                   assignment, choices(setting).text);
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
    const char *word = (uint64_t)value < WL_COUNT(setting->words) ? setting->words[value] : NULL;
    wl_text_copy(out, WL_SIM_VALUE_SIZE, word != NULL ? word : number(setting, value).text);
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
    if (!store(config, setting, value))
        wl_text_append(reply, size, "Bad value: %s", choices(setting).text);
}
