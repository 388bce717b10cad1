#include "recording.h"

#include <stdio.h>

#include "support/unit.h"
#include "wirelag/base/text.h"

/* Times are rounded so that recording again gives the same file on any idle machine. Output with no
 * pause of PROMPT_NS before it counts as ready after RECORDING_PROMPT_MS, and later output (an
 * editor's timer) at the next multiple of LATE_MS. */
#define PROMPT_NS (20 * WL_MS)
#define START_NS WL_S
enum { LATE_MS = 10, BYTES_A_LINE = 128 };

static struct exchange *newest(struct recording *recording)
{
    return &recording->exchanges[recording->count - 1];
}

static void add_write(struct recording *recording, const char *keys)
{
    require(recording->count < RECORDING_WRITES);
    const size_t end = newest(recording)->end;
    recording->exchanges[recording->count++] = (struct exchange){.start = end, .end = end};
    wl_text_copy(newest(recording)->keys, sizeof newest(recording)->keys, keys);
}

static void add_output(struct recording *recording, const uint8_t *bytes, size_t len, int delay_ms)
{
    struct exchange *exchange = newest(recording);
    require(exchange->end + len <= RECORDING_BYTES);
    for (size_t i = 0; i < len; i++)
        recording->output[exchange->end++] = (struct output_byte){bytes[i], delay_ms, 0};
}

/* Waits in real time for the editor's output, and takes it up to its next pause. */
static void listen(struct recording *recording, int64_t deadline_ns, bool prompt)
{
    int delay_ms = prompt ? RECORDING_PROMPT_MS : 0;
    do {
        uint8_t bytes[4096];
        wl_link_wait(recording->editor, -1, deadline_ns);
        const ssize_t len = wl_link_read(recording->editor, bytes, sizeof bytes);
        if (len == WL_LINK_DOWN)
            fail_msg("%s: %s", recording->path, recording->editor->down_reason);
        if (len <= 0)
            continue;
        if (delay_ms == 0)
            delay_ms =
                ((int)((wl_now_ns() - recording->real_sent_ns) / WL_MS) / LATE_MS + 1) * LATE_MS;
        add_output(recording, bytes, (size_t)len, delay_ms);
        if (recording->count > 1)
            deadline_ns = wl_now_ns() + (prompt ? PROMPT_NS : 2 * WL_MS);
    } while (wl_now_ns() < deadline_ns);
}

static void take_write(void *context, const uint8_t *bytes, size_t len, int64_t now_ns)
{
    struct recording *recording = context;
    char keys[sizeof recording->exchanges[0].keys];
    wl_keys_format(bytes, len, keys, sizeof keys);
    if (recording->editor != NULL) {
        add_write(recording, keys);
        recording->real_sent_ns = wl_now_ns();
        assert_int_equal(wl_link_write(recording->editor, bytes, len), len);
        listen(recording, wl_now_ns() + PROMPT_NS, true);
    }
    const size_t next = ++recording->written;
    const char *expected = next < recording->count ? recording->exchanges[next].keys : "(no more)";
    if (strcmp(keys, expected) != 0)
        fail_msg("%s: write %zu is '%s', but the recording has '%s'. If the probe is meant to type "
                 "differently now, run ./dev record",
                 recording->path, next, keys, expected);
    recording->exchanges[next].sent_ns = now_ns;
}

static int64_t next_byte_ns(struct recording *recording)
{
    const struct exchange *exchanges = recording->exchanges;
    const size_t at = recording->played;
    while (recording->playing < recording->written && at == exchanges[recording->playing].end)
        recording->playing++;
    const struct exchange *exchange = &exchanges[recording->playing];
    if (at == exchange->end)
        return WL_NEVER;
    const int64_t ready_ns = exchange->sent_ns + recording->output[at].delay_ms * WL_MS;
    return wl_max_ns(ready_ns, at > 0 ? recording->output[at - 1].arrived_ns : 0) + BYTE_NS;
}

static int64_t next_ns(void *context, int64_t until_ns)
{
    struct recording *recording = context;
    if (recording->editor != NULL) {
        const int64_t ahead_ns =
            wl_min_ns(until_ns, next_byte_ns(recording)) - newest(recording)->sent_ns;
        if (wl_now_ns() < recording->real_sent_ns + ahead_ns)
            listen(recording, recording->real_sent_ns + ahead_ns, false);
    }
    return next_byte_ns(recording);
}

static size_t give_output(void *context, int64_t now_ns, uint8_t *bytes, size_t size)
{
    struct recording *recording = context;
    size_t len = 0;
    for (int64_t time_ns; len < size && (time_ns = next_byte_ns(recording)) <= now_ns;) {
        recording->output[recording->played].arrived_ns = time_ns;
        bytes[len++] = recording->output[recording->played++].value;
    }
    return len;
}

static struct recording *attach(struct trial *trial, const char *path)
{
    struct recording *recording = calloc(1, sizeof *recording);
    require(recording != NULL);
    wl_text_copy(recording->path, sizeof recording->path, path);
    recording->exchanges[recording->count++].sent_ns = trial->now_ns;
    trial->other = (struct trial_board){recording, take_write, give_output, next_ns};
    return recording;
}

struct recording *recording_play(struct trial *trial, const char *path)
{
    struct recording *recording = attach(trial, path);
    FILE *file = fopen(path, "r");
    if (file == NULL)
        fail_msg("%s is missing; run ./dev record", path);
    require(file != NULL);
    for (char line[WL_KEYS_TEXT_SIZE]; fgets(line, sizeof line, file) != NULL;) {
        line[strcspn(line, "\n")] = '\0';
        require(strlen(line) > 2 && strchr("><=", line[0]) != NULL);
        if (line[0] == '>') {
            add_write(recording, line + 2);
        } else if (line[0] == '=') {
            wl_text_append(recording->samples, sizeof recording->samples, "%s\n", line);
        } else {
            char *text = NULL;
            const int delay_ms = (int)strtol(line + 2, &text, 10);
            struct wl_keys output;
            struct wl_error err;
            require(*text == ' ' && wl_keys_parse(text + 1, &output, &err) == WL_OK);
            add_output(recording, output.bytes, output.len, delay_ms);
        }
    }
    fclose(file);
    return recording;
}

struct recording *recording_start(struct trial *trial, const char *path, const char *command)
{
    struct recording *recording = attach(trial, path);
    const struct wl_link_config config = {.kind = WL_LINK_EXEC,
                                          .address = command,
                                          .columns = trial->config.columns,
                                          .rows = trial->config.rows};
    struct wl_error err;
    assert_int_equal(wl_link_open(&config, &recording->editor, &err), WL_OK);
    listen(recording, wl_now_ns() + START_NS, true);
    recording->real_sent_ns = wl_now_ns();
    return recording;
}

void recording_save(struct recording *recording)
{
    wl_link_close(recording->editor);
    FILE *file = fopen(recording->path, "w");
    require(file != NULL);
    for (size_t i = 0; i < recording->count; i++) {
        const struct exchange *exchange = &recording->exchanges[i];
        if (i > 0)
            fprintf(file, "> %s\n", exchange->keys);
        for (size_t at = exchange->start; at < exchange->end;) {
            const int delay_ms = recording->output[at].delay_ms;
            uint8_t bytes[BYTES_A_LINE];
            size_t len = 0;
            while (len < sizeof bytes && at < exchange->end &&
                   recording->output[at].delay_ms == delay_ms)
                bytes[len++] = recording->output[at++].value;
            char text[WL_KEYS_TEXT_SIZE];
            fprintf(file, "< %d %s\n", delay_ms, wl_keys_format(bytes, len, text, sizeof text));
        }
    }
    fputs(recording->samples, file);
    assert_int_equal(fclose(file), 0);
}
