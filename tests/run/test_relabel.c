/* Renaming and dropping segments in a session that is being recorded, and in its files. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/process.h"
#include "support/unit.h"
#include "wirelag/base/phrase.h"
#include "wirelag/base/rng.h"
#include "wirelag/session/session.h"

static struct wl_error err;

static struct wl_event key_at(const char *label, uint64_t seq, const char *text)
{
    struct wl_event key = wl_event_text(WL_EVENT_SAMPLE, (int64_t)seq * WL_S + 999, "", text);
    key.segment = label;
    key.sample =
        (struct wl_sample){.seq = seq, .rtt_ns = WL_MS, .visible_ns = WL_MS, .settle_ns = WL_MS};
    return key;
}

static void add_key(struct wl_recorder *recorder, const char *label, uint64_t seq)
{
    const struct wl_event key = key_at(label, seq, "a");
    const struct wl_event response =
        wl_event_text(WL_EVENT_RESPONSE, key.time_ns, wl_phrase("%d", (int)seq).text, "r");
    wl_recorder_event(recorder, &key);
    wl_recorder_event(recorder, &response);
}

static void list_event(void *context, const struct wl_event *event)
{
    if (event->kind == WL_EVENT_SAMPLE)
        wl_phrase_add(context, "[%s]%s", event->segment, event->value);
    else if (event->kind == WL_EVENT_RESPONSE)
        wl_phrase_add(context, "+");
}

static struct wl_phrase keys_in(const char *path)
{
    struct wl_phrase list = {""};
    const struct wl_session_reader reader = {.sink = {list_event, &list}};
    assert_int_equal(wl_session_read(path, &reader, &err), WL_OK);
    return list;
}

static struct wl_phrase keys_of(struct wl_recorder *recorder)
{
    struct wl_phrase list = {""};
    assert_int_equal(wl_recorder_play(recorder, (struct wl_sink){list_event, &list}, &err), WL_OK);
    return list;
}

static struct wl_recorder *open_recorder(struct wl_recorder_setup setup)
{
    struct wl_recorder *recorder = NULL;
    setup.keep = true;
    assert_int_equal(wl_recorder_open(&setup, &recorder, &err), WL_OK);
    return recorder;
}

/* On a slow disk, the copy of the edit before may still be under way. */
static void relabel(struct wl_recorder *recorder, struct wl_relabel edit)
{
    assert_int_equal(wl_recorder_close(recorder, &err), WL_OK);
    assert_int_equal(wl_recorder_relabel(recorder, &edit, &err), WL_OK);
}

TEST(both_files_follow_each_edit_and_keep_their_permissions)
{
    setenv("XDG_STATE_HOME", scratch_path("state"), 1);
    const struct wl_phrase path = wl_phrase("%s", scratch_path("edited.csv"));
    struct wl_recorder *recorder =
        open_recorder((struct wl_recorder_setup){path.text, .store = true});
    chmod(path.text, 0640);
    for (uint64_t seq = 1; seq <= 5; seq++)
        add_key(recorder, seq < 5 ? "a" : "ab", seq);
    relabel(recorder, (struct wl_relabel){"a", "b", key_at("", 3, "").time_ns});
    relabel(recorder, (struct wl_relabel){"a", NULL, 0});
    add_key(recorder, "b", 6);
    assert_int_equal(wl_recorder_close(recorder, &err), WL_OK);

    const struct wl_recorder_status *status = wl_recorder_status(recorder);
    assert_int_equal(status->samples, 4);
    assert_int_equal(status->unsaved_samples, 0);
    const char *const paths[] = {path.text, status->stored};
    for (size_t i = 0; i < WL_COUNT(paths); i++) {
        struct stat file;
        assert_string_equal(keys_in(paths[i]).text, "[b]a+[b]a+[ab]a+[b]a+");
        assert_int_equal(stat(paths[i], &file), 0);
        assert_int_equal(file.st_mode & 0777, i == 0 ? 0640 : 0600);
    }
    wl_recorder_free(recorder);
    struct result drafts = run_shell("find . -name '.wirelag-*'");
    assert_string_equal(drafts.out, "");
    result_free(&drafts);
}

TEST(withheld_keys_stay_withheld)
{
    const struct wl_phrase path = wl_phrase("%s", scratch_path("private.csv"));
    struct wl_recorder *recorder = open_recorder((struct wl_recorder_setup){.path = path.text});
    const struct wl_event typed = key_at("a", 1, "password");
    const struct wl_event cover = key_at("a", 1, "");
    const struct wl_event response = wl_event_text(WL_EVENT_RESPONSE, typed.time_ns, "1", "echo");
    wl_recorder_withhold(recorder, &typed, &cover);
    wl_recorder_withhold(recorder, &response, NULL);
    relabel(recorder, (struct wl_relabel){"a", "b", 0});
    assert_int_equal(wl_recorder_close(recorder, &err), WL_OK);
    assert_string_equal(keys_in(path.text).text, "[b]");
    assert_string_equal(keys_of(recorder).text, "[b]password+");
    wl_recorder_free(recorder);
}

TEST(any_label_can_become_any_other)
{
    static const char letters[] = "a,\"';= \\x01-NA\n\xc3\xa9";
    struct wl_rng rng = {1};
    for (int trial = 0; trial < 200; trial++) {
        char labels[2][8] = {"", ""};
        for (size_t side = 0; side < 2; side++)
            for (size_t i = wl_rng_below(&rng, 8); i-- > 0;)
                labels[side][i] = letters[wl_rng_below(&rng, sizeof letters - 1)];
        struct wl_recorder *recorder = open_recorder((struct wl_recorder_setup){0});
        add_key(recorder, labels[0], 1);
        add_key(recorder, "other", 2);
        relabel(recorder, (struct wl_relabel){labels[0], labels[1], 0});
        assert_string_equal(keys_of(recorder).text, wl_phrase("[%s]a+[other]a+", labels[1]).text);
        wl_recorder_free(recorder);
    }
}

TEST(what_cannot_be_replaced_is_refused_and_stays_whole)
{
    const struct wl_relabel edit = {"a", "b", 0};
    struct wl_recorder *recorder = open_recorder((struct wl_recorder_setup){.path = "/dev/null"});
    add_key(recorder, "a", 1);
    assert_int_equal(wl_recorder_relabel(recorder, &edit, &err), WL_ERR_FILE);
    assert_contains(err.text, "/dev/null is not a file that can be rewritten");
    assert_string_equal(keys_of(recorder).text, "[a]a+");
    wl_recorder_free(recorder);

    const struct wl_phrase path = wl_phrase("%s", scratch_path("moved.csv"));
    recorder = open_recorder((struct wl_recorder_setup){.path = path.text});
    add_key(recorder, "a", 1);
    assert_int_equal(rename(path.text, scratch_path("kept.csv")), 0);
    write_file(path.text, "precious", 8);
    assert_int_equal(wl_recorder_relabel(recorder, &edit, &err), WL_ERR_FILE);
    wl_recorder_free(recorder);
    assert_string_equal(keys_in(scratch_path("kept.csv")).text, "[a]a+");
    assert_true(wait_for_text(path.text, "precious"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_files_follow_each_edit_and_keep_their_permissions),
        cmocka_unit_test(withheld_keys_stay_withheld),
        cmocka_unit_test(any_label_can_become_any_other),
        cmocka_unit_test(what_cannot_be_replaced_is_refused_and_stays_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
