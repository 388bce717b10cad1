/* The INI reader and the config folder. */
#include <stdio.h>

#include "support/process.h"
#include "support/unit.h"
#include "wirelag/base/ini.h"
#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"

enum { LOG_SIZE = 16384 };

/* Logs "LINE section.key=value", and the verbatim value in braces where it differs. */
static enum wl_status note(void *log, const struct wl_ini_entry *entry, struct wl_error *err)
{
    if (strcmp(entry->key, "bad") == 0)
        return wl_fail(err, WL_ERR_USAGE, "refused, under line %d", entry->section_line);
    wl_text_append(log, LOG_SIZE, "%d %s.%s=%s", entry->line, entry->section, entry->key,
                   entry->value);
    if (strcmp(entry->value, entry->verbatim) != 0)
        wl_text_append(log, LOG_SIZE, "{%s}", entry->verbatim);
    wl_text_append(log, LOG_SIZE, "|");
    return WL_OK;
}

static void expect(const char *text, const char *expected)
{
    char log[LOG_SIZE] = "";
    struct wl_error err;
    const enum wl_status status = wl_ini_parse_text("t.ini", text, note, log, &err);
    if (status != WL_OK)
        wl_text_append(log, sizeof log, "%s", err.text);
    assert_string_equal(log, expected);
    assert_int_equal(status, strstr(expected, "t.ini") != NULL ? WL_ERR_FILE : WL_OK);
}

TEST(reads_what_people_write)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"top=1\n[ One ] ; note\n  Key : Value \n\tnext = a=b:c",
         "1 .top=1|3 one.key=Value|4 one.next=a=b:c|"},
        {"a=1\r\n\r\nb=2\r\rc=3\r\r\nd=\x1a", "1 .a=1|3 .b=2|5 .c=3|6 .d=|"},
        {"; one\n  # two\na = x ; why", "3 .a=x{x ; why}|"},
        {"a = x # why\nb = red #ff8800\nc = x;y", "1 .a=x{x # why}|2 .b=red #ff8800|3 .c=x;y|"},
        {"a = \" x ; y \"\nb = 'x' ; why\nc = \"x\" \"y\"",
         "1 .a= x ; y |2 .b=x{'x' ; why}|3 .c=\"x\" \"y\"|"},
        {"a\xc2\xa0=\xc2\xa0µ\xc2\xa0s\xc2\xa0\n\xef\xbb\xbf[b]\nc=à", "1 .a=µ s|3 b.c=à|"},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++)
        expect(cases[i][0], cases[i][1]);
}

TEST(stops_at_the_first_mistake_and_names_its_line)
{
    expect("a=1\nwords\nb=2",
           "1 .a=1|t.ini:2: 'words' is not 'key = value', a [section] or a comment");
    expect("\n[s]\nbad=1\nb=2", "t.ini:3: refused, under line 2");
    expect("[s\na=1", "t.ini:1: '[s' has no closing ']'");
    expect("[s ;]\na=1", "t.ini:1: '[s ;]' has no closing ']'");
    expect("a ;b=1\nc=2", "t.ini:1: 'a ;b=1' is not 'key = value', a [section] or a comment");
    expect("[s] a=1", "t.ini:1: 'a=1' needs a line of its own");
    expect("[]\na=1", "t.ini:2: a key and its section's name take 1 to 48 bytes each");
    expect("=1\nc=2", "t.ini:1: '=1' is not 'key = value', a [section] or a comment");
}

TEST(keeps_long_lines_whole_up_to_the_limit)
{
    char text[LOG_SIZE];
    char expected[LOG_SIZE];
    snprintf(text, sizeof text, ";%09000d\na=%0*d\nb=2", 0, WL_INI_MAX_LINE - 2, 7);
    snprintf(expected, sizeof expected, "2 .a=%0*d|3 .b=2|", WL_INI_MAX_LINE - 2, 7);
    expect(text, expected);
    snprintf(text, sizeof text, "a=%0*d", WL_INI_MAX_LINE - 1, 7);
    expect(text, "t.ini:1: the line is longer than 4096 bytes");
}

TEST(reads_utf16_files_and_refuses_endless_or_binary_ones)
{
    char log[LOG_SIZE] = "";
    struct wl_error err;
    const char *path = scratch_path("file.ini");
    write_file(path, "\xff\xfek\0=\0\xb5\0", 8);
    assert_int_equal(wl_ini_parse_file(path, note, log, &err), WL_OK);
    assert_string_equal(log, "1 .k=µ|");

    assert_int_equal(wl_ini_parse_file("/dev/zero", note, log, &err), WL_ERR_FILE);
    assert_contains(err.text, "not a text file");
    char *large = malloc(WL_INI_MAX_BYTES + 1);
    require(large != NULL);
    memset(large, '\n', WL_INI_MAX_BYTES + 1);
    write_file(path, large, WL_INI_MAX_BYTES);
    assert_int_equal(wl_ini_parse_file(path, note, log, &err), WL_OK);
    write_file(path, large, WL_INI_MAX_BYTES + 1);
    free(large);
    assert_int_equal(wl_ini_parse_file(path, note, log, &err), WL_ERR_FILE);
    assert_contains(err.text, "limit of 1024 KiB");
}

TEST(random_text_reads_the_same_with_any_line_end)
{
    static const char *const pieces[] = {"[s]", "[", "]", "k=", "k=", "=",
                                         " ",   ";", "#", "\"", "v",  "µ"};
    struct wl_rng rng = {1};
    for (int round = 0; round < 300; round++) {
        static const char *const ends[] = {"\n", "\r\n", "\r"};
        char texts[3][256] = {"", "", ""};
        char logs[3][LOG_SIZE] = {"", "", ""};
        for (int i = 0; i < 24; i++) {
            const size_t pick = wl_rng_below(&rng, WL_COUNT(pieces) + 3);
            for (size_t end = 0; end < 3; end++)
                wl_text_append(texts[end], sizeof texts[end], "%s%s",
                               pick < WL_COUNT(pieces) ? pieces[pick] : ends[end],
                               pick < WL_COUNT(pieces) ? "" : "key=");
        }
        for (size_t end = 0; end < 3; end++) {
            struct wl_error err;
            if (wl_ini_parse_text("t.ini", texts[end], note, logs[end], &err) != WL_OK)
                wl_text_append(logs[end], LOG_SIZE, "%s", err.text);
            assert_string_equal(logs[end], logs[0]);
        }
    }
}

TEST(finds_the_config_folder_by_the_xdg_rules)
{
    char path[WL_PATH_SIZE];
    setenv("HOME", "/home/me", 1);
    setenv("XDG_CONFIG_HOME", "/conf", 1);
    assert_true(wl_config_path("themes", path));
    assert_string_equal(path, "/conf/wirelag/themes");
    setenv("XDG_CONFIG_HOME", "relative", 1);
    assert_true(wl_config_path("themes", path));
    assert_string_equal(path, "/home/me/.config/wirelag/themes");
    unsetenv("HOME");
    assert_false(wl_config_path("themes", path));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_what_people_write),
        cmocka_unit_test(stops_at_the_first_mistake_and_names_its_line),
        cmocka_unit_test(keeps_long_lines_whole_up_to_the_limit),
        cmocka_unit_test(reads_utf16_files_and_refuses_endless_or_binary_ones),
        cmocka_unit_test(random_text_reads_the_same_with_any_line_end),
        cmocka_unit_test(finds_the_config_folder_by_the_xdg_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
