/* The probe with the explainer behind it: on recordings of real editors, and on a board that sends
 * stage strings. */
#include <stdio.h>

#include "recording.h"
#include "support/unit.h"
#include "wirelag/base/phrase.h"
#include "wirelag/explain/explain.h"
#include "wirelag/model/responses.h"

struct chain {
    struct trial *trial;
    struct wl_model *model;
    struct wl_explainer *explainer;
    const char *string; /* follows the response to each letter, with %d its code; or NULL */
    int64_t string_after_ns;
};

static size_t write_board(void *context, const uint8_t *bytes, size_t len, int64_t *sent_ns)
{
    struct chain *chain = context;
    struct trial *trial = chain->trial;
    *sent_ns = trial->now_ns;
    if (trial->other.context != NULL) {
        trial->other.write(trial->other.context, bytes, len, trial->now_ns);
        return len;
    }
    fake_board_write(&trial->board, bytes, len, trial->now_ns);
    if (chain->string != NULL && len == 1 && bytes[0] > ' ' && bytes[0] < 0x7f) {
        const char *count = strstr(chain->string, "%d");
        fake_board_print(
            &trial->board, trial->now_ns + chain->string_after_ns,
            wl_phrase("%.*s%d%s", (int)(count - chain->string), chain->string, bytes[0], count + 2)
                .text);
    }
    return len;
}

static void explain(void *context, const struct wl_event *event)
{
    wl_explainer_add(((struct chain *)context)->explainer, event);
}

static void keep(void *model, const struct wl_event *event)
{
    wl_model_add(model, event);
}

static void run(struct chain *chain, struct wl_block block)
{
    struct trial *trial = chain->trial;
    chain->model = wl_model_new();
    chain->explainer = wl_explainer_new(80, 24, chain->model, (struct wl_sink){keep, chain->model});
    trial->probe = timed_probe_open(&trial->timed, &trial->config,
                                    (struct wl_probe_io){chain, write_board, explain, NULL});
    wl_probe_link_up(trial->probe,
                     &(struct wl_link_info){.line = WL_LINE_8N1(115200), .latency_timer_ms = -1},
                     trial->now_ns);
    trial_start(trial, block);
    trial_finish(trial);
    trial_stop(trial);
    wl_explainer_tell_of_damage(chain->explainer);
}

static void end(struct chain *chain)
{
    wl_explainer_free(chain->explainer);
    wl_model_free(chain->model);
    trial_free(chain->trial);
}

/* The profile and the block are those that the file was recorded with. Returns how many keys it
 * checked. */
static size_t play(const char *path, const char *editor, enum wl_workload workload)
{
    static const uint64_t samples[] = {[WL_WORKLOAD_TYPING] = 9,
                                       [WL_WORKLOAD_ERASE] = 5,
                                       [WL_WORKLOAD_BURST] = 12,
                                       [WL_WORKLOAD_PASTE] = 30,
                                       [WL_WORKLOAD_REPEAT] = 8};
    const char *profile = strcmp(editor, "busybox") == 0 ? "vi"
                          : strcmp(editor, "kak") == 0   ? "modal"
                                                         : editor;
    struct chain chain = {trial_new(profile, (struct fake_habits){.byte_ns = BYTE_NS}),
                          .string = NULL};
    chain.trial->config.warmup = 3;
    chain.trial->config.speaks_first = true;
    struct recording *recording = recording_play(chain.trial, path);
    run(&chain, (struct wl_block){.workload = workload, .samples = samples[workload]});
    size_t classified = 0;
    for (size_t i = 0; i < wl_model_sample_count(chain.model); i++) {
        const struct wl_sample key = wl_model_sample(chain.model, i).sample;
        if (key.outcome != WL_OUTCOME_OK)
            continue;
        const int sum = key.new_bytes + key.shifted_bytes + key.same_bytes + key.movement_bytes +
                        key.style_bytes + key.other_bytes;
        /* These responses have no pauses, so the times say how many bytes came first. */
        if (sum != (int)key.bytes || key.new_bytes + key.shifted_bytes == 0 ||
            key.early_bytes != (key.visible_ns - key.rtt_ns) / BYTE_NS)
            fail_msg("%s: key %zu has %u bytes, %d classified, %u new and %u early", path, i + 1,
                     key.bytes, sum, key.new_bytes, key.early_bytes);
        assert_string_not_equal(wl_model_response(chain.model, i), "");
        classified++;
    }
    free(recording);
    end(&chain);
    return classified;
}

TEST(the_classes_add_up_on_the_recordings_of_five_editors)
{
    static const char *const editors[] = {"busybox", "vim", "nano", "vis", "kak"};
    static const enum wl_workload workloads[] = {WL_WORKLOAD_TYPING, WL_WORKLOAD_ERASE,
                                                 WL_WORKLOAD_BURST, WL_WORKLOAD_PASTE,
                                                 WL_WORKLOAD_REPEAT};
    size_t classified = 0;
    for (size_t i = 0; i < WL_COUNT(editors); i++) {
        for (size_t k = 0; k < WL_COUNT(workloads); k++) {
            char path[512];
            snprintf(path, sizeof path, WIRELAG_SOURCE_DIR "/tests/probe/recordings/%s-%s.txt",
                     editors[i], wl_workload_name(workloads[k]));
            classified += play(path, editors[i], workloads[k]);
        }
    }
    assert_true(classified > 4 * WL_COUNT(editors) * WL_COUNT(workloads));
}

/* Whatever the strings are, every time and byte count stays the board's truth. Returns how many of
 * the twenty keys have stages. */
static size_t type_with(const char *string, int64_t after_ns, const char *warning)
{
    const struct fake_habits habits = {
        .byte_ns = BYTE_NS, .first_ns = 2 * WL_MS, .glyph_ns = 4 * WL_MS, .last_ns = 6 * WL_MS};
    struct chain chain = {trial_new("vi", habits), .string = string, .string_after_ns = after_ns};
    chain.trial->config.warmup = 0;
    run(&chain, (struct wl_block){.samples = 20});
    assert_int_equal(wl_model_counts(chain.model)->status[WL_OUTCOME_OK], 20);
    size_t staged = 0;
    for (size_t i = 0; i < 20; i++) {
        const struct wl_record key = wl_model_sample(chain.model, i);
        const struct fake_key *truth = chain.trial->board.keys;
        while (truth->sent_ns != key.time_ns + chain.trial->config.start_ns)
            truth++;
        assert_int_equal(key.sample.rtt_ns, truth->first_ns - truth->sent_ns);
        assert_int_equal(key.sample.settle_ns, truth->last_ns - truth->sent_ns);
        assert_int_equal(key.sample.bytes, truth->bytes);
        const struct wl_stages stages = wl_model_stages(chain.model, i);
        if (stages.count > 0)
            assert_int_equal(stages.items[1].us, truth->byte);
        staged += stages.count > 0;
    }
    const struct wl_note *note = wl_model_warning_at(chain.model, 0);
    if (warning == NULL)
        assert_null(note);
    else
        assert_contains(note != NULL ? note->value : NULL, warning);
    end(&chain);
    return staged;
}

TEST(each_key_gets_its_own_stages_and_no_figure_moves)
{
    for (int64_t after_ms = 7; after_ms < 40; after_ms += 15)
        assert_int_equal(type_with("\033_wirelag;edit=5;paint=%d\033\\", after_ms * WL_MS, NULL),
                         20);
}

TEST(damaged_strings_are_counted_and_passed_over)
{
    assert_int_equal(type_with("\033_wirelag;edit=5;paint=%dx\033\\", 7 * WL_MS, " damaged "), 0);
    assert_int_equal(type_with("\033_wirelag;edit=5;paint=%d", 7 * WL_MS, " damaged "), 0);
}

TEST(strings_ahead_of_their_responses_are_named_and_not_used)
{
    assert_int_equal(type_with("\033_wirelag;a=%d\033\\", 0, "none right after"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_classes_add_up_on_the_recordings_of_five_editors),
        cmocka_unit_test(each_key_gets_its_own_stages_and_no_figure_moves),
        cmocka_unit_test(damaged_strings_are_counted_and_passed_over),
        cmocka_unit_test(strings_ahead_of_their_responses_are_named_and_not_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
