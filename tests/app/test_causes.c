/* Byte classes, stages, single keys and the trace, through the program. */
#include <stdio.h>

#include "support/process.h"
#include "support/unit.h"

#define VERSION_2 "'" WIRELAG_SOURCE_DIR "/tests/session/fixtures/version-2.csv'"
#define SIM "wirelag run --sim --sim-set profiler=off --warmup 0 --watch 0s --gap 20ms "

/* Runs Python statements on the JSON that the command prints, which they know as `it`. */
static void check_json(const char *command, const char *statements)
{
    write_file(scratch_path("check.py"), statements, strlen(statements));
    struct result result = run_shell("%s >it.json && python3 -c 'import json; it = json.load("
                                     "open(\"it.json\")); exec(open(\"check.py\").read())'",
                                     command);
    if (result.status != 0)
        fail_msg("%s\n%s\n%.3000s", command, result.err, read_file(scratch_path("it.json"), NULL));
    result_free(&result);
}

static void expect(const char *command, int status, const char *part)
{
    struct result result = run_shell("(%s) 2>&1", command);
    assert_contains(result.out, part);
    assert_null(strchr(result.out, '\033'));
    assert_int_equal(result.status, status);
    result_free(&result);
}

#define ENTER_IN(editor)                                                                       \
    "seq 100 | while read n; do echo $n | sha256sum; done >text && wirelag run --baud 921600 " \
    "--exec '" editor " text' --workload enter --samples 4 --warmup 0 --watch 0s --json"
#define USES "entry = it['segments'][0]; uses = entry['bytes_by_use']; total = sum(uses.values())\n"

TEST(enter_in_busybox_vi_is_mostly_shifted_and_in_vim_it_is_not)
{
    check_json(ENTER_IN("busybox vi") " --profile vi",
               USES "assert uses['shifted'] > 0.6 * total > 300\n"
                    "assert entry['saving']['use'] == 'shifted'\n"
                    "assert uses['shifted'] >= entry['saving']['bytes'] > 0.9 * uses['shifted']\n");
    check_json(ENTER_IN("vim.tiny -u NONE -i NONE -N -n -c \"set bs=2\"") " --profile vim",
               USES "assert uses['shifted'] == 0 and total < 300 and 'saving' not in entry\n");
}

TEST(a_session_gives_back_the_runs_classes_stages_and_keys)
{
    check_json(
        SIM
        "--sim-set stages=on -n 12 -o run.csv --json >run.json && wirelag report run.csv --json",
        "entry, live = it['segments'][0], json.load(open('run.json'))['segments'][0]\n"
        "for key in 'bytes_by_use', 'bytes_before_visible', 'stages_us', 'unexplained_us':\n"
        "    assert entry[key] == live[key]\n");
    expect("wirelag report run.csv --key $(grep -m1 '^response' run.csv | cut -d, -f12)", 0,
           "The screen afterwards");
    expect("grep -v ^response run.csv | wirelag report - --key 1", 0, "were not kept");
    expect("wirelag report run.csv --key 99", 2, "no key has the number 99");
}

TEST(the_version_2_file_keeps_its_classes_stages_and_responses)
{
    expect("wirelag report --key 7 " VERSION_2, 0, "bytes redraw text that only moved");
    expect("wirelag report --key 7 " VERSION_2, 0, "Stages: ");
    expect("wirelag report --key 7 " VERSION_2, 0, "\n hhhhhhhhhh");
    expect("(head -1 " VERSION_2 "; tail -n +2 " VERSION_2 " | sort -r) | wirelag report - --key 7",
           0, "\n hhhhhhhhhh");
    expect("wirelag report " VERSION_2, 0, "with the largest saving");
}

/* Thirty keys a segment, 2 ms apart, so that they overlap. One stage moves and one does not. */
static void write_staged_session(void)
{
    FILE *file = fopen(scratch_path("staged.csv"), "w");
    require(file != NULL);
    fputs("seq,time_us,segment,rtt_us,settle_us,bytes,stages\n", file);
    for (int i = 0; i < 60; i++)
        fprintf(file, "%d,%d,%s,5000,6000,9,\"<b>*\"\"=%d;paint=%d\"\n", i + 1, 2000 * i,
                i < 30 ? "old" : "new", 100 + i % 30, (i < 30 ? 3000 : 1000) + i % 30);
    fputs("61,200000,new,5000,6000,9,\\x1b[2J=5\n", file);
    assert_int_equal(fclose(file), 0);
}

TEST(stages_are_compared_and_their_names_stay_text)
{
    write_staged_session();
    expect("wirelag compare staged.csv", 0,
           "Stage paint is faster: a median of 1.01 ms against 3.01 ms");
    expect("wirelag compare staged.csv", 0, "no difference shown: <b>*\".");
    expect("wirelag compare staged.csv --markdown", 0, "\\<b\\>\\*\".");
    expect("wirelag report staged.csv --markdown", 0, "\\<b\\>\\*\" 114 us");
    check_json("wirelag compare staged.csv --json",
               "stages = it['comparisons'][0]['stages_us']\n"
               "assert list(stages) == ['<b>*\"', 'paint']\n"
               "assert stages['paint']['median']['difference'] == -2000\n");
}

#define NO_TRACK_OVERLAPS                                                                \
    "slices = [event for event in it['traceEvents'] if event['ph'] == 'X']\n"            \
    "ends = {}\n"                                                                        \
    "for event in slices:\n"                                                             \
    "    assert event['dur'] >= 0 and event['ts'] >= ends.get(event['tid'], 0) - 1e-4\n" \
    "    ends[event['tid']] = event['ts'] + event['dur']\n"

TEST(a_trace_has_each_key_response_and_stage)
{
    write_staged_session();
    check_json("wirelag report staged.csv --perfetto -", NO_TRACK_OVERLAPS
               "named = lambda name: [(e['ts'], e['dur']) for e in slices if e['name'] == name]\n"
               "assert named('typing')[1] == (2000, 6000) and len(named('typing')) == 61\n"
               "assert named('paint')[1] == (2101, 3001) and len(named('<b>*\"')) == 60\n"
               "assert named('response')[1] == (7000, 1000)\n");
    check_json("wirelag report --perfetto - " VERSION_2,
               NO_TRACK_OVERLAPS "assert any(event['name'] == 'shifted' for event in slices)\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(enter_in_busybox_vi_is_mostly_shifted_and_in_vim_it_is_not),
        cmocka_unit_test(a_session_gives_back_the_runs_classes_stages_and_keys),
        cmocka_unit_test(the_version_2_file_keeps_its_classes_stages_and_responses),
        cmocka_unit_test(stages_are_compared_and_their_names_stay_text),
        cmocka_unit_test(a_trace_has_each_key_response_and_stage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
