/* What is saved once the user has typed on the board. */
#include "run/privacy.h"
#include "support/process.h"
#include "support/unit.h"

TEST(no_kind_of_event_carries_the_typed_text_into_a_file)
{
    const struct wl_recorder_setup setup = {.path = scratch_path("private.csv")};
    struct wl_recorder *recorder = NULL;
    struct wl_error err;
    require(wl_recorder_open(&setup, &recorder, &err) == WL_OK);
    struct wl_privacy privacy = {0};
    const struct wl_event before = wl_event_text(WL_EVENT_LOG, 0, "", "booted");
    wl_privacy_record(&privacy, recorder, &before);

    wl_privacy_note_keys(&privacy);
    struct wl_event key = wl_event_text(WL_EVENT_SAMPLE, 0, "", "hunter2");
    key.sample = (struct wl_sample){.seq = 1, .rtt_ns = 4321000, .workload = WL_WORKLOAD_KEYS};
    const struct wl_event events[] = {
        wl_event_text(WL_EVENT_LOG, 0, "", "login: hunter2"),
        key,
        wl_event_text(WL_EVENT_PROFILER, 0, "", "> hunter2"),
        wl_event_text(WL_EVENT_LINK, 0, "handshake", "in insert mode"),
        wl_event_text(WL_EVENT_PROFILER, 0, "", "a row of a table"),
        wl_event_text(WL_EVENT_RESPONSE, 0, "2", "\036Uhunter2"),
        wl_event_text(WL_EVENT_WARNING, 0, "changed", "row 1 reads \"a\" hunter2"),
        wl_event_text(WL_EVENT_LINK, 0, "failed", "it showed \"hunter2\""),
        wl_event_text(WL_EVENT_LOG, 0, WL_LOG_LAST_SCREEN, "hunter2"),
        wl_event_text(WL_EVENT_LOG, 0, "knob", "flashed"),
    };
    for (size_t i = 0; i < WL_COUNT(events); i++)
        wl_privacy_record(&privacy, recorder, &events[i]);
    wl_recorder_free(recorder);

    static const char *const kept[] = {
        "booted",           ",keys,,ok,4321.000,",     "in insert mode",
        "a row of a table", "row 1 reads (not saved)", "flashed"};
    char *text = read_file(setup.path, NULL);
    require(text != NULL);
    assert_null(strstr(text, "hunter"));
    for (size_t i = 0; i < WL_COUNT(kept); i++)
        assert_contains(text, kept[i]);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_kind_of_event_carries_the_typed_text_into_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
