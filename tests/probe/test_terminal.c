/* Boards that ask more of a terminal than drawing text, or that leave it in an odd state. */
#include <stdio.h>

#include "support/unit.h"
#include "trial.h"
#include "wirelag/base/text.h"

#define BEGIN "\033[?2026h"
#define END "\033[?2026l"
#define DELAY_NS (10 * WL_MS)

/* A line editor with no modes. It draws a frame for each write: the line, `filler_bytes`, a pause
 * and the closing. */
struct prompt {
    const char *opening;
    const char *filler; /* how the filler starts; the rest is dots, which are drawn over one row */
    size_t filler_bytes;
    int64_t pause_ns;
    const char *closing;
    const char *awaits; /* it ignores all input until this has come */

    char line[80];
    uint8_t output[1 << 20];
    int64_t arrival_ns[1 << 20];
    size_t len;
    size_t sent;
    struct frame {
        int64_t asked_ns;
        size_t start, end;
    } frames[256];
    size_t frame_count;
};

static void print(struct prompt *prompt, int64_t ready_ns, const char *text)
{
    for (; *text != '\0'; text++) {
        require(prompt->len < sizeof prompt->output);
        const int64_t free_ns = prompt->len > 0 ? prompt->arrival_ns[prompt->len - 1] : 0;
        prompt->arrival_ns[prompt->len] = wl_max_ns(ready_ns, free_ns) + BYTE_NS;
        prompt->output[prompt->len++] = (uint8_t)*text;
    }
}

static void take_keys(void *context, const uint8_t *bytes, size_t len, int64_t now_ns)
{
    struct prompt *prompt = context;
    if (prompt->awaits != NULL) {
        if (len == strlen(prompt->awaits) && memcmp(bytes, prompt->awaits, len) == 0)
            prompt->awaits = NULL;
        return;
    }
    for (size_t i = 0; i < len; i++)
        if (bytes[i] == 0x7f && prompt->line[0] != '\0')
            prompt->line[strlen(prompt->line) - 1] = '\0';
        else if (bytes[i] > ' ')
            wl_text_append(prompt->line, sizeof prompt->line, "%c", bytes[i]);
    const size_t start = prompt->len;
    char text[160];
    snprintf(text, sizeof text, "%s\r> %s\033[K\0337%s", prompt->opening, prompt->line,
             prompt->filler);
    print(prompt, now_ns + DELAY_NS, text);
    for (size_t i = 0; i < prompt->filler_bytes; i++)
        print(prompt, 0, i % 64 == 0 ? "\r" : ".");
    print(prompt, prompt->arrival_ns[prompt->len - 1] + prompt->pause_ns, "\033\\\0338");
    print(prompt, 0, prompt->closing);
    require(prompt->frame_count < WL_COUNT(prompt->frames));
    prompt->frames[prompt->frame_count++] = (struct frame){now_ns, start, prompt->len};
}

static size_t give_output(void *context, int64_t now_ns, uint8_t *bytes, size_t size)
{
    struct prompt *prompt = context;
    size_t len = 0;
    while (len < size && prompt->sent < prompt->len && prompt->arrival_ns[prompt->sent] <= now_ns)
        bytes[len++] = prompt->output[prompt->sent++];
    return len;
}

static int64_t next_ns(void *context, int64_t until_ns)
{
    (void)until_ns;
    const struct prompt *prompt = context;
    return prompt->sent < prompt->len ? prompt->arrival_ns[prompt->sent] : WL_NEVER;
}

static struct trial *trial_on_prompt(const char *greeting, struct prompt **made)
{
    struct trial *trial = trial_new("nano", (struct fake_habits){.byte_ns = BYTE_NS});
    trial->profile.enter = (struct wl_keys){0};
    struct prompt *prompt = *made = calloc(1, sizeof *prompt);
    require(prompt != NULL);
    prompt->opening = prompt->filler = prompt->closing = "";
    print(prompt, trial->now_ns, greeting);
    trial->other = (struct trial_board){prompt, take_keys, give_output, next_ns};
    return trial;
}

/* Every key has the times and bytes of its own frame, and nothing is left on the line. */
static void finish(struct trial *trial, struct prompt *prompt, size_t samples, bool synchronized)
{
    trial_finish(trial);
    trial_stop(trial);
    assert_int_equal(trial->count, samples);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK] + trial->outcomes[WL_OUTCOME_MERGED], samples);
    const struct frame *frame = prompt->frames;
    for (const struct trial_sample *taken = trial->samples; taken < trial->samples + samples;
         taken++) {
        while (frame->asked_ns != taken->sent_ns)
            require(++frame < prompt->frames + prompt->frame_count);
        const struct wl_sample *sample = &taken->sample;
        assert_int_equal(sample->rtt_ns, prompt->arrival_ns[frame->start] - taken->sent_ns);
        assert_int_equal(sample->settle_ns, prompt->arrival_ns[frame->end - 1] - taken->sent_ns);
        if (sample->outcome == WL_OUTCOME_OK)
            assert_int_equal(sample->bytes, frame->end - frame->start);
        if (synchronized)
            assert_int_equal(sample->visible_ns, sample->settle_ns);
        else
            assert_in_range(sample->visible_ns, sample->rtt_ns + 1, sample->rtt_ns + 40 * BYTE_NS);
    }
    assert_string_equal(prompt->line, "");
    free(prompt);
    trial_free(trial);
}

TEST(noise_does_not_outlast_the_handshake)
{
    static const char *const noises[] = {"\016\r\n> ", "\033(0> ",   "\033)0\016> ",
                                         "\033[4h> ",  "\033]0;cut", "\033[?2026h> "};
    for (size_t i = 0; i < WL_COUNT(noises); i++) {
        struct prompt *prompt = NULL;
        struct trial *trial = trial_on_prompt(noises[i], &prompt);
        trial_start(trial, (struct wl_block){.samples = 10});
        finish(trial, prompt, 10, false);
    }
}

TEST(a_board_that_waits_to_be_told_its_size_is_told)
{
    static const char *const cases[][2] = {{"\033[18t", "\033[8;24;80t"},
                                           {"\033[?2048h", "\033[48;24;80;384;640t"}};
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        struct prompt *prompt = NULL;
        struct trial *trial = trial_on_prompt(cases[i][0], &prompt);
        prompt->awaits = cases[i][1];
        trial_start(trial, (struct wl_block){.samples = 10});
        finish(trial, prompt, 10, false);
    }
}

TEST(a_key_is_visible_when_its_synchronized_frame_ends_even_after_a_pause)
{
    static const enum wl_workload workloads[] = {WL_WORKLOAD_TYPING, WL_WORKLOAD_ERASE,
                                                 WL_WORKLOAD_BURST};
    for (size_t i = 0; i < 2 * WL_COUNT(workloads); i++) {
        struct prompt *prompt = NULL;
        struct trial *trial = trial_on_prompt("> ", &prompt);
        prompt->opening = BEGIN;
        prompt->filler = "\033[9H";
        prompt->filler_bytes = 1700;
        prompt->pause_ns = i % 2 == 0 ? 0 : 3 * trial->config.quiet_ns;
        prompt->closing = END;
        trial_start(trial, (struct wl_block){.workload = workloads[i / 2], .samples = 12});
        finish(trial, prompt, 12, true);
    }
}

TEST(a_frame_that_never_ends_gives_no_visible_time)
{
    struct prompt *prompt = NULL;
    struct trial *trial = trial_on_prompt("> ", &prompt);
    prompt->opening = BEGIN;
    trial_type(trial, 5);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 5);
    for (size_t i = 0; i < trial->count; i++)
        assert_true(trial->samples[i].sample.visible_ns == WL_NO_TIME);
    free(prompt);
    trial_free(trial);
}

TEST(an_image_in_each_response_is_counted_and_not_drawn)
{
    struct prompt *prompt = NULL;
    struct trial *trial = trial_on_prompt("> ", &prompt);
    prompt->filler = "\033_Ga=T;";
    prompt->filler_bytes = 9000;
    trial_start(trial, (struct wl_block){.samples = 5});
    finish(trial, prompt, 5, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_does_not_outlast_the_handshake),
        cmocka_unit_test(a_board_that_waits_to_be_told_its_size_is_told),
        cmocka_unit_test(a_key_is_visible_when_its_synchronized_frame_ends_even_after_a_pause),
        cmocka_unit_test(a_frame_that_never_ends_gives_no_visible_time),
        cmocka_unit_test(an_image_in_each_response_is_counted_and_not_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
