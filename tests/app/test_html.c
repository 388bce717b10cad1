/* --html, end to end. Python's HTML parser is the independent reader. */
#include "support/process.h"
#include "support/unit.h"

/* Prints the page's text, a line for each block, after it has seen that nothing in it is active. */
static const char reader[] =
    "import html.parser, sys\n"
    "BLOCKS = 'title h1 h2 h3 p li tr pre summary text'.split()\n"
    "OTHERS = 'html meta style ul table th td figure strong code details svg rect path'.split()\n"
    "class Page(html.parser.HTMLParser):\n"
    "    open = []\n"
    "    def handle_starttag(self, tag, attributes):\n"
    "        assert tag in BLOCKS + OTHERS, tag\n"
    "        assert not [a for a, _ in attributes if a in ('src', 'href') or a.startswith('on')]\n"
    "        self.open += [tag] * (tag != 'meta')\n"
    "    def handle_endtag(self, tag):\n"
    "        assert self.open.pop() == tag\n"
    "        print(end='\\n' if tag in BLOCKS else '|' * (tag in ('td', 'th')))\n"
    "    def handle_data(self, text):\n"
    "        print(end=text.strip('\\n') if self.open[-1:] != ['style'] else '')\n"
    "Page().feed(sys.stdin.buffer.read().decode('ascii'))\n"
    "assert not Page.open\n";

static const char session[] = "kind,segment,workload,status,rtt_us,settle_us,bytes,name,value\n"
                              "meta,,,,,,,budget,15ms\n"
                              "meta,,,,,,,complete,no\n"
                              "meta,,,,,,,commit,<img src=x>\n"
                              "meta,,,,,,,command,wirelag run --exec '</pre><script>'\n"
                              "warning,,,,,,,quiet,<a href=x>`raise` it\\\n"
                              "sample,<b>&|\xc3\xa9\033,enter,ok,1000,2000,11,,\n"
                              "sample,<b>&|\xc3\xa9\033,page,ok,1000,150000,1700,,\n"
                              "sample,<b>&|\xc3\xa9\033,page,lost,,,,,\n"
                              "sample,b,page,ok,1000,9000,100,,\n";

static int write_files(void **state)
{
    (void)state;
    write_file(scratch_path("text.py"), reader, strlen(reader));
    write_file(scratch_path("s.csv"), session, strlen(session));
    return 0;
}

static void expect(const char *command, int status, const char *const *parts)
{
    struct result result = run_shell("%s --html page.html --force > /dev/null; status=$?;"
                                     "python3 -X utf8 text.py < page.html || exit 99; exit $status",
                                     command);
    if (result.status != status)
        fail_msg("%s: status %d\n%s", command, result.status, result.err);
    for (; *parts != NULL; parts++)
        assert_contains(result.out, *parts);
    result_free(&result);
}

TEST(a_report_has_its_parts_and_foreign_text_stays_text)
{
    expect("wirelag report s.csv --check 'lost==0'", 1,
           (const char *const[]){
               "The session is incomplete", "2 passed, 1 failed.\n", "lost is 1 in <b>&|é?, page\n",
               "b against <b>&|é?, page: 1 and 2 keys\n",
               "page|2|1.00 ms|-|150 ms|1700|1|1 lost|\n", "Histograms\n",
               "4 keys in the order of sending", "Warning: <a href=x>`raise` it\\\n",
               "wirelag run --exec '</pre><script>'\n", "commit|<img src=x>|\n", NULL});
    expect("echo rtt_us > empty.csv; wirelag report empty.csv", 0,
           (const char *const[]){"no settings", NULL});
}

TEST(on_a_narrow_page_charts_keep_their_size_and_verdicts_fold)
{
    struct result result = run_shell("wirelag compare s.csv s.csv --html -");
    assert_contains(result.out, "svg { display: block; width: 100%; min-width: 800px;");
    assert_contains(result.out, ".verdicts tr { display: grid;");
    assert_contains(result.out, "<table class=\"verdicts\">\n<tr><th>figure</th>");
    result_free(&result);
}

TEST(a_comparison_has_its_verdicts_or_the_trend)
{
    expect("wirelag compare s.csv s.csv --fail-if-slower 10%", 1,
           (const char *const[]){"s.csv is incomplete", "too few samples to judge",
                                 "rtt median|1.00 ms|1.00 ms|", "Baseline: b, page\n",
                                 "All about s.csv", NULL});
    expect("wirelag compare s.csv s.csv s.csv --against previous", 0,
           (const char *const[]){"s.csv <img src=x>|1.00 ms|9.00 ms|-|██████|baseline|\n", NULL});
}

/* Whatever sentence is added to the evidence page has to be here too. */
TEST(every_sentence_of_the_evidence_page_is_on_it)
{
    struct result result = run_shell(
        "wirelag run --sim -n 30 --gap 5ms --quiet 5ms -o sim.csv > /dev/null &&"
        "wirelag report sim.csv --html - | python3 -X utf8 text.py > text.txt &&"
        "wirelag report sim.csv --markdown | sed -n 's/\\\\//g; s/^- //p' > items.txt &&"
        "grep -q '^Median settle' items.txt && grep -c 'SPI speed' text.txt && grep -vFxf "
        "text.txt items.txt");
    assert_string_equal(result.out, "1\n");
    result_free(&result);
}

TEST(the_page_does_not_grow_with_the_session)
{
    struct result result =
        run_shell("awk 'BEGIN { print \"rtt_us\"; for (i = 0; i < 200000; i++) print 1000 + i * "
                  "7919 %% 30011 }' |"
                  "wirelag report - --html - > big.html && test $(wc -c < big.html) -lt 300000");
    assert_int_equal(result.status, 0);
    result_free(&result);
}

TEST(a_page_opens_with_its_conclusion_and_a_picture)
{
    struct result result = run_shell("wirelag report s.csv --html - | grep -o 'ranks first\\|fix "
                                     "first\\|<svg\\|<h2>Verdicts' | uniq | head -n 4");
    assert_string_equal(result.out, "ranks first\nfix first\n<svg\n<h2>Verdicts\n");
    result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_report_has_its_parts_and_foreign_text_stays_text),
        cmocka_unit_test(on_a_narrow_page_charts_keep_their_size_and_verdicts_fold),
        cmocka_unit_test(a_comparison_has_its_verdicts_or_the_trend),
        cmocka_unit_test(every_sentence_of_the_evidence_page_is_on_it),
        cmocka_unit_test(the_page_does_not_grow_with_the_session),
        cmocka_unit_test(a_page_opens_with_its_conclusion_and_a_picture),
    };
    return cmocka_run_group_tests(tests, write_files, NULL);
}
