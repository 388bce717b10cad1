/* run --keys: reads what someone typed from a session or an asciicast, and plays it. */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "terminal_answers.h"
#include "wirelag/base/decode.h"
#include "wirelag/run/headless.h"
#include "wirelag/session/session.h"

#define PAUSE_MAX_NS (60 * WL_S)
#define ANSWER_SPAN_NS (100 * WL_MS) /* an answer may come in pieces, but faster than typing */
#define TOO_MANY_KEYS "has more than 100,000 keys, or more than 1 MiB of them"

enum { KEYS_MAX = 100000, KEY_BYTES_MAX = 1 << 20, CAST_MAX_MB = 256 };

/* What a key expects of the editor. */
enum start { GOES_ON, AFTER_HANDSHAKE, AS_FOUND };

struct wl_key_file {
    struct wl_cue cues[KEYS_MAX];
    enum start starts[KEYS_MAX + 1]; /* also of the next key to come */
    size_t count;
    uint8_t bytes[KEY_BYTES_MAX];
    size_t len;
    int64_t last_ns;
    char size[32]; /* of the screen; may be empty */
    const char *fault;
};

static void add_key(struct wl_key_file *file, int64_t time_ns, const void *bytes, size_t len)
{
    for (size_t at = 0; at < len; at += WL_KEYS_MAX_BYTES) {
        const size_t part = len - at < WL_KEYS_MAX_BYTES ? len - at : WL_KEYS_MAX_BYTES;
        if (file->count == KEYS_MAX || part > KEY_BYTES_MAX - file->len) {
            file->fault = TOO_MANY_KEYS;
            return;
        }
        uint8_t *keys = memcpy(file->bytes + file->len, (const uint8_t *)bytes + at, part);
        wl_keys_follow_cursor_mode(keys, part);
        const int64_t pause_ns = wl_min_ns(wl_max_ns(time_ns - file->last_ns, 0), PAUSE_MAX_NS);
        const bool first = file->starts[file->count] == AFTER_HANDSHAKE;
        file->cues[file->count++] = (struct wl_cue){first ? WL_NO_TIME : pause_ns,
                                                    .keys_len = (uint16_t)part, .keys = keys};
        file->len += part;
        file->last_ns = time_ns;
    }
}

/* Each spell at the keyboard began in insert mode, unless the handshake before it had failed.
 * A session that itself played an asciicast had none. */
static void take_event(void *context, const struct wl_event *event)
{
    struct wl_key_file *file = context;
    const enum wl_link_event what = wl_link_event_of(event);
    if (what == WL_LINK_EVENT_HANDSHAKE || what == WL_LINK_EVENT_FAILED)
        file->starts[file->count] = what == WL_LINK_EVENT_FAILED ? AS_FOUND : AFTER_HANDSHAKE;
    if (event->kind == WL_EVENT_META && strcmp(event->name, "command") == 0 &&
        strstr(event->value, " --keys ") != NULL)
        file->starts[file->count] = AS_FOUND;
    if (event->kind == WL_EVENT_META && strcmp(event->name, "size") == 0)
        snprintf(file->size, sizeof file->size, "%s", event->value);
    if (event->kind != WL_EVENT_SAMPLE || event->sample.workload != WL_WORKLOAD_KEYS)
        return;
    struct wl_keys keys;
    struct wl_error err;
    if (event->value_len == 0)
        file->fault = WL_NO_KEY_TEXT;
    else if (wl_keys_parse(event->value, &keys, &err) == WL_OK && keys.len > 0)
        add_key(file, event->time_ns, keys.bytes, keys.len);
    else
        file->fault = "has a typed key whose stimulus is not in key notation";
}

/* All of an asciicast's input, with the terminal's answers still in it. */
struct input {
    char bytes[KEY_BYTES_MAX + 1];
    int64_t times_ns[KEY_BYTES_MAX];
    bool starts_event[KEY_BYTES_MAX];
    size_t len;
    bool position_asked; /* the output has a query for the cursor's position */
};

static void add_input(struct wl_key_file *file, struct input *input, int64_t time_ns,
                      const char *bytes, size_t len)
{
    if (len > KEY_BYTES_MAX - input->len) {
        file->fault = TOO_MANY_KEYS;
        return;
    }
    for (size_t i = 0; i < len; i++, input->len++) {
        input->bytes[input->len] = bytes[i];
        input->times_ns[input->len] = time_ns;
        input->starts_event[input->len] = i == 0;
    }
}

static size_t answer_length_at(const struct input *input, size_t at)
{
    const size_t len = wl_terminal_answer_length(input->bytes + at, input->position_asked);
    return len > 0 && input->times_ns[at + len - 1] - input->times_ns[at] < ANSWER_SPAN_NS ? len
                                                                                           : 0;
}

/* Each event is a key, less any answers: the screen model gives those afresh. Between the brackets
 * of a paste, everything is the user's. */
static void add_typed_input(struct wl_key_file *file, const struct input *input)
{
    static const char paste_start[] = "\033[200~";
    static const char paste_end[] = "\033[201~";
    bool pasting = false;
    size_t key_start = 0;
    for (size_t at = 0; at < input->len;) {
        const char *bracket = pasting ? paste_end : paste_start;
        if (strncmp(input->bytes + at, bracket, strlen(bracket)) == 0)
            pasting = !pasting;
        const size_t answer_len = pasting ? 0 : answer_length_at(input, at);
        if (answer_len > 0 || input->starts_event[at]) {
            add_key(file, input->times_ns[key_start], input->bytes + key_start, at - key_start);
            key_start = at + answer_len;
        }
        at += answer_len > 0 ? answer_len : 1;
    }
    if (key_start < input->len)
        add_key(file, input->times_ns[key_start], input->bytes + key_start, input->len - key_start);
}

/* The version, or 0. */
static int read_header(struct wl_key_file *file, json_t *header)
{
    int version = 0;
    int columns = 0;
    int rows = 0;
    if (json_unpack(header, "{s:i, s?i, s?i, s?{s?i, s?i}}", "version", &version, "width", &columns,
                    "height", &rows, "term", "cols", &columns, "rows", &rows) != 0)
        return 0;
    if (columns > 0 && rows > 0)
        snprintf(file->size, sizeof file->size, "%dx%d", columns, rows);
    return version == 2 || version == 3 ? version : 0;
}

/* Version 2 counts from the start, and version 3 from the event before. */
static bool read_event(struct wl_key_file *file, struct input *input, json_t *event, int version,
                       double *time_s)
{
    double stamp_s = 0;
    const char *code = NULL;
    json_t *data = NULL;
    if (json_unpack(event, "[F, s, o]", &stamp_s, &code, &data) != 0 || stamp_s < 0)
        return false;
    *time_s = stamp_s + (version == 3 ? *time_s : 0);
    if (*time_s > (double)WL_DURATION_MAX_NS / (double)WL_S)
        return false;
    const char *text = json_string_value(data);
    if (strcmp(code, "i") == 0 && text != NULL)
        add_input(file, input, (int64_t)(*time_s * (double)WL_S + 0.5), text,
                  json_string_length(data));
    if (strcmp(code, "o") == 0 && text != NULL && strstr(text, "\033[6n") != NULL)
        input->position_asked = true;
    return text != NULL || strcmp(code, "i") != 0;
}

static enum wl_status read_lines(struct wl_key_file *file, struct input *input, const char *path,
                                 const char *text, struct wl_error *err)
{
    int version = 0;
    double time_s = 0;
    for (size_t line = 1; *text != '\0'; line++) {
        const size_t len = strcspn(text, "\r\n");
        if (strspn(text, " \t") < len && text[0] != '#') {
            json_t *value = json_loadb(text, len, JSON_ALLOW_NUL, NULL);
            const bool good = version != 0 ? read_event(file, input, value, version, &time_s)
                                           : (version = read_header(file, value)) != 0;
            json_decref(value);
            if (!good)
                return wl_fail(err, WL_ERR_FILE, "%s: line %zu is not %s", path, line,
                               version == 0 ? "the header of an asciicast of version 2 or 3"
                                            : "an asciicast event: [seconds, \"code\", \"data\"]");
        }
        text += len + (text[len] == '\r' && text[len + 1] == '\n' ? 2 : text[len] != '\0');
    }
    return WL_OK;
}

static enum wl_status read_cast(struct wl_key_file *file, const char *path, const char *text,
                                struct wl_error *err)
{
    struct input *input = calloc(1, sizeof *input);
    if (input == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    const enum wl_status status = read_lines(file, input, path, text, err);
    add_typed_input(file, input);
    if (input->len == 0 && file->fault == NULL)
        file->fault = "has no input events; record it with asciinema rec --stdin";
    else if (file->count == 0 && file->fault == NULL)
        file->fault = "has no typed keys: its only input is the terminal's answers to queries";
    free(input);
    return status;
}

/* Keys may do something else on a smaller screen, so only the user can choose one. */
static enum wl_status take_size(const struct wl_key_file *file, const char *path,
                                struct wl_args *args, struct wl_error *err)
{
    uint16_t columns = 0;
    uint16_t rows = 0;
    if (file->size[0] == '\0' || wl_arg_typed(args, "size"))
        return WL_OK;
    if (!wl_screen_parse_size(file->size, &columns, &rows))
        return wl_fail(err, WL_ERR_FILE,
                       "%s was recorded on a terminal of %s, and wirelag follows screens from %dx1 "
                       "to %dx%d; give --size to play its keys on one of those",
                       path, file->size, WL_SCREEN_MIN_COLUMNS, WL_SCREEN_MAX_COLUMNS,
                       WL_SCREEN_MAX_ROWS);
    return wl_args_set(args, "size", file->size, err);
}

static enum wl_status read_file(struct wl_key_file *file, const char *path, struct wl_error *err)
{
    struct wl_decoder *decoder = NULL;
    char *text = NULL;
    size_t len = 0;
    enum wl_status status = wl_decoder_open(path, &decoder, err);
    if (status == WL_OK)
        status = wl_decoder_read(decoder, (size_t)CAST_MAX_MB << 20, &text, &len, err);
    wl_decoder_close(decoder);
    const bool is_cast = status == WL_OK && text[strspn(text, " \t\r\n")] == '{';
    file->starts[0] = is_cast ? AS_FOUND : AFTER_HANDSHAKE;
    if (status == WL_OK && len >= (size_t)CAST_MAX_MB << 20)
        status = wl_fail(err, WL_ERR_FILE, "%s is past the limit of %d MiB", path, CAST_MAX_MB);
    else if (is_cast && strlen(text) < len)
        status = wl_fail(err, WL_ERR_FILE, WL_NOT_TEXT, path);
    else if (is_cast)
        status = read_cast(file, path, text, err);
    else if (status == WL_OK)
        status = wl_session_read_memory(
            path, text, len, &(struct wl_session_reader){.sink = {take_event, file}}, err);
    free(text);
    return status;
}

enum wl_status wl_key_file_load(const char *path, struct wl_args *args, struct wl_key_file **loaded,
                                struct wl_error *err)
{
    struct wl_key_file *file = *loaded = calloc(1, sizeof *file);
    if (file == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    if (read_file(file, path, err) != WL_OK)
        return WL_ERR_FILE;
    if (file->count == 0 && file->fault == NULL)
        file->fault = "has no typed keys; press i in the console to record some, or use --like";
    if (file->fault != NULL)
        return wl_fail(err, WL_ERR_FILE, "%s %s", path, file->fault);
    /* With no handshake before it, the first key is what leaves time to watch the idle board. */
    if (file->starts[0] == AS_FOUND)
        file->cues[0].interval_ns =
            wl_max_ns(file->cues[0].interval_ns, wl_arg_duration_ns(args, "watch"));
    const enum wl_status status = take_size(file, path, args, err);
    return status == WL_OK ? wl_args_set(args, "workload", wl_workload_name(WL_WORKLOAD_KEYS), err)
                           : status;
}

bool wl_key_file_next(const struct wl_key_file *file, struct wl_block *block)
{
    size_t at = block->cues != NULL ? (size_t)(block->cues - file->cues) + block->cue_count : 0;
    if (at == file->count)
        return false;
    block->cues = file->cues + at;
    block->as_found = file->starts[at] == AS_FOUND;
    for (block->cue_count = 1; ++at < file->count && file->starts[at] == GOES_ON;)
        block->cue_count++;
    block->samples = block->cue_count;
    return true;
}

enum wl_status wl_key_file_play(const struct wl_key_file *file, struct wl_headless *headless,
                                struct wl_error *err)
{
    struct wl_block block = wl_run_first_block(headless->run);
    enum wl_status status = WL_OK;
    block.rate_hz = 0;
    headless->expected_samples = file->count;
    wl_run_allow_exit_after(headless->run, file->count);
    while (status == WL_OK && wl_headless_going(headless) && wl_key_file_next(file, &block))
        status = wl_headless_measure(headless, &block, err);
    return status;
}

void wl_key_file_free(struct wl_key_file *file)
{
    free(file);
}
