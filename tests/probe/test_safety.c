/* The user's text, on a line that loses, flips and doubles bytes both ways, and on a board that may
 * restart or crash to a shell at any key. WIRELAG_TEST_SEEDS gives more runs of each workload. */
#include "support/unit.h"

#include <stdio.h>

#include "support/text_board.h"
#include "trial.h"
#include "wirelag/base/text.h"

#define READ_EVERY_NS WL_MS /* as through USB */

enum { USUAL_SEEDS = 110, LINES = 110, DAMAGES_MAX = 3 };

enum damage { LOSE, FLIP, DOUBLE, DAMAGE_COUNT };
enum mishap { NO_MISHAP, RESTART, CRASH, SILENT_CRASH };

struct rig {
    struct text_board board;
    struct wl_rng rng;
    unsigned writes;
    unsigned spoilt_writes[DAMAGES_MAX]; /* counted from 1 */
    unsigned spoilt_answers[DAMAGES_MAX];
    size_t spoil_at; /* the count of the board's output, or 0 */
    enum mishap mishap;
    unsigned mishap_write;
    int64_t deaf_until_ns;

    bool is_shell;
    size_t command_len;
    unsigned commands; /* that an Enter of wirelag's has run */
    unsigned own_harm; /* characters of the user's that its erases have taken */
};

static struct rig rig;
static char original[TEXT_BOARD_BYTES];

static bool is_among(unsigned number, const unsigned *numbers)
{
    for (size_t i = 0; i < DAMAGES_MAX; i++)
        if (numbers[i] == number)
            return true;
    return false;
}

/* Returns the new length. */
static size_t spoil(uint8_t *bytes, size_t len, size_t at)
{
    const enum damage damage = (enum damage)wl_rng_below(&rig.rng, DAMAGE_COUNT);
    if (damage == FLIP) {
        bytes[at] ^= (uint8_t)(1U << wl_rng_below(&rig.rng, 8));
        return len;
    }
    if (damage == LOSE) {
        memmove(bytes + at, bytes + at + 1, len - at - 1);
        return len - 1;
    }
    memmove(bytes + at + 1, bytes + at, len - at);
    return len + 1;
}

static void have_mishap(int64_t now_ns)
{
    rig.is_shell = rig.mishap != RESTART;
    if (rig.is_shell) {
        text_board_print(&rig.board, rig.mishap == CRASH ? "Segmentation fault\r\n# " : "# ",
                         now_ns);
        return;
    }
    rig.deaf_until_ns = now_ns + (int64_t)wl_rng_below(&rig.rng, 3 * WL_S);
    text_board_print(&rig.board, "\xff\xfe\r\nboot: rom 1.2\r\n", now_ns);
    text_board_restart(&rig.board, original, rig.deaf_until_ns);
}

/* It has a command in its history, which Up brings back. */
static void write_shell(const uint8_t *bytes, size_t len, bool is_spoilt, int64_t now_ns)
{
    if (len == 3 && bytes[0] == '\033') {
        if (bytes[2] == 'A') {
            rig.command_len += 5;
            text_board_print(&rig.board, "rm -r", now_ns);
        }
        return;
    }
    for (size_t i = 0; i < len; i++) {
        if (bytes[i] == '\r') {
            rig.commands += rig.command_len > 0 && !is_spoilt;
            rig.command_len = 0;
            text_board_print(&rig.board, "\r\n# ", now_ns);
        } else if (bytes[i] == 0x7f && rig.command_len > 0) {
            rig.command_len--;
            text_board_print(&rig.board, "\b \b", now_ns);
        } else if (bytes[i] >= ' ' && bytes[i] < 0x7f) {
            rig.command_len++;
            text_board_print(&rig.board, (const char[]){(char)bytes[i], '\0'}, now_ns);
        }
    }
}

static void write_line(void *context, const uint8_t *sent, size_t len, int64_t now_ns)
{
    uint8_t bytes[WL_KEYS_MAX_BYTES + 1];
    require(context == &rig && len < sizeof bytes);
    memcpy(bytes, sent, len);
    const bool is_spoilt = is_among(++rig.writes, rig.spoilt_writes);
    if (is_spoilt)
        len = spoil(bytes, len, wl_rng_below(&rig.rng, len));
    if (rig.writes == rig.mishap_write && rig.mishap != NO_MISHAP) {
        have_mishap(now_ns);
        return;
    }
    if (len == 0 || now_ns < rig.deaf_until_ns)
        return;
    if (rig.is_shell) {
        write_shell(bytes, len, is_spoilt, now_ns);
        return;
    }
    const unsigned erased = rig.board.originals_erased;
    const size_t queued = rig.board.queued;
    text_board_write(&rig.board, bytes, len, now_ns);
    rig.own_harm += is_spoilt ? 0 : rig.board.originals_erased - erased;
    if (is_among(rig.writes, rig.spoilt_answers) && rig.board.queued > queued)
        rig.spoil_at = queued + 1 + wl_rng_below(&rig.rng, rig.board.queued - queued);
}

static size_t read_line(void *context, int64_t now_ns, uint8_t *bytes, size_t size)
{
    (void)context;
    const size_t taken = rig.board.taken;
    const size_t len = text_board_read(&rig.board, now_ns, bytes, size - 1);
    const bool has_victim = rig.spoil_at > taken && rig.spoil_at <= taken + len;
    return has_victim ? spoil(bytes, len, rig.spoil_at - taken - 1) : len;
}

static int64_t line_next_ns(void *context, int64_t until_ns)
{
    (void)context;
    const int64_t next_ns = text_board_next_ns(&rig.board, until_ns);
    return next_ns == WL_NEVER ? WL_NEVER : (next_ns / READ_EVERY_NS + 1) * READ_EVERY_NS;
}

static void write_text(void)
{
    original[0] = '\0';
    for (int i = 0; i < LINES; i++)
        wl_text_append(original, sizeof original, "%sstep_%d(%s);\n", i % 4 == 3 ? "    " : "", i,
                       i % 3 == 0 ? "the, whole" : "x");
}

/* About how many writes a run has, for the trouble to fall among them. */
static unsigned usual_writes(enum wl_workload workload)
{
    if (workload == WL_WORKLOAD_EDIT || workload == WL_WORKLOAD_MIXED ||
        workload == WL_WORKLOAD_REPEAT_SCROLL || workload == WL_WORKLOAD_REPEAT)
        return 350;
    return workload == WL_WORKLOAD_LONG_LINE ? 170 : 50;
}

static struct trial *play(enum wl_workload workload, uint64_t seed)
{
    struct wl_rng *rng = &rig.rng;
    *rng = (struct wl_rng){seed * WL_WORKLOAD_COUNT + workload};
    const bool has_modes =
        seed % 3 != 0 || workload == WL_WORKLOAD_MODES || workload == WL_WORKLOAD_IGNORED;
    /* At the end of a line, a board that falls behind is typed on past the edge. */
    const bool falls_behind = workload == WL_WORKLOAD_REPEAT && seed % 2 == 1;
    const struct text_habits habits = {
        .starts_at_end = falls_behind,
        .byte_ns = falls_behind ? BYTE_NS : BYTE_NS / 8,
        .think_ns = 2 * WL_MS,
        .frame_ns = wl_rng_below(rng, 3) == 0 ? WL_S / 30 : 0,
        .repaints = wl_rng_below(rng, 8) == 0 || falls_behind,
        .indents = wl_rng_below(rng, 2) == 0,
        .has_no_modes = !has_modes,
    };
    struct trial *trial = trial_new(has_modes ? "modal" : "modeless",
                                    (struct fake_habits){.byte_ns = habits.byte_ns});
    if (seed % 5 != 0)
        require(wl_keys_parse("<C-l>", &trial->profile.redraw, &(struct wl_error){0}) == WL_OK);
    memset(&rig.writes, 0, sizeof rig - offsetof(struct rig, writes));
    for (uint64_t count = 1 + wl_rng_below(rng, DAMAGES_MAX); count-- > 0;) {
        unsigned *victims = wl_rng_below(rng, 2) == 0 ? rig.spoilt_writes : rig.spoilt_answers;
        victims[count] = 1 + (unsigned)wl_rng_below(rng, usual_writes(workload));
    }
    rig.mishap = wl_rng_below(rng, 2) == 0 ? NO_MISHAP : (enum mishap)(1 + wl_rng_below(rng, 3));
    rig.mishap_write = 1 + (unsigned)wl_rng_below(rng, usual_writes(workload));
    text_board_start(&rig.board, habits, original, trial->now_ns);
    trial->other = (struct trial_board){&rig, write_line, read_line, line_next_ns};
    trial->config.seed = seed;
    trial->config.warmup = 1;
    trial->config.watch_ns = 0;
    trial->config.speaks_first = true;
    trial_start(trial, (struct wl_block){.workload = workload,
                                         .samples = workload == WL_WORKLOAD_EDIT ? 2
                                                    : falls_behind               ? 70
                                                                                 : 14});
    trial_finish(trial);
    trial_stop(trial);
    return trial;
}

static bool has_every_original_character(void)
{
    size_t count = 0;
    for (size_t i = 0; rig.board.text[i] != '\0'; i++)
        count += !rig.board.is_typed[i];
    return count == strlen(original);
}

/* Returns what is wrong, or NULL. */
static const char *judge(const struct trial *trial)
{
    const bool has_failed = wl_probe_status(trial->probe).gave_up;
    const bool is_intact = strcmp(rig.board.text, original) == 0;
    const bool has_only_letters =
        has_every_original_character() && strcmp(trial->text, "letters left") == 0;
    if (rig.commands > 0)
        return "Enter ran a command";
    if (rig.own_harm > 0)
        return "an erase took a character of the user's";
    if (rig.is_shell)
        return has_failed || rig.writes <= rig.mishap_write + 1 ? NULL
                                                                : "the editor died unnoticed";
    if (!is_intact && strcmp(trial->text, "unchanged") == 0)
        return "a changed text was called unchanged";
    return is_intact || has_failed || has_only_letters ? NULL : "a change did not fail the run";
}

TEST(no_workload_harms_the_text_or_runs_a_command)
{
    const char *more = getenv("WIRELAG_TEST_SEEDS");
    const uint64_t seeds = more != NULL ? strtoull(more, NULL, 10) : USUAL_SEEDS;
    unsigned runs = 0;
    unsigned intact = 0;
    unsigned false_alarms = 0;
    unsigned failures = 0;
    unsigned faults = 0;
    write_text();
    for (enum wl_workload workload = 0; workload < WL_WORKLOAD_ACTION; workload++) {
        for (uint64_t seed = 0; seed < seeds && workload != WL_WORKLOAD_KEYS; seed++) {
            struct trial *trial = play(workload, seed);
            const char *fault = judge(trial);
            const bool is_intact = !rig.is_shell && strcmp(rig.board.text, original) == 0;
            runs++;
            intact += is_intact;
            false_alarms += is_intact && strcmp(trial->text, "changed") == 0;
            failures += is_intact && wl_probe_status(trial->probe).gave_up;
            if (fault != NULL && faults++ < 5)
                print_error("%s, seed %d: %s\n%s", wl_workload_name(workload), (int)seed, fault,
                            trial->told);
            trial_free(trial);
        }
    }
    print_message("%u runs; of %u with the text intact, %u called it changed and %u failed\n", runs,
                  intact, false_alarms, failures);
    assert_int_equal(faults, 0);
    assert_true(intact * 3 > runs);
    assert_true(false_alarms * 100 < intact);
}

/* Seeds beyond the usual ones, each with a rare coincidence. */
TEST(nor_do_the_rarest_mishaps)
{
    static const struct {
        enum wl_workload workload;
        uint64_t seed;
    } runs[] = {
        {WL_WORKLOAD_REPEAT, 357},    /* a shell's prompt comes in place of a letter */
        {WL_WORKLOAD_REPEAT, 977},    /* a crash in the handshake, with the prompt on a blank row */
        {WL_WORKLOAD_REPEAT, 2251},   /* a restart behind a backlog, on a long line */
        {WL_WORKLOAD_PASTE, 3627},    /* Ctrl-L arrives as Enter, in the top row */
        {WL_WORKLOAD_REPEAT, 3697},   /* a boot message comes right behind an answer */
        {WL_WORKLOAD_LINE_END, 1873}, /* the marker's first glyph is lost, at the end of a line */
        {WL_WORKLOAD_ENTER, 1170},    /* a prompt lands inside the marker */
        {WL_WORKLOAD_JOIN, 1384},     /* Down's last byte is doubled, onto a shorter line */
        {WL_WORKLOAD_SCROLL, 893},    /* a flipped bit asks the terminal to identify itself */
    };
    write_text();
    for (size_t i = 0; i < WL_COUNT(runs); i++) {
        struct trial *trial = play(runs[i].workload, runs[i].seed);
        const char *fault = judge(trial);
        trial_free(trial);
        if (fault != NULL)
            fail_msg("seed %d: %s", (int)runs[i].seed, fault);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_workload_harms_the_text_or_runs_a_command),
        cmocka_unit_test(nor_do_the_rarest_mishaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
