/* Tables as spreadsheets, scripts and people leave them. */
#include <stdio.h>

#include "events.h"
#include "support/process.h"
#include "support/unit.h"

TEST(one_table_in_many_forms)
{
    static const char *const forms[] = {
        "\xef\xbb\xbfseq,segment,rtt_us\r\n1,a,912.345\r\n2,a,\r\n3,b,12345.5",
        "seq,segment,rtt_us\r1,a,912.345\r2,a,NaN\r3,b,1.23455E+04\r\x1a",
        "sep=;\nSeq;Segment;RTT_US\n1;a;912,345\n;;\n\n2;a;\n3;b;12.345,5\n;;\n",
        "seq;segment;rtt_us\n1;a;912.345\n2;a;\n3;b;12345.5\n",
        "seq,segment,rtt_us\n1,a,\"912,345\"\n2,a,\n3,b,\"12\xc2\xa0"
        "345,5\"\n",
        "seq,segment,rtt_us\n1,a,912.345\n2,a,\n3,b,\"12,345.50\"\n",
        "Run of \"rtt_us, Monday\n\nrtt (\xc2\xb5s)\tnote\tsegment\tseq\n912.345\t\"x\ny\"\ta\t1\n"
        "\t\ta\t2\n12345.5\t5\" panel\tb\t3\n",
        "\"\",\"seq\",\"segment\",\"rtt_us\"\n\"1\",1,\"a\",912.345\n\"2\",2,\"a\",NA\n"
        "\"3\",3,\"b\",12345.5\n",
        "seq , segment , rtt_us ,\n1.0 , a , 912.3449999 ,\n2.0 , a\n3.0 , b , +12345.5 ,,\n",
        "seq,segment,rtt_us\n3,b,12345.5\n1,a,912.345\n# a remark\nseq,segment,rtt_us\n2,a,\n",
        "kind,seq,segment,rtt_us\nSAMPLE,1,a,912.345\nfuture,x,y,\nsample,2,a,\n,3,b,12345.5\n",
        "segment|rtt_us\na|912.345\na|\nb|12345.5\n",
    };
    char *expected = strdup(read_text("seq,segment,status,rtt_us\n1,a,ok,912.345\n2,a,lost,\n"
                                      "3,b,ok,12345.500\n")
                                ->events);
    assert_contains(expected, "[a] [] [] typing ok [ 1 912345 ");
    for (size_t i = 0; i < WL_COUNT(forms); i++) {
        const struct reading *reading = read_text(forms[i]);
        assert_string_equal(reading->err.text, "");
        assert_string_equal(reading->warnings, "");
        assert_string_equal(reading->events, expected);
    }
    free(expected);
}

TEST(a_sorted_european_copy_comes_back_in_order)
{
    const struct reading *reading =
        read_path(WIRELAG_SOURCE_DIR "/tests/session/fixtures/spreadsheet.csv");
    assert_string_equal(reading->err.text, "");
    assert_int_equal(reading->samples, 11);
    assert_int_equal(reading->last.seq, 11);
    assert_int_equal(reading->last.rtt_ns, 1838789);
}

TEST(a_lone_column_is_enough)
{
    assert_int_equal(read_text("rtt_us\n1500\n\n1.250")->last.rtt_ns, 1250);
    assert_int_equal(read_text("rtt_us\n1500,5\n1,250\n")->last.rtt_ns, 1250);
    assert_int_equal(read_text("rtt_us\n1500\n\"\"\n")->last.outcome, WL_OUTCOME_LOST);
    assert_int_equal(read_text("rtt_us\n")->status, WL_OK);

    static const char utf16[] = "\xff\xfer\0t\0t\0_\0u\0s\0\r\0\n\0\x34\0\x32\0";
    write_file(scratch_path("wide.csv"), utf16, sizeof utf16 - 1);
    assert_int_equal(read_path(scratch_path("wide.csv"))->last.rtt_ns, 42000);
}

TEST(refusals_name_the_line_and_the_cause)
{
    static const char *const cases[][2] = {
        {"", "is empty"},
        {"PK\x03\x04\x14\x01\x06", "is not a text file"},
        {"a,b\n1,2\n", "no header with an rtt_us column"},
        {"rtt_us,RTT us\n1,2\n", "line 1: two columns are named rtt_us"},
        {"title\n\nrtt_us\n12\nfast\n", "line 5: rtt_us \"fast\" is not a number"},
        {"rtt_us\r\n1\r\n-4\r\n", "line 3: rtt_us \"-4\" is negative"},
        {"rtt_us\ninf\n", "is not a number"},
        {"rtt_us\n1e300\n", "impossibly large"},
        {"rtt_us\n\x1b[2J\n", "\"?[2J\""},
        {"seq,rtt_us\n1,\"1,234\"\n", "line 2: rtt_us \"1,234\" is ambiguous"},
        {"seq;rtt_us\n1;1.234\n", "is ambiguous"},
        {"seq;rtt_us\n1;9.123.456\n", "misread the decimal points, import the original again"},
        {"seq;rtt_us\n1;12.5\n2;13,5\n", "line 3: rtt_us \"13,5\" has another decimal mark"},
        {"seq,rtt_us\n1,12,5\n", "line 2: 3 cells under a header of 2"},
        {"seq,rtt_us,row\n1,12\n2,13,2\n", "line 2: 2 cells under a header of 3"},
        {"seq,rtt_us\n1.5,12\n", "is not a whole number"},
        {"key,rtt_us\ntab,12\n", "key \"tab\" is not letter, erase,"},
        {"status,rtt_us\ngreat,12\n", "status \"great\" is not ok,"},
        {"workload,rtt_us\njuggle,12\n", "workload \"juggle\""},
        {"rtt_us,settle_us\n12,11\n", "settle_us \"11\" is less than rtt_us"},
        {"rtt_us,bytes\n12,4294967296\n", "impossibly large"},
        {"rtt_us,segment\n1,\"a\n2,b\n", "line 2: a quote is never closed"},
        {"rtt_us,segment\n1,\"a\"b\n", "line 2: a quote is stray"},
        {"kind,name,value,rtt_us\nmeta,format,4,\n", "format 4 is newer"},
        {"kind,name,value,rtt_us\nmeta,format,two,\n", "not a format version"},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        const struct reading *reading = read_text(cases[i][0]);
        assert_contains(reading->err.text, cases[i][1]);
        assert_int_equal(reading->status, WL_ERR_FILE);
    }
    assert_int_equal(read_path(scratch_dir())->status, WL_ERR_FILE);
}

static const struct reading *read_repeated(const char *start, const char *piece, size_t count,
                                           const char *end)
{
    char *text = malloc(strlen(start) + strlen(piece) * count + strlen(end) + 1);
    require(text != NULL);
    char *at = stpcpy(text, start);
    for (size_t i = 0; i < count; i++)
        at = stpcpy(at, piece);
    stpcpy(at, end);
    const struct reading *reading = read_text(text);
    free(text);
    return reading;
}

TEST(limits_hold_exactly)
{
    assert_int_equal(read_repeated("rtt_us,x\n1,", "a", WL_SESSION_FIELD_MAX, "\n")->samples, 1);
    assert_contains(read_repeated("rtt_us,x\n1,", "a", WL_SESSION_FIELD_MAX + 1, "\n")->err.text,
                    "line 2: past the limit of 65536 bytes in one cell");
    assert_contains(read_repeated("rtt_us,x\n1,", "a", 3000000, "")->err.text, "bytes in one row");
    assert_contains(read_repeated("rtt_us,x\n1,\"", "2,b\n", 900000, "")->err.text,
                    "line 2: past the limit of 262144 bytes in one row; is a closing quote");
    assert_contains(read_repeated("rtt_us", ",x", 256, "\n")->err.text, "256 columns");
    assert_int_equal(read_repeated("rtt_us,segment\n1,", "a", 127, "\n")->samples, 1);
    assert_contains(read_repeated("rtt_us,segment\n1,", "a", 128, "\n")->err.text, "127 bytes");
}

TEST(rows_and_line_breaks_may_straddle_the_pieces_of_a_long_file)
{
    const struct reading *reading =
        read_repeated("rtt_us,segment\r\n", "12.5,\"a\r\nb\"\r\n", 200000, "x,a\r\n");
    assert_int_equal(reading->samples, 200000);
    assert_contains(reading->err.text, "line 400002:");
}

TEST(zeros_after_a_power_cut_are_a_torn_row)
{
    static char text[400000] = "rtt_us\n1500\n16";
    write_file(scratch_path("zeros.csv"), text, sizeof text);
    const struct reading *reading = read_path(scratch_path("zeros.csv"));
    assert_string_equal(reading->err.text, "");
    assert_int_equal(reading->samples, 1);
    assert_contains(reading->warnings, "line 3, the last row, is torn");
}

TEST(without_row_numbers_the_times_restore_the_order)
{
    static const char header[] = "kind,seq,time_us,segment,rtt_us,value\n";
    static const char *const rows[] = {"mark,,0,b,,\n", "log,,15,,,later\n", "sample,1,10,b,9,\n",
                                       "mark,,20,a,,\n", "sample,2,30,a,7,\n"};
    char text[256];
    snprintf(text, sizeof text, "%s%s%s%s%s%s", header, rows[0], rows[1], rows[2], rows[3],
             rows[4]);
    assert_int_equal(read_text(text)->restarts, 0);
    snprintf(text, sizeof text, "%s%s%s%s%s%s", header, rows[1], rows[3], rows[0], rows[4],
             rows[2]);
    const char *events = read_text(text)->events;
    const char *const order[] = {"mark 0", "sample 10000", "log", "mark 20000", "sample 30000"};
    for (size_t i = 0; i < WL_COUNT(order); i++)
        require((events = strstr(events, order[i])) != NULL);
}

TEST(joined_sessions_follow_each_other)
{
    const struct reading *reading = read_repeated(
        "", "kind,rtt_us,name,value,row\nmeta,,format,1,1\nsample,5,,,2\nsample,6,,,3\n", 2, "");
    assert_int_equal(reading->samples, 4);
    assert_int_equal(reading->restarts, 0);
    assert_contains(reading->warnings, "line 6 starts a second session");
}

TEST(without_the_kind_column_other_rows_do_not_become_keys)
{
    static const char *const tables[] = {
        "seq,time_us,status,rtt_us,name\n,0,,,format\n1,5,ok,100,\n,6,,,up\n2,7,lost,,\n",
        "time_us,status,rtt_us\n0,,\n5,,100\n7,lost,\n",
        "seq,time_us,rtt_us\nNA,0,NA\n1,5,100\n2,7,NA\n",
        "seq,rtt_us\n1,100\n2,\n,100\n",
    };
    for (size_t i = 0; i < WL_COUNT(tables); i++) {
        const struct reading *reading = read_text(tables[i]);
        assert_int_equal(reading->samples, 2);
        assert_int_equal(reading->last.outcome, WL_OUTCOME_LOST);
        assert_contains(reading->warnings, "has no seq and no status");
    }
    assert_int_equal(read_text("seq,status,rtt_us\n,,100\n,,200\n")->samples, 2);
}

TEST(rows_that_were_pasted_twice_are_pointed_out)
{
    assert_contains(read_text("seq,rtt_us\n1,5\n1,5\n2,6\n1,5\n2,6\n")->warnings,
                    "repeat another's seq and times: 3;");
    assert_string_equal(read_text("seq,rtt_us\n1,5\n2,\n1,6\n2,\n")->warnings, "");
    assert_string_equal(read_text("rtt_us\n5\n5\n")->warnings, "");
}

TEST(rows_that_may_mislead_are_pointed_out)
{
    assert_contains(read_text("rtt_us,settle_us\n5,6\n,\n7,8\n")->warnings,
                    "line 3 has only empty cells");
    assert_string_equal(read_text("rtt_us,settle_us\n5,6\n\nrtt_us,settle_us\n7,8\n")->warnings,
                        "");
    assert_contains(read_text("rtt_us,visible_us,settle_us\n5,5,5\n5,7,6\n")->warnings,
                    "line 3: visible_us is not between");
    assert_contains(read_text("rtt_us,visible_us\n5,4\n")->warnings,
                    "line 2: visible_us is not between");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_table_in_many_forms),
        cmocka_unit_test(a_sorted_european_copy_comes_back_in_order),
        cmocka_unit_test(a_lone_column_is_enough),
        cmocka_unit_test(refusals_name_the_line_and_the_cause),
        cmocka_unit_test(limits_hold_exactly),
        cmocka_unit_test(rows_and_line_breaks_may_straddle_the_pieces_of_a_long_file),
        cmocka_unit_test(zeros_after_a_power_cut_are_a_torn_row),
        cmocka_unit_test(without_row_numbers_the_times_restore_the_order),
        cmocka_unit_test(joined_sessions_follow_each_other),
        cmocka_unit_test(without_the_kind_column_other_rows_do_not_become_keys),
        cmocka_unit_test(rows_that_were_pasted_twice_are_pointed_out),
        cmocka_unit_test(rows_that_may_mislead_are_pointed_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
