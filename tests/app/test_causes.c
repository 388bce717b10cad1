/* Byte classes, stages, single keys and the trace, through the program. */
#include <stdio.h>

#include "support/process.h"
#include "support/unit.h"
#include "wirelag/base/phrase.h"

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
                    "assert uses['shifted'] >= entry['saving']['bytes'] > 0.9 * uses['shifted']\n"
                    "assert entry['reference_bytes'] < total / 10\n"
                    "assert it['findings'][0]['cause'] == 'bytes'\n");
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
    expect("wirelag report " VERSION_2, 0, "Most redraw");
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

TEST(damaged_stages_are_named_in_every_report)
{
    static const char session[] = "kind,rtt_us,settle_us,status,stages\n"
                                  "sample,1000,2000,ok,edit=120\n"
                                  "sample,1000,2000,ok,edit=12O\n"
                                  "sample,1000,2000,ok,edit\n"
                                  "sample,1000,2000,ok,\n";
    write_file(scratch_path("damaged.csv"), session, strlen(session));
    expect("wirelag report damaged.csv", 0, "The stages of 2 keys are damaged");
    expect("wirelag report damaged.csv --markdown", 0, "The stages of 2 keys are damaged");
    expect("wirelag report damaged.csv --html -", 0, "The stages of 2 keys are damaged");
    check_json("wirelag report damaged.csv --json",
               "assert it['warnings'][0]['topic'] == 'stages'\n"
               "assert it['segments'][0]['stages_us']['edit']['count'] == 1\n");
}

TEST(an_unpaced_session_has_no_wire_times)
{
    static const char session[] =
        "kind,name,value,seq,rtt_us,settle_us,bytes,span_us,baud,frame_bits,new_bytes,"
        "shifted_bytes,same_bytes,movement_bytes,style_bytes,other_bytes,spare_bytes\n"
        "sample,,,1,1000,11000,100,50000,100000,10,10,0,90,0,0,0,90\n";
    write_file(scratch_path("line.csv"), session, strlen(session));
    expect("wirelag report line.csv --workload typing", 0, "10 new (1.00 ms), 90 same (9.00 ms).");
    expect(
        "echo meta,paced,no,,,,,,,,,,,,,, >>line.csv && wirelag report line.csv --workload typing",
        0, "10 new, 90 same.");
    expect("wirelag report line.csv --key 1", 0, "10 new, 90 same.");
    check_json("wirelag report line.csv --json",
               "entry = it['segments'][0]\n"
               "assert entry['saving'] == {'use': 'same', 'bytes': 90, 'at_least': False}\n"
               "assert not {'wire_us_by_use', 'wire_percent', 'split'} & set(entry)\n");
}

TEST(reasons_stalls_background_and_the_text_reach_every_report)
{
    static const char session[] =
        "kind,time_us,segment,name,value,status,rtt_us,settle_us,span_us,baud,frame_bits,"
        "background_bytes\n"
        "meta,0,,budget,50ms,,,,,,,\n"
        "sample,1000,a,,,ok,1000,2000,100000,100000,10,120\n"
        "stall,1500,a,typing,3000000,,,,,,,\n"
        "sample,2000,a,no-effect,,unknown,,,,,,\n"
        "sample,3000,a,no-effect,,unknown,,,,,,\n"
        "sample,4000,a,link,,unknown,,,,,,\n"
        "sample,5000,a,,,overlapped,,,,,,\n"
        "meta,6000,,text,letters left,,,,,,,\n";
    static const char *const forms[] = {"--segment a", "--markdown", "--html -"};
    static const char *const parts[] = {
        "2 drew nothing, 1 sent as the link went down", "1 stall: the board was silent for 3.00 s",
        "Unasked output takes 12.0% of the line.", "text has letters left in it"};
    write_file(scratch_path("mishaps.csv"), session, strlen(session));
    for (size_t form = 0; form < WL_COUNT(forms); form++)
        for (size_t part = 0; part < WL_COUNT(parts); part++)
            expect(wl_phrase("wirelag report mishaps.csv %s", forms[form]).text, 0, parts[part]);
    expect("wirelag report mishaps.csv --check 'slow==0'", 1, "slow is 1 (with 1 stall) in a");
    check_json("wirelag report mishaps.csv --json",
               "entry = it['segments'][0]\n"
               "assert it['text'] == 'letters left' and entry['background_percent'] == 12\n"
               "assert entry['left_out'] == {'no-effect': 2, 'link': 1, 'unrecorded': 1}\n"
               "assert entry['stalls'] == {'count': 1, 'longest_us': 3000000}\n"
               "assert entry['slow_keys'] == {'count': 1, 'keys': []}\n");
    check_json("wirelag report --json " VERSION_2,
               "assert 'text' not in it\n"
               "assert not {'stalls', 'background_percent'} & set(it['segments'][0])\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(enter_in_busybox_vi_is_mostly_shifted_and_in_vim_it_is_not),
        cmocka_unit_test(a_session_gives_back_the_runs_classes_stages_and_keys),
        cmocka_unit_test(the_version_2_file_keeps_its_classes_stages_and_responses),
        cmocka_unit_test(stages_are_compared_and_their_names_stay_text),
        cmocka_unit_test(a_trace_has_each_key_response_and_stage),
        cmocka_unit_test(damaged_stages_are_named_in_every_report),
        cmocka_unit_test(an_unpaced_session_has_no_wire_times),
        cmocka_unit_test(reasons_stalls_background_and_the_text_reach_every_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
