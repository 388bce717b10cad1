/* Real editors behind a paced line: every key is ok and has as many bytes as crossed the line, and
 * the text is left as it was. */
#include <jansson.h>
#include <stdio.h>
#include <sys/stat.h>

#include "support/process.h"
#include "support/unit.h"
#include "wirelag/session.h"

/* Escape alone, a pause, and then the command: some of them read the two together as Alt. */
#define SAVE_BY_COMMAND "<Esc><Wait 400ms>:w<CR>"

static const struct editor {
    const char *profile;
    const char *command;
    const char *save;
} editors[] = {
    {"vi", "busybox vi", SAVE_BY_COMMAND}, {"vim", "vim.tiny -i NONE -n", SAVE_BY_COMMAND},
    {"kak", "kak -n", SAVE_BY_COMMAND},    {"vis", "vis", SAVE_BY_COMMAND},
    {"nano", "nano -I", "<C-s>"}, /* last, because it has no modes */
};

struct trial {
    const char *workload;
    const char *text;
    int samples;
    bool needs_modes;
};

static const char *path_for(const struct editor *editor, const char *name)
{
    char relative[64];
    snprintf(relative, sizeof relative, "%s/%s", editor->profile, name);
    return scratch_path(relative);
}

/* The built-in profile as it is, but for a `leave` that also saves, so that the file shows what the
 * buffer held at the end. The file starts out dated 1970, so that the save itself shows too. */
static struct process start_trial(const struct editor *editor, const struct trial *trial)
{
    char profile[256];
    snprintf(profile, sizeof profile, "[profile]\nextends = %s\nleave = %s<Wait 1s>\n",
             editor->profile, editor->save);
    mkdir(path_for(editor, ""), 0700);
    write_file(path_for(editor, "saving.ini"), profile, strlen(profile));
    write_file(path_for(editor, "buffer.txt"), trial->text, strlen(trial->text));
    return process_start(
        "cd %s && touch -d @0 buffer.txt && HOME=$PWD TMPDIR=$PWD exec wirelag run "
        "--exec '%s buffer.txt' --baud 115200 --profile saving.ini --workload %s "
        "--samples %d --warmup 0 --gap 30ms --json --trace --output session.csv --force",
        editor->profile, editor->command, trial->workload, trial->samples);
}

/* Each key's bytes, beside a count of all that the trace shows coming back since its write. */
struct tally {
    size_t since_write;
    int agreeing;
    int excessive;
    int host_delayed;
};

static void count_bytes(void *context, const struct wl_event *event)
{
    struct tally *tally = context;
    if (event->kind == WL_EVENT_TX)
        tally->since_write = 0;
    if (event->kind == WL_EVENT_RX)
        tally->since_write += event->value_len;
    if (event->kind != WL_EVENT_SAMPLE)
        return;
    tally->host_delayed += strcmp(event->name, "host") == 0;
    tally->agreeing += event->sample.bytes > 0 && event->sample.bytes == tally->since_write;
    tally->excessive += event->sample.bytes > tally->since_write;
}

/* Returns how many keys a busy machine delayed. */
static int check_bytes(const struct editor *editor, const struct trial *trial)
{
    struct tally tally = {0};
    struct wl_error err;
    const struct wl_session_reader reader = {.sink = {count_bytes, &tally}};
    assert_int_equal(wl_session_read(path_for(editor, "session.csv"), &reader, &err), WL_OK);
    /* An editor's timer may fire beside one key, as vim's does a second after Escape. */
    if (tally.agreeing + tally.host_delayed < trial->samples - 1 || tally.excessive > 0)
        fail_msg("%s: %d of %d keys have the bytes of the trace, and %d have more", editor->command,
                 tally.agreeing, trial->samples, tally.excessive);
    return tally.host_delayed;
}

static void check_trial(const struct editor *editor, const struct trial *trial,
                        const struct result *result)
{
    json_t *summary = json_loads(result->out, 0, NULL);
    int sent = 0;
    int ok = 0;
    json_unpack(summary, "{s:[{s:i, s:{s:i}}]}", "segments", "sent", &sent, "status", "ok", &ok);
    json_decref(summary);
    if (result->status != 0 || sent != trial->samples || ok + check_bytes(editor, trial) != sent)
        fail_msg("%s: exit %d, %d of %d keys ok\n%s", editor->command, result->status, ok, sent,
                 result->err);

    struct stat info;
    require(stat(path_for(editor, "buffer.txt"), &info) == 0);
    if (info.st_mtime == 0)
        fail_msg("%s: the editor did not save", editor->command);
    char *text = read_file(path_for(editor, "buffer.txt"), NULL);
    assert_string_equal(text, trial->text);
    free(text);
}

/* The runs mostly wait, so they go side by side. */
static void try_editors(struct trial trial)
{
    struct process processes[WL_COUNT(editors)];
    struct result results[WL_COUNT(editors)];
    const size_t count = WL_COUNT(editors) - (trial.needs_modes ? 1 : 0);
    for (size_t i = 0; i < count; i++)
        processes[i] = start_trial(&editors[i], &trial);
    for (size_t i = 0; i < count; i++)
        results[i] = process_wait(processes[i]);
    for (size_t i = 0; i < count; i++) {
        check_trial(&editors[i], &trial, &results[i]);
        result_free(&results[i]);
    }
}

TEST(typing_leaves_an_empty_buffer_empty)
{
    try_editors((struct trial){"typing", "\n", 10, false});
}

TEST(typing_leaves_the_text_after_the_cursor_alone)
{
    /* Enough keys to fill a run of letters and erase it on the way. */
    try_editors((struct trial){"typing", "hello, world\nsecond line\n", 30, false});
}

TEST(ignored_keys_insert_nothing)
{
    try_editors((struct trial){"ignored", "hello, world\n", 5, true});
}

TEST(resuming_goes_on_at_the_same_place)
{
    try_editors((struct trial){"modes", "hello, world\n", 2, true});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(typing_leaves_an_empty_buffer_empty),
        cmocka_unit_test(typing_leaves_the_text_after_the_cursor_alone),
        cmocka_unit_test(ignored_keys_insert_nothing),
        cmocka_unit_test(resuming_goes_on_at_the_same_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
