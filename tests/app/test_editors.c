/* Real editors behind a paced line: every key is ok and has as many bytes as crossed the line, and
 * the text is left as it was. */
#include <jansson.h>
#include <stdio.h>
#include <sys/stat.h>

#include "support/process.h"
#include "support/unit.h"
#include "wirelag/base/text.h"
#include "wirelag/session/session.h"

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

static const char *path_for(const struct editor *editor, const struct trial *trial,
                            const char *name)
{
    char relative[64];
    snprintf(relative, sizeof relative, "%s-%s/%s", editor->profile, trial->workload, name);
    return scratch_path(relative);
}

/* The built-in profile as it is, but for a `leave` that also saves, so that the file shows what the
 * buffer held at the end. The file starts out dated 1970, so that the save itself shows too. */
static struct process start_trial(const struct editor *editor, const struct trial *trial)
{
    char profile[256];
    snprintf(profile, sizeof profile, "[profile]\nextends = %s\nleave = %s<Wait 1s>\n",
             editor->profile, editor->save);
    mkdir(path_for(editor, trial, ""), 0700);
    write_file(path_for(editor, trial, "saving.ini"), profile, strlen(profile));
    write_file(path_for(editor, trial, "buffer.txt"), trial->text, strlen(trial->text));
    return process_start(
        "cd %s && touch -d @0 buffer.txt && HOME=$PWD TMPDIR=$PWD exec wirelag run "
        "--exec '%s buffer.txt' --baud 115200 --profile saving.ini --workload %s "
        "--samples %d --warmup 0 --gap 30ms --json --trace --output session.csv --force",
        path_for(editor, trial, ""), editor->command, trial->workload, trial->samples);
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
static int check_bytes(const struct editor *editor, const struct trial *trial, int samples)
{
    struct tally tally = {0};
    struct wl_error err;
    const struct wl_session_reader reader = {.sink = {count_bytes, &tally}};
    assert_int_equal(wl_session_read(path_for(editor, trial, "session.csv"), &reader, &err), WL_OK);
    /* An editor's timer may fire beside one key, as vim's does a second after Escape. */
    if (tally.agreeing + tally.host_delayed < samples - 1 || tally.excessive > 0)
        fail_msg("%s: %d of %d keys have the bytes of the trace, and %d have more", editor->command,
                 tally.agreeing, samples, tally.excessive);
    return tally.host_delayed;
}

static void check_saved_text(const struct editor *editor, const struct trial *trial)
{
    struct stat info;
    require(stat(path_for(editor, trial, "buffer.txt"), &info) == 0);
    if (info.st_mtime == 0)
        fail_msg("%s: the editor did not save", editor->command);
    char *text = read_file(path_for(editor, trial, "buffer.txt"), NULL);
    assert_string_equal(text, trial->text);
    free(text);
}

static void check_trial(const struct editor *editor, const struct trial *trial,
                        const struct result *result)
{
    json_t *summary = json_loads(result->out, 0, NULL);
    const json_t *entries = json_object_get(summary, "segments");
    /* Kakoune's insert mode has no paging. */
    const int kinds = strcmp(trial->workload, "edit") != 0
                          ? 1
                          : WL_EDIT_KINDS - (strcmp(editor->profile, "kak") == 0);
    int sent = 0;
    int ok = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        assert_int_equal(json_integer_value(json_object_get(entry, "sent")), trial->samples);
        sent += trial->samples;
        ok += (int)json_integer_value(json_object_get(json_object_get(entry, "status"), "ok"));
    }
    json_decref(summary);
    if (result->status != 0 || sent != kinds * trial->samples ||
        ok + check_bytes(editor, trial, sent) != sent)
        fail_msg("%s: exit %d, %d of %d keys ok\n%s", editor->command, result->status, ok, sent,
                 result->err);
    check_saved_text(editor, trial);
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

static const char *source_code(void)
{
    static const char *const forms[] = {
        "",
        "int function_%d(int argument)",
        "{",
        "\tcall(%d);\t/* a tab */",
        "        return %d;  ",
        "}",
        ("/* %d: a line that is longer than the screen is wide, and "
         "so has to be wrapped or cut off */")};
    static char text[8192];
    text[0] = '\0';
    for (int i = 0; i < 140; i++) {
        const char *form = forms[(size_t)i % WL_COUNT(forms)];
        const char *number = strstr(form, "%d");
        if (number != NULL)
            wl_text_append(text, sizeof text, "%.*s%d", (int)(number - form), form, i);
        wl_text_append(text, sizeof text, "%s\n", number != NULL ? number + 2 : form);
    }
    return text;
}

TEST(editing_leaves_source_code_as_it_was)
{
    try_editors((struct trial){"edit", source_code(), 2, false});
}

/* Under this terminal type Vim reads a cursor key as Escape and some commands. */
TEST(an_editor_that_lacks_the_cursor_keys_keeps_its_text)
{
    struct result result = run_shell(
        "yes 'Some Text' | head -n 100 >keyless.txt && HOME=$PWD wirelag run --profile vim "
        "--exec 'TERM=ansi-mini vim.tiny -n keyless.txt' --workload page --timeout 500ms");
    assert_contains(result.err, "skipped page: ");
    assert_null(strstr(result.err, "not as wirelag found it"));
    assert_int_equal(result.status, 3);
    result_free(&result);
}

/* With no profile, each is measured in its real buffer, and its screen is as before. */
TEST(editors_and_shells_need_no_profile)
{
    static const struct {
        const char *command;
        int bytes_min; /* of a response; joe's file prompt, for one, answers with fewer */
    } programs[] = {{"emacs -Q -nw buffer.txt", 1},
                    {"joe -nolocks buffer.txt", 10},
                    {"micro buffer.txt", 10},
                    {"bash --norc", 1},
                    {"fish -N", 1},
                    {"busybox sh", 1},
                    {"busybox vi buffer.txt", 10}};
    struct process processes[WL_COUNT(programs)];
    for (size_t i = 0; i < WL_COUNT(programs); i++)
        processes[i] = process_start(
            "mkdir plain-%zu && cd plain-%zu && printf 'hello, world\\nsecond\\n' >buffer.txt && "
            "HOME=$PWD XDG_CONFIG_HOME= exec wirelag run --exec '%s' --baud 115200 --samples 12 "
            "--warmup 0 --gap 30ms --timeout 4s --watch 300ms --json --trace --output session.csv "
            "--check lost==0 --check wrong==0",
            i, i, programs[i].command);
    for (size_t i = 0; i < WL_COUNT(programs); i++) {
        struct result result = process_wait(processes[i]);
        json_t *summary = json_loads(result.out, 0, NULL);
        const json_t *entry = json_array_get(json_object_get(summary, "segments"), 0);
        if (result.status != 0 || strstr(result.err, "may remain") != NULL ||
            strstr(result.err, "not as wirelag found it") != NULL ||
            json_integer_value(json_object_get(json_object_get(entry, "status"), "ok")) == 0 ||
            json_number_value(json_object_get(entry, "median_bytes")) < programs[i].bytes_min)
            fail_msg("%s: exit %d\n%s%s", programs[i].command, result.status, result.err,
                     result.out);
        json_decref(summary);
        result_free(&result);
    }
}

/* Checks the trace NAME-NUMBER.csv. */
static void assert_no_enter(const char *name, size_t number)
{
    struct result result =
        run_shell("f=%s-%zu.csv; grep -q '^tx' $f && ! grep '^tx.*x0[ad]' $f", name, number);
    assert_string_equal(result.out, "");
    assert_int_equal(result.status, 0);
    result_free(&result);
}

/* Each is started below a screenful of text, which is no reason to take it for an editor. */
TEST(a_prompt_never_gets_enter)
{
    static const char *const prompts[] = {"bash --norc", "python3 -q", "fish -N"};
    static const char profile[] = "[profile]\nenter =\nleave =\n";
    struct process processes[2 * WL_COUNT(prompts)];
    write_file(scratch_path("prompt.ini"), profile, strlen(profile));
    for (size_t i = 0; i < WL_COUNT(processes); i++)
        processes[i] = process_start(
            "command -v %s >/dev/null || exit 77; XDG_DATA_HOME=$PWD HISTFILE=/dev/null exec "
            "wirelag run "
            "--exec 'seq 10000 10022; %s exec %s' --baud 115200 --profile prompt.ini "
            "--workload edit --samples 2 --warmup 0 --timeout 1s --trace --output prompt-%zu.csv",
            prompts[i / 2], i % 2 == 0 ? "" : "printf \"\\033[3H\\033[K\";", prompts[i / 2], i);
    for (size_t i = 0; i < WL_COUNT(processes); i++) {
        struct result result = process_wait(processes[i]);
        const bool installed = result.status != 77;
        if (installed)
            assert_contains(result.err, "skipped ");
        result_free(&result);
        result = run_shell(
            "grep -c '^sample' prompt-%zu.csv && ! grep '^tx.*x0[ad]' prompt-%zu.csv", i, i);
        assert_true(result.status == 0 || !installed);
        result_free(&result);
    }
}

TEST(nor_does_it_from_a_profile_that_sets_options)
{
    static const char *const profiles[] = {"vim", "kak"};
    for (size_t i = 0; i < WL_COUNT(profiles); i++) {
        struct result result =
            run_shell("wirelag run --exec 'bash --norc' --profile %s --trace --output set-%zu.csv; "
                      "grep -c '^tx' set-%zu.csv && ! grep '^tx.*x0[ad]' set-%zu.csv",
                      profiles[i], i, i, i);
        assert_contains(result.err, "may be at a prompt");
        assert_int_equal(result.status, 0);
        result_free(&result);
    }
}

/* A dialog in the middle of the screen, and a question that echoes where Vim has its command line.
 */
TEST(nor_does_a_question_that_enter_would_answer)
{
    static const char *const questions[] = {
        "stty -icanon -echo; printf \"\\033[2J\\033[12;30HErase flash? <Yes> No\"",
        "stty icanon echo; printf \"\\033[2J\\033[24HErase flash? [Y/n] \""};
    struct process processes[WL_COUNT(questions)];
    for (size_t i = 0; i < WL_COUNT(questions); i++)
        processes[i] = process_start(
            "exec wirelag run --exec 'stty icrnl -isig; %s; read answer && touch erased' "
            "--profile vim --trace --output question-%zu.csv",
            questions[i], i);
    for (size_t i = 0; i < WL_COUNT(questions); i++) {
        struct result result = process_wait(processes[i]);
        assert_int_equal(result.status, 3);
        result_free(&result);
        assert_no_enter("question", i);
    }
    assert_null(read_file(scratch_path("erased"), NULL));
}

/* A round of real use takes half a minute, so these runs go on behind all the other tests. */
static const struct editor micro = {"modeless", "micro", "<C-s>"};
static struct {
    struct trial trial;
    struct process editors[WL_COUNT(editors)];
    struct process micro;
    struct process prompt;
} real_use;

static int start_real_use(void **state)
{
    (void)state;
    real_use.trial = (struct trial){"mixed", source_code(), 1, false};
    for (size_t i = 0; i < WL_COUNT(editors); i++)
        real_use.editors[i] = start_trial(&editors[i], &real_use.trial);
    real_use.micro = start_trial(&micro, &real_use.trial);
    real_use.prompt =
        process_start("HISTFILE=/dev/null exec wirelag run --exec 'bash --norc' --baud 115200 "
                      "--workload mixed --samples 1 --json --trace --output real-prompt-0.csv");
    return 0;
}

static json_int_t count_timed(const json_t *summary, const char *kind)
{
    json_int_t count = 0;
    json_unpack(json_array_get(json_object_get(summary, "segments"), 0), "{s{s{s{sI}}}}", "kinds",
                kind, "visible_us", "count", &count);
    return count;
}

/* A busy machine may have any key left out, but not every key of a kind. */
static void check_real_use(const char *name, struct process process, bool holds_keys)
{
    struct result result = process_wait(process);
    json_t *summary = json_loads(result.out, 0, NULL);
    const json_t *entry = json_array_get(json_object_get(summary, "segments"), 0);
    const json_t *status = json_object_get(entry, "status");
    const bool is_clean = result.status == 0 && json_object_get(status, "lost") == NULL &&
                          json_object_get(status, "wrong") == NULL &&
                          strstr(result.out, "\"text\": \"unchanged\"") != NULL;
    const bool is_timed =
        count_timed(summary, "letter") > 0 && (count_timed(summary, "scroll") > 0) == holds_keys;
    if (!is_clean || !is_timed)
        fail_msg("%s: exit %d\n%s%s", name, result.status, result.err, result.out);
    json_decref(summary);
    result_free(&result);
}

TEST(real_use_times_held_keys_and_leaves_the_text_as_it_was)
{
    for (size_t i = 0; i < WL_COUNT(editors); i++) {
        check_real_use(editors[i].command, real_use.editors[i], true);
        check_saved_text(&editors[i], &real_use.trial);
    }
    check_real_use(micro.command, real_use.micro, true);
    check_saved_text(&micro, &real_use.trial);
}

TEST(real_use_at_a_prompt_only_types)
{
    check_real_use("bash", real_use.prompt, false);
    assert_no_enter("real-prompt", 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(typing_leaves_an_empty_buffer_empty),
        cmocka_unit_test(typing_leaves_the_text_after_the_cursor_alone),
        cmocka_unit_test(ignored_keys_insert_nothing),
        cmocka_unit_test(resuming_goes_on_at_the_same_place),
        cmocka_unit_test(editing_leaves_source_code_as_it_was),
        cmocka_unit_test(an_editor_that_lacks_the_cursor_keys_keeps_its_text),
        cmocka_unit_test(editors_and_shells_need_no_profile),
        cmocka_unit_test(a_prompt_never_gets_enter),
        cmocka_unit_test(nor_does_it_from_a_profile_that_sets_options),
        cmocka_unit_test(nor_does_a_question_that_enter_would_answer),
        cmocka_unit_test(real_use_times_held_keys_and_leaves_the_text_as_it_was),
        cmocka_unit_test(real_use_at_a_prompt_only_types),
    };
    return cmocka_run_group_tests(tests, start_real_use, NULL);
}
