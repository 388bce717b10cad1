/* The probe on recordings of real editors. Each sample has to be the one in the file, and has to
 * agree with a count made from the file's bytes without the probe. With "record PATTERN", as in
 * ./dev record, this program records the files whose names match. */
#include <inttypes.h>
#include <stdio.h>

#include "recording.h"
#include "support/process.h"
#include "support/unit.h"
#include "wirelag/base/text.h"
#include "wirelag/screen/screen.h"

/* Typing starts before the full stop. The last line gives kak something to offer in its pop-up. */
#define TEXT ".\n\nwhlebjknEBW\n"

enum { COLUMNS = 80, ROWS = 24 };

static const struct editor {
    const char *name;
    const char *profile;
    const char *command;
    size_t row; /* on which it shows the first line */
} editors[] = {
    {"busybox", "vi", "busybox vi", 0},    {"vim", "vim", "vim.tiny -u NONE -i NONE -N -n", 0},
    {"nano", "nano", "nano -I", 1},        {"vis", "vis", "vis", 0},
    {"kak", "modal", "kak -n -s test", 0}, /* its own profile would turn the pop-up off */
};

static const struct wl_block blocks[] = {
    {.workload = WL_WORKLOAD_TYPING, .samples = 9}, {.workload = WL_WORKLOAD_ERASE, .samples = 5},
    {.workload = WL_WORKLOAD_BURST, .samples = 12}, {.workload = WL_WORKLOAD_PASTE, .samples = 30},
    {.workload = WL_WORKLOAD_REPEAT, .samples = 8},
};

static struct trial *new_trial(const struct editor *editor, struct wl_block block, char path[512])
{
    snprintf(path, 512, WIRELAG_SOURCE_DIR "/tests/probe/recordings/%s-%s.txt", editor->name,
             wl_workload_name(block.workload));
    struct trial *trial = trial_new(editor->profile, (struct fake_habits){.byte_ns = BYTE_NS});
    trial->config.warmup = 3;
    trial->config.speaks_first = true;
    return trial;
}

static void describe(char *text, size_t size, uint8_t key, const struct wl_sample *sample)
{
    char name[8];
    wl_text_append(text, size, "= %s %s", wl_keys_format(&key, 1, name, sizeof name),
                   wl_outcome_name(sample->outcome));
    static const char *const names[] = {"rtt", "visible", "settle"};
    const int64_t times_ns[] = {sample->rtt_ns, sample->visible_ns, sample->settle_ns};
    for (size_t i = 0; i < WL_COUNT(names); i++)
        if (times_ns[i] != WL_NO_TIME)
            wl_text_append(text, size, " %s_ns=%" PRId64, names[i], times_ns[i]);
    wl_text_append(text, size, " bytes=%" PRIu32 "\n", sample->bytes);
}

static void measure(struct trial *trial, struct wl_block block, char *samples, size_t size)
{
    trial_start(trial, block);
    trial_finish(trial);
    trial_stop(trial);
    for (size_t i = 0; i < trial->count; i++)
        describe(samples, size, trial->samples[i].byte, &trial->samples[i].sample);
}

/* When the output of an exchange made the change of its `nth` key to the first line. */
static int64_t shown_ns(const struct editor *editor, const struct recording *recording,
                        const struct exchange *exchange, size_t nth)
{
    struct wl_screen *screen = wl_screen_new(COLUMNS, ROWS);
    for (size_t at = 0; at < exchange->start; at++)
        wl_screen_step(screen, recording->output[at].value);
    size_t cell = editor->row * COLUMNS;
    while (wl_screen_cells(screen)[cell].code != '.')
        require(++cell < (editor->row + 1) * COLUMNS);
    const bool erases = strcmp(exchange->keys, "<Del>") == 0;
    cell = erases ? cell - 1 : cell + nth;
    const uint32_t letter =
        erases ? wl_screen_cells(screen)[cell].code : (uint8_t)exchange->keys[nth];
    size_t at = exchange->start;
    while ((wl_screen_cells(screen)[cell].code == letter) == erases || wl_screen_held(screen)) {
        require(at < exchange->end);
        wl_screen_step(screen, recording->output[at++].value);
    }
    wl_screen_free(screen);
    return recording->output[at - 1].arrived_ns;
}

/* A response is what follows a write, up to the first silence of `quiet_ns`. Output that
 * an editor's timer caused is a part of it only if the probe has not learnt it as unasked. */
static struct wl_sample count(const struct editor *editor, const struct recording *recording,
                              const struct trial *trial, size_t index)
{
    const struct trial_sample *taken = &trial->samples[index];
    const struct exchange *exchange = recording->exchanges;
    while (exchange->sent_ns != taken->sent_ns)
        require(++exchange < recording->exchanges + recording->count);
    size_t nth = 0;
    while (nth < index && trial->samples[index - nth - 1].sent_ns == taken->sent_ns)
        nth++;
    const struct output_byte *output = recording->output;
    size_t end = exchange->start + 1;
    const int64_t settled_ns = taken->sent_ns + taken->sample.settle_ns;
    while (end < exchange->end &&
           output[end].arrived_ns - output[end - 1].arrived_ns < trial->config.quiet_ns &&
           (output[end].delay_ms <= RECORDING_PROMPT_MS || output[end].arrived_ns <= settled_ns))
        end++;
    return (struct wl_sample){
        .outcome = nth == 0 ? WL_OUTCOME_OK : WL_OUTCOME_MERGED,
        .rtt_ns = output[exchange->start].arrived_ns - taken->sent_ns,
        .visible_ns = shown_ns(editor, recording, exchange, nth) - taken->sent_ns,
        .settle_ns = output[end - 1].arrived_ns - taken->sent_ns,
        .bytes = nth == 0 ? (uint32_t)(end - exchange->start) : 0,
    };
}

static void assert_lines(const char *path, const char *held, const char *source, const char *given)
{
    for (int number = 1; *held != '\0' || *given != '\0'; number++) {
        const int len = (int)strcspn(held, "\n");
        if (strncmp(held, given, (size_t)len + 1) != 0)
            fail_msg("%s: sample %d is\n%.*s\nbut %s\n%.*s", path, number, len, held, source,
                     (int)strcspn(given, "\n"), given);
        held += len + 1;
        given += len + 1;
    }
}

static void play(void **state)
{
    const size_t index = *(const size_t *)*state;
    const struct editor *editor = &editors[index / WL_COUNT(blocks)];
    const struct wl_block block = blocks[index % WL_COUNT(blocks)];
    char path[512];
    struct trial *trial = new_trial(editor, block, path);
    struct recording *recording = recording_play(trial, path);
    char samples[sizeof recording->samples] = "";
    measure(trial, block, samples, sizeof samples);
    assert_int_equal(recording->written + 1, recording->count);
    assert_int_equal(trial->count, block.samples);
    assert_lines(path, recording->samples, "the probe now gives", samples);

    char counted[sizeof samples] = "";
    for (size_t i = 0; i < trial->count; i++) {
        const struct wl_sample sample = count(editor, recording, trial, i);
        describe(counted, sizeof counted, trial->samples[i].byte, &sample);
    }
    assert_lines(path, samples, "its bytes give", counted);
    free(recording);
    trial_free(trial);
}

static void record(void **state)
{
    const size_t index = *(const size_t *)*state;
    const struct editor *editor = &editors[index / WL_COUNT(blocks)];
    const struct wl_block block = blocks[index % WL_COUNT(blocks)];
    char path[512];
    char command[512];
    snprintf(command, sizeof command,
             "cd $(mktemp -d %s/XXXXXX) && printf '" TEXT "' >text && exec env -i PATH=\"$PATH\" "
             "TERM=xterm LANG=C.UTF-8 HOME=$PWD XDG_RUNTIME_DIR=$PWD %s text",
             scratch_dir(), editor->command);
    struct trial *trial = new_trial(editor, block, path);
    struct recording *recording = recording_start(trial, path, command);
    measure(trial, block, recording->samples, sizeof recording->samples);
    recording_save(recording);
    free(recording);
    trial_free(trial);
}

int main(int argc, char **argv)
{
    enum { COUNT = WL_COUNT(editors) * WL_COUNT(blocks) };
    struct CMUnitTest tests[COUNT];
    size_t indexes[COUNT];
    char names[COUNT][32];
    const bool records = argc == 3 && strcmp(argv[1], "record") == 0;
    for (size_t i = 0; i < COUNT; i++) {
        indexes[i] = i;
        snprintf(names[i], sizeof names[i], "%s-%s", editors[i / WL_COUNT(blocks)].name,
                 wl_workload_name(blocks[i % WL_COUNT(blocks)].workload));
        tests[i] = (struct CMUnitTest){
            .name = names[i], .test_func = records ? record : play, .initial_state = &indexes[i]};
    }
    if (records)
        cmocka_set_test_filter(argv[2]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
