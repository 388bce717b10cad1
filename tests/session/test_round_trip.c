/* Random sessions read back exactly: as written, shuffled, cut short, and as a recording. */
#include <stdio.h>

#include "events.h"
#include "support/process.h"
#include "support/unit.h"
#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"
#include "wirelag/model/responses.h"

enum { EVENTS = 60, TEXT_SIZE = 64, DESCRIPTION_SIZE = 1 << 16 };

static size_t random_text(struct wl_rng *rng, char out[TEXT_SIZE], bool raw)
{
    static const char *const pieces[] = {
        "=",        "+",    "-",  "@",  "'",     "\"", ",",        ";",           " ",
        "\t",       "\r",   "\n", "\\", "\\x41", "0",  "7",        "\x1b",        "\xc2\xb5",
        "\xc2\x9b", "\xff", "a",  "NA", "x4",    "#",  "\xc2\xa0", "\xef\xbb\xbf"};
    size_t len = 0;
    for (uint64_t left = wl_rng_below(rng, 6); left > 0; left--) {
        if (raw && wl_rng_below(rng, 2) == 0)
            out[len++] = (char)wl_rng_below(rng, 256);
        else
            len = (size_t)(stpcpy(out + len, pieces[wl_rng_below(rng, WL_COUNT(pieces))]) - out);
    }
    out[len] = '\0';
    return len;
}

static int64_t random_time(struct wl_rng *rng, int64_t least_ns)
{
    if (wl_rng_below(rng, 5) == 0)
        return WL_NO_TIME;
    return wl_max_ns(least_ns, 0) + (int64_t)wl_rng_below(rng, 1ULL << wl_rng_below(rng, 50));
}

static void record_random_event(struct wl_rng *rng, struct wl_recorder *recorder, char *expected)
{
    char texts[3][TEXT_SIZE] = {"", "", ""};
    struct wl_event event = {.kind = (enum wl_event_kind)wl_rng_below(rng, WL_EVENT_KIND_COUNT),
                             .time_ns = (int64_t)wl_rng_below(rng, 4) * 999999999,
                             .segment = texts[0],
                             .name = texts[1],
                             .value = texts[2]};
    event.value_len = random_text(rng, texts[2], event.kind >= WL_EVENT_RX);
    random_text(rng, texts[0], false);
    random_text(rng, texts[1], false);
    if (event.kind == WL_EVENT_SAMPLE) {
        struct wl_sample *sample = &event.sample;
#define RANDOM(id, type, member, ...) sample->member = (type)wl_rng_below(rng, 100);
        WL_SAMPLE_FIELDS(RANDOM)
        sample->seq = wl_rng_below(rng, 1000000);
        sample->rtt_ns = random_time(rng, 0);
        sample->visible_ns = random_time(rng, sample->rtt_ns);
        sample->settle_ns = random_time(rng, wl_max_ns(sample->rtt_ns, sample->visible_ns));
        sample->lag_ns = (int64_t)wl_rng_below(rng, 4000) - 2000;
        sample->span_ns = random_time(rng, 0);
        sample->bytes = (uint32_t)wl_rng_next(rng);
        sample->baud = (uint32_t)wl_rng_below(rng, 2) * 921600;
        sample->key_kind = (enum wl_key_kind)wl_rng_below(rng, WL_KEY_KIND_COUNT);
        sample->from_due = wl_rng_below(rng, 2) == 0;
        sample->outcome = (enum wl_outcome)wl_rng_below(rng, WL_OUTCOME_COUNT);
        sample->workload = (enum wl_workload)wl_rng_below(rng, WL_WORKLOAD_ACTION);
    }
    wl_recorder_event(recorder, &event);
    describe_event(expected, DESCRIPTION_SIZE, &event);
}

/* Returns the file's text, to be freed. */
static char *record_random_session(struct wl_rng *rng, char *expected)
{
    const struct wl_recorder_setup setup = {
        .path = scratch_path("random.csv"), .force = true, .trace = true};
    struct wl_recorder *recorder = NULL;
    struct wl_error err;
    require(wl_recorder_open(&setup, &recorder, &err) == WL_OK);
    snprintf(expected, DESCRIPTION_SIZE, "meta 0 [] [format] [3]\n");
    for (int i = 0; i < EVENTS; i++)
        record_random_event(rng, recorder, expected);
    wl_recorder_free(recorder);
    char *text = read_file(setup.path, NULL);
    require(text != NULL);
    return text;
}

static void assert_harmless(const char *text)
{
    for (size_t at = 0, len = strlen(text); at < len;) {
        uint32_t code = 0;
        const size_t count = wl_utf8_decode(text + at, len - at, &code);
        require(count > 0 && (code >= ' ' || code == '\n') && (code < 0x7f || code > 0x9f));
        at += count;
    }
    bool quoted = false;
    for (const char *at = text; *at != '\0'; at++) {
        quoted ^= *at == '"';
        const char *next = at + 1 + (!quoted && at[1] == '"');
        const bool negative = next[0] == '-' && next[1] >= '0' && next[1] <= '9' && next[2] == '.';
        if (((*at == ',' && !quoted) || *at == ';') && !negative)
            assert_null(memchr("=+-@", *next, 4));
    }
}

static void shuffle_rows(struct wl_rng *rng, char *text, char *out)
{
    char *lines[EVENTS + 2];
    for (size_t i = 0; i < WL_COUNT(lines); i++)
        lines[i] = strtok_r(text, "\n", &text);
    for (size_t i = 0; i < WL_COUNT(lines); i++) {
        const size_t pick = i == 0 ? 0 : i + wl_rng_below(rng, WL_COUNT(lines) - i);
        out = stpcpy(stpcpy(out, lines[pick]), "\r\n");
        lines[pick] = lines[i];
    }
}

TEST(any_session_reads_back_exactly_even_when_shuffled)
{
    static char expected[DESCRIPTION_SIZE];
    static char shuffled[DESCRIPTION_SIZE];
    struct wl_rng rng = {3};
    for (int trial = 0; trial < 60; trial++) {
        char *text = record_random_session(&rng, expected);
        assert_harmless(text);
        const struct reading *reading = read_text(text);
        assert_string_equal(reading->err.text, "");
        assert_string_equal(reading->events, expected);
        assert_int_equal(reading->restarts, 0);

        shuffle_rows(&rng, text, shuffled);
        reading = read_text(shuffled);
        assert_string_equal(reading->events, expected);
        assert_int_equal(reading->restarts, 1);
        assert_string_equal(reading->warnings, "");
        free(text);
    }
}

TEST(a_cut_anywhere_loses_only_the_torn_row)
{
    static char expected[DESCRIPTION_SIZE];
    struct wl_rng rng = {4};
    char *text = record_random_session(&rng, expected);
    const size_t start = (size_t)(strstr(text, ",1\n") + 3 - text);
    for (size_t len = strlen(text); len > start; len -= 1 + wl_rng_below(&rng, 6)) {
        const bool between_rows = text[len] == '\n' || text[len - 1] == '\n';
        const char kept = text[len];
        text[len] = '\0';
        const struct reading *reading = read_text(text);
        text[len] = kept;
        assert_string_equal(reading->err.text, "");
        assert_memory_equal(reading->events, expected, strlen(reading->events));
        assert_int_equal(strstr(reading->warnings, "torn") == NULL, between_rows);
    }
    free(text);
}

TEST(a_recording_finds_events_by_index_and_by_time)
{
    static char expected[DESCRIPTION_SIZE];
    static char loaded[DESCRIPTION_SIZE];
    struct wl_rng rng = {6};
    struct wl_recording *recording = NULL;
    struct wl_error err;
    free(record_random_session(&rng, expected));
    require(wl_recording_load(scratch_path("random.csv"), NULL, &recording, &err) == WL_OK);
    assert_int_equal(wl_recording_count(recording), EVENTS + 1);
    size_t samples = 0;
    for (size_t i = 0; i <= EVENTS; i++) {
        struct wl_event event;
        wl_recording_event(recording, i, &event);
        describe_event(loaded, sizeof loaded, &event);
        const int64_t time_ns = wl_recording_time_ns(recording, i);
        assert_true(time_ns >= event.time_ns && time_ns <= wl_recording_duration_ns(recording));
        assert_true(wl_recording_count_at(recording, time_ns) > i);
        assert_true(wl_recording_count_at(recording, time_ns - 1) <= i);
        assert_int_equal(wl_recording_samples_before(recording, i), samples);
        if (event.kind == WL_EVENT_SAMPLE)
            assert_int_equal(wl_recording_sample_index(recording, samples++), i);
    }
    assert_int_equal(wl_recording_kind_count(recording, WL_EVENT_SAMPLE), samples);
    assert_string_equal(loaded, expected);
    wl_recording_free(recording);
}

TEST(a_table_with_no_times_plays_at_a_steady_pace)
{
    struct wl_recording *recording = NULL;
    struct wl_error err;
    assert_int_equal(read_text("rtt_us\n5\n6\n7\n")->samples, 3);
    require(wl_recording_load(scratch_path("text.csv"), NULL, &recording, &err) == WL_OK);
    assert_int_equal(wl_recording_duration_ns(recording), 300 * WL_MS);
    wl_recording_free(recording);
}

static void add_to_model(void *model, const struct wl_event *event)
{
    wl_model_add(model, event);
}

TEST(a_long_response_is_saved_in_pieces_and_read_back_whole)
{
    static char response[30000] = "\036n5 ";
    struct wl_event key = sample_event(1);
    char *end = response + strlen(response);
    for (key.sample.bytes = 0; key.sample.bytes < 25000; key.sample.bytes += 7)
        end = stpcpy(end, "漢 =\"1");
    key.name = "edit=340;paint=800";
    const struct wl_event kept = wl_event_text(WL_EVENT_RESPONSE, key.time_ns, "1", response);
    const struct wl_recorder_setup setup = {.path = scratch_path("response.csv")};
    struct wl_recorder *recorder = NULL;
    struct wl_error err;
    require(wl_recorder_open(&setup, &recorder, &err) == WL_OK);
    wl_recorder_event(recorder, &key);
    wl_recorder_event(recorder, &kept);
    wl_recorder_free(recorder);

    struct wl_model *model = wl_model_new();
    const struct wl_session_reader reader = {.sink = {add_to_model, model}};
    assert_int_equal(wl_session_read(setup.path, &reader, &err), WL_OK);
    assert_string_equal(wl_model_response(model, 0), response);
    assert_int_equal(wl_model_stages(model, 0).items[1].us, 800);
    wl_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_session_reads_back_exactly_even_when_shuffled),
        cmocka_unit_test(a_long_response_is_saved_in_pieces_and_read_back_whole),
        cmocka_unit_test(a_cut_anywhere_loses_only_the_torn_row),
        cmocka_unit_test(a_recording_finds_events_by_index_and_by_time),
        cmocka_unit_test(a_table_with_no_times_plays_at_a_steady_pace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
