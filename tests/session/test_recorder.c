/* Recording: what reaches the file, and what happens when the disk will not take it. */
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "events.h"
#include "support/process.h"
#include "support/unit.h"

static struct wl_recorder *open_recorder(struct wl_recorder_setup setup)
{
    struct wl_recorder *recorder = NULL;
    struct wl_error err;
    if (wl_recorder_open(&setup, &recorder, &err) != WL_OK)
        fail_msg("%s", err.text);
    return recorder;
}

static void add_samples(struct wl_recorder *recorder, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++) {
        const struct wl_event event = sample_event(wl_recorder_status(recorder)->samples + 1);
        wl_recorder_event(recorder, &event);
    }
}

static enum wl_save_result save_as(struct wl_recorder *recorder, const char *path, bool force,
                                   struct wl_error *err)
{
    return wl_recorder_save_as(recorder, (struct wl_save_request){.path = path, .force = force},
                               err);
}

/* An empty `part` waits for there to be no problem. */
static void wait_for_problem(struct wl_recorder *recorder, const char *part)
{
    const char *problem = wl_recorder_status(recorder)->problem;
    for (const int64_t end_ns = wl_now_ns() + 60 * WL_S; wl_now_ns() < end_ns;) {
        wl_recorder_tick(recorder);
        if (part[0] != '\0' ? strstr(problem, part) != NULL : problem[0] == '\0')
            return;
        wl_poll_until(NULL, 0, wl_now_ns() + 10 * WL_MS);
    }
    fail_msg("waited for \"%s\", but the problem is \"%s\"", part, problem);
}

static void assert_saved(struct wl_recorder *recorder, const char *path, size_t samples)
{
    struct wl_error err;
    assert_int_equal(wl_recorder_close(recorder, &err), WL_OK);
    assert_int_equal(wl_recorder_status(recorder)->unsaved_samples, 0);
    wl_recorder_free(recorder);
    const struct reading *reading = read_path(path);
    assert_int_equal(reading->status, WL_OK);
    assert_int_equal(reading->samples, samples);
    assert_int_equal(reading->last.seq, samples);
    assert_string_equal(reading->warnings, "");
}

static void assert_holds(const char *path, const char *expected)
{
    char *text = read_file(path, NULL);
    require(text != NULL);
    assert_string_equal(text, expected);
    free(text);
}

/* To this process, every disk is then full once a file has so many bytes. */
static void limit_files(rlim_t bytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

TEST(the_file_is_the_documented_table)
{
    const char *path = scratch_path("plain.csv");
    struct wl_recorder *recorder = open_recorder((struct wl_recorder_setup){.path = path});
    const struct wl_event traced = wl_event_text(WL_EVENT_RX, 5, "", "dropped without a trace");
    const struct wl_event log = wl_event_text(WL_EVENT_LOG, 1500, "", "=1+1,\"\x1b\"");
    wl_recorder_event(recorder, &traced);
    wl_recorder_event(recorder, &log);
    add_samples(recorder, 1);
    wl_recorder_free(recorder);
    assert_holds(
        path,
        "kind,seq,time_us,segment,workload,stimulus,status,rtt_us,visible_us,"
        "settle_us,bytes,name,value,lag_us,timed_from,span_us,sent_bytes,baud,"
        "frame_bits,cursor_row,cursor_column,cells_changed,new_bytes,shifted_bytes,same_bytes,"
        "movement_bytes,style_bytes,other_bytes,spare_bytes,early_bytes,redraw_us,held_us,"
        "background_bytes,key,key_number,ends_phrase,reference_bytes,blank_us,stages,row\n"
        "meta,,0.000,,,,,,,,,format,3,,,,,,,,,,,,,,,,,,,,,,,,,,,1\n"
        "log,,1.500,,,,,,,,,,\"'=1+1,\"\"\\x1b\"\"\",,,,,,,,,,,,,,,,,,,,,,,,,,,2\n"
        "sample,1,120000.001,fps=30,typing,k,ok,8926.922,9447.755,9968.589,13,,,"
        "61.250,,120000.001,1,115200,10,,,0,0,0,0,0,0,0,0,0,,,0,,,,,,,3\n");
}

TEST(an_old_file_lasts_until_the_run_starts)
{
    struct wl_recorder *recorder = NULL;
    struct wl_error err;
    struct wl_recorder_setup setup = {.path = scratch_path("old.csv")};
    write_file(setup.path, "precious", 8);
    assert_int_equal(wl_recorder_open(&setup, &recorder, &err), WL_ERR_FILE);
    assert_contains(err.text, "--force");

    setup.force = true;
    recorder = open_recorder(setup);
    const struct wl_event up = wl_event_text(WL_EVENT_LINK, 0, "up", "opened");
    wl_recorder_event(recorder, &up);
    struct wl_recorder *second = NULL;
    assert_int_equal(wl_recorder_open(&setup, &second, &err), WL_ERR_FILE);
    assert_contains(err.text, "another program");
    wl_recorder_abandon(recorder);
    assert_holds(setup.path, "precious");

    setup.path = scratch_path("older.csv");
    write_file(setup.path, "", 0);
    assert_int_equal(truncate(setup.path, 100000), 0);
    recorder = open_recorder(setup);
    add_samples(recorder, 3);
    assert_saved(recorder, setup.path, 3);
}

TEST(a_run_that_never_starts_leaves_nothing)
{
    struct wl_recorder *recorder = NULL;
    struct wl_error err;
    const char *path = scratch_path("never.csv");
    wl_recorder_abandon(open_recorder((struct wl_recorder_setup){.path = path}));
    assert_int_not_equal(access(path, F_OK), 0);
    const char *const bad[] = {scratch_path("no/such.csv"), scratch_dir(), "", "-"};
    for (size_t i = 0; i < WL_COUNT(bad); i++) {
        const struct wl_recorder_setup setup = {.path = bad[i], .force = true};
        assert_int_equal(wl_recorder_open(&setup, &recorder, &err), WL_ERR_FILE);
        assert_contains(err.text, "cannot write");
    }
}

TEST(rows_are_written_unasked_and_outlive_kill_9)
{
    const char *path = scratch_path("killed.csv");
    const pid_t child = fork();
    require(child >= 0);
    if (child == 0) {
        add_samples(open_recorder((struct wl_recorder_setup){.path = path}), 25);
        sleep(100);
        _exit(1);
    }
    const bool written = wait_for_text(path, ",26\n");
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    assert_true(written);
    assert_int_equal(read_path(path)->samples, 25);
}

TEST(save_as_writes_everything_and_goes_on)
{
    struct wl_error err;
    struct wl_recorder *recorder = open_recorder((struct wl_recorder_setup){.keep = true});
    const char *path = scratch_path("later.csv");
    add_samples(recorder, 30000);
    wl_recorder_tick(recorder);
    assert_int_equal(wl_recorder_status(recorder)->unsaved_samples, 30000);
    write_file(path, "mine", 4);
    assert_int_equal(save_as(recorder, path, false, &err), WL_SAVE_EXISTS);
    assert_holds(path, "mine");
    assert_int_equal(save_as(recorder, scratch_path("no/x"), true, &err), WL_SAVE_FAILED);
    assert_int_equal(save_as(recorder, path, true, &err), WL_SAVE_DONE);
    assert_string_equal(wl_recorder_status(recorder)->path, path);
    add_samples(recorder, 5);
    assert_int_equal(save_as(recorder, path, false, &err), WL_SAVE_DONE);
    assert_saved(recorder, path, 30005);
}

TEST(a_full_disk_shows_and_the_session_is_saved_elsewhere)
{
    struct wl_error err;
    struct wl_recorder *recorder =
        open_recorder((struct wl_recorder_setup){.path = "/dev/full", .keep = true});
    add_samples(recorder, 40);
    wait_for_problem(recorder, "cannot write /dev/full: No space left");
    assert_int_equal(wl_recorder_close(recorder, &err), WL_ERR_FILE);
    assert_contains(err.text, "40 of 40 samples are not saved");
    const char *path = scratch_path("elsewhere.csv");
    assert_int_equal(save_as(recorder, path, false, &err), WL_SAVE_DONE);
    assert_saved(recorder, path, 40);
}

TEST(a_disk_that_fills_and_is_cleared_loses_nothing)
{
    const char *path = scratch_path("filled.csv");
    limit_files(20000);
    struct wl_recorder *recorder =
        open_recorder((struct wl_recorder_setup){.path = path, .keep = true});
    const struct wl_event stall = wl_event_text(WL_EVENT_STALL, 0, "typing", "250000");
    wl_recorder_event(recorder, &stall); /* its kind starts as a sample's does */
    add_samples(recorder, 5000);
    wait_for_problem(recorder, "File too large");
    const struct reading *reading = read_path(path);
    const uint64_t unsaved = wl_recorder_status(recorder)->unsaved_samples;
    limit_files(RLIM_INFINITY);
    assert_contains(reading->warnings, "torn");
    assert_int_equal(unsaved, 5000 - reading->samples);
    wait_for_problem(recorder, "");
    assert_saved(recorder, path, 5000);
}

TEST(rows_that_nothing_has_room_for_are_counted)
{
    struct wl_error err;
    const char *path = scratch_path("hole.csv");
    limit_files(1000);
    struct wl_recorder *recorder =
        open_recorder((struct wl_recorder_setup){.path = path, .memory_bytes = 4000});
    add_samples(recorder, 100);
    limit_files(RLIM_INFINITY);
    const uint64_t dropped = wl_recorder_status(recorder)->dropped_rows;
    assert_in_range(dropped, 40, 99);
    assert_int_equal(wl_recorder_close(recorder, &err), WL_ERR_FILE);
    assert_contains(err.text, "incomplete");
    wl_recorder_free(recorder);
    assert_int_equal(read_path(path)->samples, 100 - dropped);
    assert_contains(read_path(path)->events, "rows are missing from this session");
}

TEST(a_stalled_file_holds_up_nothing)
{
    struct wl_error err;
    const char *pipe_path = scratch_path("stalled");
    const char *path = scratch_path("rescued.csv");
    assert_int_equal(mkfifo(pipe_path, 0600), 0);
    const int idle_reader = open(pipe_path, O_RDONLY | O_NONBLOCK);
    struct wl_recorder *recorder =
        open_recorder((struct wl_recorder_setup){.path = pipe_path, .keep = true});
    add_samples(recorder, 20000);
    wait_for_problem(recorder, "stopped taking data");
    assert_true(wl_recorder_status(recorder)->unsaved_samples > 0);
    assert_int_equal(save_as(recorder, path, false, &err), WL_SAVE_DONE);
    assert_saved(recorder, path, 20000);
    close(idle_reader);
}

TEST(a_deleted_file_is_noticed)
{
    struct wl_error err;
    const char *path = scratch_path("deleted.csv");
    struct wl_recorder *recorder =
        open_recorder((struct wl_recorder_setup){.path = path, .keep = true});
    add_samples(recorder, 7);
    unlink(path);
    wait_for_problem(recorder, "has been deleted");
    assert_int_equal(wl_recorder_status(recorder)->unsaved_samples, 7);
    assert_int_equal(save_as(recorder, path, false, &err), WL_SAVE_DONE);
    assert_saved(recorder, path, 7);
}

TEST(an_emptied_file_is_noticed_and_can_be_saved_again)
{
    struct wl_error err;
    const char *path = scratch_path("emptied.csv");
    struct wl_recorder *recorder =
        open_recorder((struct wl_recorder_setup){.path = path, .keep = true});
    add_samples(recorder, 7);
    assert_int_equal(wl_recorder_close(recorder, &err), WL_OK);
    require(truncate(path, 0) == 0);
    add_samples(recorder, 2);
    wait_for_problem(recorder, "has been emptied");
    assert_int_equal(wl_recorder_close(recorder, &err), WL_ERR_FILE);
    assert_int_equal(wl_recorder_status(recorder)->unsaved_samples, 9);
    assert_int_equal(save_as(recorder, path, true, &err), WL_SAVE_DONE);
    assert_saved(recorder, path, 9);
}

TEST(a_save_as_that_fails_leaves_the_old_file)
{
    struct wl_error err;
    struct rlimit before;
    const char *path = scratch_path("precious.csv");
    write_file(path, "precious", 8);
    struct wl_recorder *recorder = open_recorder((struct wl_recorder_setup){.keep = true});
    add_samples(recorder, 100);
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, before.rlim_max});
    if (save_as(recorder, path, true, &err) == WL_SAVE_DONE)
        wl_recorder_close(recorder, &err); /* on a busy machine the failure comes later */
    wl_recorder_free(recorder);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_contains(err.text, "File too large");
    assert_holds(path, "precious");
    glob_t drafts;
    assert_int_equal(glob(scratch_path(".wirelag-*"), 0, NULL, &drafts), GLOB_NOMATCH);
}

TEST(labels_that_look_like_values_are_guarded_and_read_back)
{
    static const char *const labels[][2] = {
        {"115200", "'115200"},   {"1.10", "'1.10"},    {"1/2", "'1/2"},
        {"50%", "'50%"},         {"1e3", "'1e3"},      {"2026-01-05", "'2026-01-05"},
        {"3:15 pm", "'3:15 pm"}, {"5 Jan", "'5 Jan"},  {".5", "\\x2e5"},
        {"Mar-1", "\\x4dar-1"},  {"$5", "\\x245"},     {"TRUE", "\\x54RUE"},
        {"inf", "\\x69nf"},      {"fps=30", "fps=30"}, {"v1.10", "v1.10"},
        {"2nd try", "2nd try"},  {"e1", "e1"},         {"march", "march"}};
    for (size_t i = 0; i < WL_COUNT(labels); i++) {
        const char *path = scratch_path("label.csv");
        struct wl_recorder *recorder =
            open_recorder((struct wl_recorder_setup){.path = path, .force = true});
        struct wl_event event = sample_event(1);
        event.segment = labels[i][0];
        wl_recorder_event(recorder, &event);
        wl_recorder_free(recorder);
        char cell[32];
        snprintf(cell, sizeof cell, ",%s,typing,", labels[i][1]);
        char *text = read_file(path, NULL);
        assert_contains(text, cell);
        free(text);
        struct wl_recording *recording = NULL;
        struct wl_error err;
        require(wl_recording_load(path, NULL, &recording, &err) == WL_OK);
        wl_recording_event(recording, wl_recording_sample_index(recording, 0), &event);
        assert_string_equal(event.segment, labels[i][0]);
        wl_recording_free(recording);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_written_unasked_and_outlive_kill_9),
        cmocka_unit_test(the_file_is_the_documented_table),
        cmocka_unit_test(an_old_file_lasts_until_the_run_starts),
        cmocka_unit_test(a_run_that_never_starts_leaves_nothing),
        cmocka_unit_test(save_as_writes_everything_and_goes_on),
        cmocka_unit_test(a_full_disk_shows_and_the_session_is_saved_elsewhere),
        cmocka_unit_test(a_disk_that_fills_and_is_cleared_loses_nothing),
        cmocka_unit_test(rows_that_nothing_has_room_for_are_counted),
        cmocka_unit_test(a_stalled_file_holds_up_nothing),
        cmocka_unit_test(a_deleted_file_is_noticed),
        cmocka_unit_test(an_emptied_file_is_noticed_and_can_be_saved_again),
        cmocka_unit_test(a_save_as_that_fails_leaves_the_old_file),
        cmocka_unit_test(labels_that_look_like_values_are_guarded_and_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
