/* The firmware's header, built for this machine, against the parser. */
#include "support/unit.h"
#include "wirelag/model/responses.h"
#include "wirelag_stages.h"

static uint32_t clock_us;
static char sent[512];

static uint32_t now_us(void)
{
    return clock_us;
}

static void put_byte(uint8_t byte)
{
    sent[strlen(sent)] = (char)byte;
}

WIRELAG_DEFINE(now_us, put_byte);

static void stage(const char *name, uint32_t us)
{
    clock_us += us;
    WIRELAG_STAGE(name);
}

static const char *send_stages(void)
{
    memset(sent, 0, sizeof sent);
    WIRELAG_SEND();
    return sent;
}

TEST(stages_follow_each_other_from_the_first_key_across_the_clocks_wrap)
{
    static const char edit[] = "edit";
    clock_us = UINT32_MAX - 100;
    WIRELAG_KEY(clock_us - 20);
    stage("wait", 100);
    stage(edit, 300);
    WIRELAG_KEY(clock_us);
    stage(edit, 40);
    stage("paint", 0);
    assert_string_equal(send_stages(), "\033_wirelag;wait=120;edit=340;paint=0\033\\");
}

TEST(nothing_is_sent_without_a_key_or_after_a_cancel)
{
    stage("paint", 5);
    assert_string_equal(send_stages(), "");
    WIRELAG_KEY(clock_us);
    stage("edit", 5);
    WIRELAG_CANCEL();
    assert_string_equal(send_stages(), "");
    WIRELAG_KEY(clock_us);
    stage("edit", UINT32_MAX);
    assert_string_equal(send_stages(), "\033_wirelag;edit=4294967295\033\\");
}

TEST(it_sends_no_more_stages_than_wirelag_reads)
{
    static const char names[][2] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"};
    WIRELAG_KEY(clock_us);
    for (size_t i = 0; i < WL_COUNT(names); i++)
        stage(names[i], 1);
    send_stages();
    sent[strlen(sent) - 2] = '\0';
    assert_int_equal(wl_stages_parse(strchr(sent, ';') + 1).count, WL_STAGES_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stages_follow_each_other_from_the_first_key_across_the_clocks_wrap),
        cmocka_unit_test(nothing_is_sent_without_a_key_or_after_a_cancel),
        cmocka_unit_test(it_sends_no_more_stages_than_wirelag_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
