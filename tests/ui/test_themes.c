/* Theme files, and how legible the built-in ones are. */
#include <math.h>
#include <sys/stat.h>

#include "support/process.h"
#include "support/unit.h"
#include "wirelag/ui/theme.h"

static struct wl_theme load(const char *name)
{
    struct wl_theme theme;
    struct wl_error err;
    if (wl_theme_load(name, &theme, &err) != WL_OK)
        fail_msg("%s", err.text);
    return theme;
}

static const char *file_with(const char *name, const char *text)
{
    write_file(scratch_path(name), text, strlen(text));
    return scratch_path(name);
}

/* As WCAG 2 defines it. */
static double luminance(uint32_t rgb)
{
    static const double weights[] = {0.0722, 0.7152, 0.2126};
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        const double level = (rgb >> (8 * i) & 0xff) / 255.0;
        sum += weights[i] * (level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4));
    }
    return sum;
}

static double contrast(int ink, uint32_t paper_rgb)
{
    const double a = luminance(wl_colour_rgb(ink)) + 0.05;
    const double b = luminance(paper_rgb) + 0.05;
    return fmax(a, b) / fmin(a, b);
}

static void check_legible(const char *name, enum wl_role role, struct wl_style style)
{
    if (style.ink == WL_COLOUR_DEFAULT)
        return;
    const double ratio = style.paper != WL_COLOUR_DEFAULT
                             ? contrast(style.ink, wl_colour_rgb(style.paper))
                             : fmin(contrast(style.ink, 0x000000), contrast(style.ink, 0xffffff));
    const double least = strcmp(name, "high-contrast") == 0 ? 7 : role == WL_ROLE_BORDER ? 2 : 3;
    if (ratio < least)
        fail_msg("style %d of %s has a contrast of %.1f", role, name, ratio);
    const struct wl_style few = wl_style_reduce(style, 8);
    assert_true(few.ink < 8 && few.paper < 8);
    assert_true(few.ink != few.paper || few.ink == WL_COLOUR_DEFAULT);
}

TEST(built_in_themes_read_on_any_background_they_may_meet)
{
    size_t count = 0;
    for (const char *name = NULL; (name = wl_theme_builtin_name(count)) != NULL; count++) {
        const struct wl_theme theme = load(name);
        assert_int_equal(theme.coloured, strcmp(name, "monochrome") != 0);
        for (enum wl_role role = 0; role < WL_ROLE_COUNT; role++)
            check_legible(name, role, theme.styles[role]);
        if (theme.coloured)
            assert_int_not_equal(wl_style_reduce(theme.styles[WL_ROLE_RTT], 8).ink,
                                 wl_style_reduce(theme.styles[WL_ROLE_SETTLE], 8).ink);
    }
    assert_int_equal(count, 6);
}

TEST(a_file_sets_some_styles_and_inherits_the_rest)
{
    const struct wl_theme theme = load(file_with("mine.ini", "\xef\xbb\xbf[Theme]\r\n"
                                                             "RTT = #ff8700 Bold ; orange\r\n"
                                                             "bad: bright-white on red\r\n"
                                                             "extends = dark\r\n"));
    assert_string_equal(theme.name, "mine.ini");
    assert_int_equal(theme.styles[WL_ROLE_RTT].ink, 208);
    assert_int_equal(theme.styles[WL_ROLE_RTT].paper, 234);
    assert_int_equal(theme.styles[WL_ROLE_RTT].attributes, WL_BOLD);
    assert_int_equal(theme.styles[WL_ROLE_BAD].ink, 15);
    assert_int_equal(theme.styles[WL_ROLE_BAD].paper, 1);
    assert_int_equal(theme.styles[WL_ROLE_SETTLE].ink, load("dark").styles[WL_ROLE_SETTLE].ink);
}

TEST(a_mistake_names_the_line_and_the_cause)
{
    static const char *const cases[][2] = {
        {"[theme]\nsetle = red\n", "bad.ini:2: unknown key 'setle'; did you mean 'settle'?"},
        {"[theme]\nrtt = 256\n", "bad.ini:2: '256' is not a colour"},
        {"[theme]\nrtt = red blue\n", "'blue' is one colour too many"},
        {"[theme]\nrtt = red on\n", "'on' needs a background"},
        {"[theme]\nrtt =\n", "the style is empty"},
        {"[theme]\nrtt = red\nrtt = blue\n", "bad.ini:3: 'rtt' was already set on line 2"},
        {"[theme]\nextends = neon\n", "no built-in theme 'neon'"},
        {"rtt = red\n", "under the heading [theme]"},
        {"", "sets no style"},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        struct wl_theme theme;
        struct wl_error err;
        assert_int_equal(wl_theme_load(file_with("bad.ini", cases[i][0]), &theme, &err),
                         WL_ERR_FILE);
        assert_contains(err.text, cases[i][1]);
    }
}

TEST(the_config_folder_adds_and_replaces_themes)
{
    assert_int_equal(mkdir(scratch_path("wirelag"), 0700), 0);
    assert_int_equal(mkdir(scratch_path("wirelag/themes"), 0700), 0);
    file_with("wirelag/themes/amber.ini", "[theme]\ntext = 214\n");
    file_with("wirelag/themes/dark.ini", "[theme]\nextends = dark\nrtt = 1\n");
    assert_int_equal(load("amber").styles[WL_ROLE_TITLE].ink, 214);
    assert_int_equal(load("dark").styles[WL_ROLE_RTT].ink, 1);
    char name[64];
    assert_true(wl_theme_name_at(6, name, sizeof name));
    assert_string_equal(name, "amber");
    assert_false(wl_theme_name_at(7, name, sizeof name));

    struct wl_theme theme;
    struct wl_error err;
    assert_int_equal(wl_theme_load("neon", &theme, &err), WL_ERR_USAGE);
    assert_contains(err.text, "monochrome, amber");
}

int main(void)
{
    setenv("XDG_CONFIG_HOME", scratch_dir(), 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_in_themes_read_on_any_background_they_may_meet),
        cmocka_unit_test(a_file_sets_some_styles_and_inherits_the_rest),
        cmocka_unit_test(a_mistake_names_the_line_and_the_cause),
        cmocka_unit_test(the_config_folder_adds_and_replaces_themes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
