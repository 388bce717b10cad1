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
#define WRITE_SHORT_TEXT "printf '.\n\nwhlebjknEBW\n'"
#define WRITE_LONG_TEXT "seq -f 'line %g of the text' 100"

enum { COLUMNS = 80, ROWS = 24 };

struct editor {
    const char *name;
    const char *profile;
    const char *command;
    size_t row;        /* on which it shows the first line */
    const char *clock; /* how a tick of its status clock begins, or NULL */
};

static const struct editor editors[] = {
    {"busybox", "vi", "busybox vi", 0, NULL},
    {"vim", "vim", "vim.tiny -u NONE -i NONE -N -n", 0, NULL},
    {"nano", "nano", "nano -I", 1, NULL},
    {"vis", "vis", "vis", 0, NULL},
    {"kak", "modal", "kak -n -s test", 0, NULL}, /* its own profile would turn the pop-up off */
};

static const struct wl_block blocks[] = {
    {.workload = WL_WORKLOAD_TYPING, .samples = 9}, {.workload = WL_WORKLOAD_ERASE, .samples = 5},
    {.workload = WL_WORKLOAD_BURST, .samples = 12}, {.workload = WL_WORKLOAD_PASTE, .samples = 30},
    {.workload = WL_WORKLOAD_REPEAT, .samples = 8},
};

static const struct editor helix = {"helix", "modal", "hx", 0, NULL};

static const struct editor tmux = {
    "tmux", "vi",
    "tmux -S socket -f /dev/null set -g status-interval 1 \\; set -g status-right %T \\; "
    "set -s escape-time 0 \\; set -g destroy-unattached on \\; new busybox vi",
    0, "\033[?25l"};

/* One file. Each of `editors` has one for each of `blocks`, and these come on top. */
static const struct take {
    const struct editor *editor;
    struct wl_block block;
} single_takes[] = {
    {&editors[1], {.workload = WL_WORKLOAD_EDIT, .samples = 1}},
    {&helix, {.workload = WL_WORKLOAD_TYPING, .samples = 9}},
    {&tmux, {.workload = WL_WORKLOAD_TYPING, .samples = 30}},
};

#define HELIX_FRAME_END "\033[?25l"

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

static bool output_is(const struct recording *recording, size_t at, const char *expected)
{
    while (*expected != '\0' && at < RECORDING_BYTES &&
           recording->output[at++].value == (uint8_t)*expected)
        expected++;
    return *expected == '\0';
}

static bool starts_tick(const struct editor *editor, const struct recording *recording, size_t at)
{
    return editor->clock != NULL && output_is(recording, at, editor->clock);
}

/* Helix answers a key with one frame. Any that follows is its idle timer's, however soon. */
static bool follows_frame(const struct editor *editor, const struct recording *recording, size_t at)
{
    const size_t len = strlen(HELIX_FRAME_END);
    for (size_t i = 0; editor == &helix && i < len; i++)
        if (recording->output[at - len + i].value != (uint8_t)HELIX_FRAME_END[i])
            return false;
    return editor == &helix;
}

/* An idle frame of helix's may also come first. It begins by resetting the underline's colour. */
static size_t response_start(const struct editor *editor, const struct recording *recording,
                             size_t at)
{
    if (editor != &helix || !output_is(recording, at, "\033[59m"))
        return at;
    while (!output_is(recording, at, HELIX_FRAME_END))
        require(++at < RECORDING_BYTES);
    return at + strlen(HELIX_FRAME_END);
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
    const size_t start = response_start(editor, recording, exchange->start);
    size_t end = start + 1;
    const int64_t settled_ns = taken->sent_ns + taken->sample.settle_ns;
    while (end < exchange->end && !starts_tick(editor, recording, end) &&
           (end < start + strlen(HELIX_FRAME_END) || !follows_frame(editor, recording, end)) &&
           output[end].arrived_ns - output[end - 1].arrived_ns < trial->config.quiet_ns &&
           (output[end].delay_ms <= RECORDING_PROMPT_MS || output[end].arrived_ns <= settled_ns))
        end++;
    const int64_t first_ns = output[start].arrived_ns - taken->sent_ns;
    const int64_t last_ns = output[end - 1].arrived_ns - taken->sent_ns;
    /* The keys of `edit` act all over the screen, so this count only holds them to their response.
     */
    const int64_t visible_ns =
        wl_workload_edits(taken->sample.workload)
            ? wl_min_ns(wl_max_ns(taken->sample.visible_ns, first_ns), last_ns)
            : shown_ns(editor, recording, exchange, nth) - taken->sent_ns;
    return (struct wl_sample){
        .outcome = nth == 0 ? WL_OUTCOME_OK : WL_OUTCOME_MERGED,
        .rtt_ns = first_ns,
        .visible_ns = visible_ns,
        .settle_ns = last_ns,
        .bytes = nth == 0 ? (uint32_t)(end - start) : 0,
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
    const struct take *take = *state;
    const struct editor *editor = take->editor;
    const struct wl_block block = take->block;
    char path[512];
    struct trial *trial = new_trial(editor, block, path);
    struct recording *recording = recording_play(trial, path);
    char samples[sizeof recording->samples] = "";
    measure(trial, block, samples, sizeof samples);
    assert_int_equal(recording->written + 1, recording->count);
    assert_int_equal(trial->count,
                     block.samples * (block.workload == WL_WORKLOAD_EDIT ? WL_EDIT_KINDS : 1));
    assert_lines(path, recording->samples, "the probe now gives", samples);

    char counted[sizeof samples] = "";
    /* A key that meets an editor's own drawing may be left out, and then has no figure to check. */
    const bool draws_unasked = editor == &helix || editor == &tmux;
    assert_in_range(trial->outcomes[WL_OUTCOME_OVERLAPPED], 0, draws_unasked ? 2 : 0);
    for (size_t i = 0; i < trial->count; i++) {
        const struct wl_sample *given = &trial->samples[i].sample;
        const struct wl_sample sample =
            given->outcome == WL_OUTCOME_OVERLAPPED ? *given : count(editor, recording, trial, i);
        describe(counted, sizeof counted, trial->samples[i].byte, &sample);
    }
    assert_lines(path, samples, "its bytes give", counted);
    free(recording);
    trial_free(trial);
}

static void record(void **state)
{
    const struct take *take = *state;
    const struct editor *editor = take->editor;
    const struct wl_block block = take->block;
    char path[512];
    char command[512];
    snprintf(command, sizeof command,
             "cd $(mktemp -d %s/XXXXXX) && %s >text && exec env -i PATH=\"$PATH\" "
             "TERM=xterm LANG=C.UTF-8 HOME=$PWD XDG_RUNTIME_DIR=$PWD %s text",
             scratch_dir(), block.workload == WL_WORKLOAD_EDIT ? WRITE_LONG_TEXT : WRITE_SHORT_TEXT,
             editor->command);
    struct trial *trial = new_trial(editor, block, path);
    struct recording *recording = recording_start(trial, path, command);
    measure(trial, block, recording->samples, sizeof recording->samples);
    recording_save(recording);
    free(recording);
    trial_free(trial);
}

int main(int argc, char **argv)
{
    enum { GRID = WL_COUNT(editors) * WL_COUNT(blocks), COUNT = GRID + WL_COUNT(single_takes) };
    struct CMUnitTest tests[COUNT];
    struct take takes[COUNT];
    char names[COUNT][32];
    const bool records = argc == 3 && strcmp(argv[1], "record") == 0;
    for (size_t i = 0; i < COUNT; i++) {
        takes[i] = i < GRID
                       ? (struct take){&editors[i / WL_COUNT(blocks)], blocks[i % WL_COUNT(blocks)]}
                       : single_takes[i - GRID];
        snprintf(names[i], sizeof names[i], "%s-%s", takes[i].editor->name,
                 wl_workload_name(takes[i].block.workload));
        tests[i] = (struct CMUnitTest){
            .name = names[i], .test_func = records ? record : play, .initial_state = &takes[i]};
    }
    if (records)
        cmocka_set_test_filter(argv[2]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
