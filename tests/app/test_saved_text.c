/* Real editors in the states that a user leaves them in. The truth is the file that each saves. */
#include <stdio.h>

#include "open_editor.h"
#include "support/unit.h"
#include "wirelag/base/text.h"

#define VI_LIKE(name) .command = (name), .save = "\033,\033,:w!\r"
#define MODELESS(name) .command = (name), .save = "\023" /* Ctrl-S */
#define VIM_COMMAND "vim.tiny -N -u NONE -i NONE -n"
#define VIM VI_LIKE(VIM_COMMAND)
#define OLD_VIM_COMMAND "vim.tiny -u NONE -i NONE -n" /* compatible, as Debian's vi is */
#define BUSYBOX_VI VI_LIKE("busybox vi")
#define NANO MODELESS("nano -I")

#define FEW_KEYS " --samples 6 --warmup 0 --gap 30ms"
#define EACH_KIND " --samples 2 --warmup 0 --gap 30ms"
#define WRAPS "skipped long-line: the editor breaks long lines by itself"

enum { TEXT_LINES = 120, CASES_MAX = 24 };

static char english[TEXT_LINES * 64];
static char japanese[TEXT_LINES * 64];

struct text_case {
    struct editor_setup editor;
    const char *options;
    const char *refusal; /* why nothing can be measured; NULL if something can */
    bool may_be_unseen;  /* wirelag knows no key that has the editor draw its text */
};

/* Returns what is wrong, or NULL. */
static const char *find_fault(const struct text_case *test, const struct result *result,
                              const char *saved)
{
    if (saved == NULL)
        return "the editor did not save";
    if (strcmp(saved, test->editor.text) != 0)
        return "the file has changed";
    if (strstr(result->err, "may remain") != NULL ||
        strstr(result->err, "not as wirelag found it") != NULL)
        return "a false alarm";
    if (result->status != (test->refusal != NULL ? 3 : 0))
        return "the wrong exit status";
    if (test->refusal != NULL)
        return strstr(result->err, test->refusal) == NULL ? "the reason is not given" : NULL;
    const bool is_unchanged = strstr(result->out, "\"text\": \"unchanged\"") != NULL;
    const bool is_unseen = strstr(result->out, "\"text\": \"not seen\"") != NULL;
    return is_unchanged || (is_unseen && test->may_be_unseen) ? NULL : "the wrong verdict";
}

/* The runs mostly wait, so they go side by side. */
static void try_cases(const struct text_case *cases, size_t count)
{
    struct open_editor editors[CASES_MAX];
    int faults = 0;
    require(count <= CASES_MAX);
    for (size_t i = 0; i < count; i++)
        editors[i] = open_editor_start(&cases[i].editor, cases[i].options);
    for (size_t i = 0; i < count; i++) {
        char *saved = NULL;
        struct result result = open_editor_finish(&editors[i], &saved);
        const char *fault = find_fault(&cases[i], &result, saved);
        if (fault != NULL) {
            fprintf(stderr, "case %zu, %s with %s: %s (exit %d)\n%s", i, cases[i].editor.command,
                    cases[i].options, fault, result.status, result.err);
            faults++;
        }
        free(saved);
        result_free(&result);
    }
    assert_int_equal(faults, 0);
}

TEST(an_editor_in_the_middle_of_a_command_keeps_its_text)
{
    static const struct text_case cases[] = {
        {{VIM, .text = english, .before = "d"}, .options = FEW_KEYS},
        {{VIM, .text = english, .before = "c"}, .options = FEW_KEYS},
        {{VIM, .text = english, .before = "r"}, .options = FEW_KEYS},
        {{VIM, .text = english, .before = "R"}, .options = FEW_KEYS},
        {{VIM, .text = english, .before = "Vjjjjjjjj"}, .options = FEW_KEYS},
        {{VIM, .text = english, .before = ":1d"}, .options = FEW_KEYS},
        {{VIM, .text = english, .before = "/wor"}, .options = FEW_KEYS},
        {{VIM, .text = english, .before = "d"}, .options = "-p vim" FEW_KEYS},
        {{VIM, .text = english, .before = ":1d"}, .options = "-p vim" FEW_KEYS},
        {{BUSYBOX_VI, .text = english, .before = "d"}, .options = FEW_KEYS},
        {{BUSYBOX_VI, .text = english, .before = "c"}, .options = FEW_KEYS},
        {{BUSYBOX_VI, .text = english, .before = "r"}, .options = FEW_KEYS},
        {{BUSYBOX_VI, .text = english, .before = "R"}, .options = FEW_KEYS},
        /* Here Escape runs the command, which nothing shows beforehand. The advice has to work. */
        {{.command = "busybox vi", .save = "u,:w!\r", .text = english, .before = ":1d"},
         .options = FEW_KEYS,
         .refusal = "u undoes that"},
        {{.command = "busybox vi", .save = "u,:w!\r", .text = english, .before = ":s/few/lot/"},
         .options = "-p vi" FEW_KEYS,
         .refusal = "u undoes that"},
        {{.command = "nvi", .save = "u,:w!\r", .text = english, .before = ":1d"},
         .options = FEW_KEYS,
         .refusal = "u undoes that"},
        {{VI_LIKE(OLD_VIM_COMMAND), .text = english, .before = ":1d"},
         .options = "-p vim" FEW_KEYS},
        /* The first letter then leads to the first column of the next line. */
        {{VI_LIKE(OLD_VIM_COMMAND), .text = english, .before = "$"}, .options = FEW_KEYS},
        {{BUSYBOX_VI, .text = english, .before = ":"}, .options = FEW_KEYS},
        {{BUSYBOX_VI, .text = english, .before = "/wor"}, .options = FEW_KEYS},
        {{BUSYBOX_VI, .text = english, .before = "d"}, .options = "-p vi" FEW_KEYS},
        {{MODELESS("micro"), .text = english, .before = "\001"},
         .options = FEW_KEYS}, /* Select All */
    };
    try_cases(cases, WL_COUNT(cases));
}

TEST(an_editor_with_ways_of_its_own_keeps_its_text)
{
    static const struct text_case cases[] = {
        {{VI_LIKE(VIM_COMMAND " -c 'set tw=72'"), .text = english},
         .options = "-p vim -w long-line" EACH_KIND,
         .refusal = WRAPS},
        {{MODELESS("nano -I -b"), .text = english},
         .options = "-p nano -w long-line" EACH_KIND,
         .refusal = WRAPS},
        {{VIM, .text = english, .columns = 60, .rows = 20}, .options = "-p vim -w edit" EACH_KIND},
        {{VIM, .text = english, .columns = 100, .rows = 30},
         .options = "-p vim -w edit" EACH_KIND,
         .refusal = "give its --size"},
        {{NANO, .text = english, .columns = 60, .rows = 20},
         .options = "-p nano -w edit" EACH_KIND},
        {{BUSYBOX_VI, .text = japanese}, .options = "-p vi" FEW_KEYS},
        {{BUSYBOX_VI, .text = japanese}, .options = "-p vi -w edit" EACH_KIND},
        {{VI_LIKE("kak -n"), .text = english}, .options = "-w edit" EACH_KIND},
        {{VI_LIKE("kak -n"), .text = english}, .options = "-p kak -w edit" EACH_KIND},
        {{NANO, .text = english}, .options = FEW_KEYS, .may_be_unseen = true},
        {{VI_LIKE("nvi"), .text = english}, .options = FEW_KEYS},
        {{VI_LIKE(OLD_VIM_COMMAND), .text = english},
         .options = "-w edit" EACH_KIND,
         .refusal = "may take a cursor key for commands"},
        {{VI_LIKE("nvi"), .text = english}, .options = "-p nvi -w line-end" EACH_KIND},
        {{VIM, .text = english}, .options = FEW_KEYS},
    };
    try_cases(cases, WL_COUNT(cases));
}

static int write_texts(void **state)
{
    (void)state;
    for (int line = 0; line < TEXT_LINES; line++) {
        wl_text_append(english, sizeof english, "row %03d has a few words in it%.*s\n", line,
                       line % 4 * 6, " again again again");
        wl_text_append(japanese, sizeof japanese, "row %03d 日本語の文章を編集する\n", line);
    }
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_editor_in_the_middle_of_a_command_keeps_its_text),
        cmocka_unit_test(an_editor_with_ways_of_its_own_keeps_its_text),
    };
    return cmocka_run_group_tests(tests, write_texts, NULL);
}
