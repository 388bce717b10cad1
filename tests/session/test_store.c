/* The console's own folder of sessions, and what is kept out of the files in it. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "events.h"
#include "support/process.h"
#include "support/unit.h"
#include "wirelag/base/phrase.h"
#include "wirelag/base/rng.h"
#include "wirelag/session/store.h"

static struct wl_error err;

static int use_new_folder(void **state)
{
    static int count;
    (void)state;
    return setenv("XDG_STATE_HOME", scratch_path(wl_phrase("state/%d", ++count).text), 1);
}

static struct wl_recorder *open_stored(void)
{
    struct wl_recorder *recorder = NULL;
    const struct wl_recorder_setup setup = {.keep = true, .store = true};
    require(wl_recorder_open(&setup, &recorder, &err) == WL_OK);
    return recorder;
}

static void add_samples(struct wl_recorder *recorder, uint64_t count)
{
    for (uint64_t seq = 1; seq <= count; seq++) {
        const struct wl_event event = sample_event(seq);
        wl_recorder_event(recorder, &event);
    }
}

static struct wl_phrase old_session(int number)
{
    return wl_phrase("%s/wirelag/20200101T000000.%06dZ.csv", getenv("XDG_STATE_HOME"), number);
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static void store_a_session(void)
{
    struct wl_recorder *recorder = open_stored();
    add_samples(recorder, 3);
    wl_recorder_free(recorder);
}

TEST(a_session_is_stored_for_its_owner_and_one_without_samples_is_not)
{
    char path[PATH_MAX];
    wl_recorder_abandon(open_stored());
    assert_int_equal(wl_store_newest(path, &err), WL_ERR_FILE);
    assert_contains(err.text, "has saved no session in");

    const mode_t mask = umask(0);
    use_new_folder(NULL);
    store_a_session();
    umask(mask);
    wl_recorder_abandon(open_stored());
    require(wl_store_newest(path, &err) == WL_OK);
    assert_int_equal(read_path(path)->samples, 3);
    struct stat file;
    require(stat(path, &file) == 0);
    assert_int_equal(file.st_mode & 0777, 0600);
    *strrchr(path, '/') = '\0';
    require(stat(path, &file) == 0);
    assert_int_equal(file.st_mode & 0777, 0700);
}

TEST(the_oldest_go_first_but_not_other_files_nor_one_being_recorded)
{
    struct wl_recorder *running = open_stored();
    add_samples(running, 1);
    require(rename(wl_recorder_status(running)->stored, old_session(0).text) == 0);
    const struct wl_phrase own = wl_phrase("%s/wirelag/2019.csv", getenv("XDG_STATE_HOME"));
    write_file(own.text, "mine", 4);
    for (int i = 1; i <= WL_STORE_SESSIONS_MAX + 1; i++)
        write_file(old_session(i).text, "", 0);
    store_a_session();
    assert_true(exists(own.text) && exists(old_session(0).text));
    assert_false(exists(old_session(1).text) || exists(old_session(2).text));
    assert_true(exists(old_session(3).text));

    require(truncate(old_session(10).text, WL_STORE_BYTES_MAX) == 0);
    wl_recorder_free(running);
    assert_false(exists(old_session(10).text) || exists(old_session(9).text));
    assert_true(exists(old_session(11).text));
}

TEST(a_folder_that_fails_is_named_and_the_session_can_still_be_saved)
{
    write_file(scratch_path("plain"), "", 0);
    setenv("XDG_STATE_HOME", scratch_path("plain"), 1);
    struct wl_recorder *recorder = open_stored();
    const struct wl_recorder_status *status = wl_recorder_status(recorder);
    add_samples(recorder, 5000);
    wl_recorder_tick(recorder);
    assert_contains(status->problem, "plain/wirelag: Not a directory");
    assert_int_equal(status->unsaved_samples, 5000);
    const struct wl_save_request request = {.path = scratch_path("rescued.csv")};
    assert_int_equal(wl_recorder_save_as(recorder, request, &err), WL_SAVE_DONE);
    assert_int_equal(wl_recorder_close(recorder, &err), WL_OK);
    assert_string_equal(status->problem, "");
    wl_recorder_free(recorder);
    assert_int_equal(read_path(request.path)->samples, 5000);
}

static void assert_same_text(const char *path, const char *other)
{
    char *texts[] = {read_file(path, NULL), read_file(other, NULL)};
    require(texts[0] != NULL && texts[1] != NULL);
    assert_true(strcmp(texts[0], texts[1]) == 0);
    free(texts[0]);
    free(texts[1]);
}

/* The sessions are long enough for their start to have left memory by the time they are saved. */
TEST(only_a_save_that_reveals_has_what_was_withheld_and_it_has_all)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        struct wl_rng rng = {seed};
        struct wl_recorder *recorder = open_stored();
        struct wl_recorder *plain = NULL;
        const struct wl_recorder_setup setup = {.path = scratch_path("plain.csv"), .force = true};
        const struct wl_save_request request = {scratch_path("revealed.csv"), true, true};
        require(wl_recorder_open(&setup, &plain, &err) == WL_OK);
        for (uint64_t seq = 1; seq <= 6000; seq++) {
            const struct wl_event cover = sample_event(seq);
            struct wl_event key = cover;
            key.value = "secret";
            key.value_len = strlen(key.value);
            const struct wl_event echo = wl_event_text(WL_EVENT_LOG, 0, "", "secret, echoed");
            const bool typed = wl_rng_below(&rng, 1 + seed * seed * seed) == 0;
            wl_recorder_withhold(recorder, typed ? &key : &cover, &cover);
            wl_recorder_event(plain, typed ? &key : &cover);
            for (uint64_t i = typed ? wl_rng_below(&rng, 3) : 0; i > 0; i--) {
                wl_recorder_withhold(recorder, &echo, NULL);
                wl_recorder_event(plain, &echo);
            }
            if (seq == 1000)
                assert_int_equal(wl_recorder_close(recorder, &err), WL_OK);
            if (seq == 5000)
                assert_int_equal(wl_recorder_save_as(recorder, request, &err), WL_SAVE_DONE);
        }
        assert_int_equal(wl_recorder_close(recorder, &err), WL_OK);
        wl_recorder_free(plain);
        assert_same_text(request.path, setup.path);

        const struct wl_save_request covered = {request.path, .force = true};
        assert_int_equal(wl_recorder_save_as(recorder, covered, &err), WL_SAVE_DONE);
        wl_recorder_free(recorder);
        char stored[PATH_MAX];
        require(wl_store_newest(stored, &err) == WL_OK);
        assert_same_text(covered.path, stored);
        assert_int_equal(read_path(stored)->samples, 6000);
        assert_string_equal(read_path(stored)->warnings, "");
        char *text = read_file(stored, NULL);
        assert_null(strstr(text, "secret"));
        free(text);
    }
}

#define store_test(name) cmocka_unit_test_setup(name, use_new_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        store_test(a_session_is_stored_for_its_owner_and_one_without_samples_is_not),
        store_test(the_oldest_go_first_but_not_other_files_nor_one_being_recorded),
        store_test(a_folder_that_fails_is_named_and_the_session_can_still_be_saved),
        store_test(only_a_save_that_reveals_has_what_was_withheld_and_it_has_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
