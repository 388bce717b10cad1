/* Profiles: the built-in ones, `extends`, knobs, and the message for each mistake. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/process.h"
#include "support/unit.h"
#include "wirelag/base/clock.h"
#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"
#include "wirelag/profile/profile.h"

static void put(const char *path, const char *text)
{
    write_file(path, text, strlen(text));
}

static struct wl_profile load(const char *name)
{
    struct wl_profile profile;
    struct wl_error err;
    if (wl_profile_load(name, &profile, &err) != WL_OK)
        fail_msg("%s", err.text);
    return profile;
}

static void expect_refusal(const char *name, enum wl_status status, const char *message)
{
    struct wl_profile profile;
    struct wl_error err = {""};
    const enum wl_status got = wl_profile_load(name, &profile, &err);
    assert_contains(err.text, message);
    assert_int_equal(got, status);
}

static void expect_keys(const struct wl_keys *keys, const char *bytes)
{
    assert_int_equal(keys->len, strlen(bytes));
    assert_memory_equal(keys->bytes, bytes, keys->len);
}

TEST(every_built_in_profile_loads)
{
    char names[128] = "";
    for (size_t i = 0; wl_profile_builtin_name(i) != NULL; i++) {
        const struct wl_profile profile = load(wl_profile_builtin_name(i));
        assert_int_equal(profile.screen, strcmp(profile.name, "raw") != 0);
        assert_int_equal(profile.leave.len == 0, profile.resume.len == 0);
        wl_text_append(names, sizeof names, "%s ", profile.name);
    }
    assert_string_equal(names,
                        "auto emacs joe kak modal modeless nano nvi prompt raw sim vi vim vis ");
    const struct wl_profile sim = load("sim");
    assert_int_equal(sim.knob_count, 8);
    assert_true(wl_profile_knob(&sim, "baud")->baud);
    assert_null(wl_profile_knob(&sim, "colour"));
}

TEST(a_file_changes_only_what_it_names)
{
    put("plain.ini", "[profile]\nerase = <BS> ; this board wants 0x08\n");
    struct wl_profile profile = load("plain.ini");
    expect_keys(&profile.erase, "\b");
    expect_keys(&profile.enter, "\033i");

    put("own.ini", "[Knob.FPS]\nvalues = 20, 40\n"
                   "[knob.drain]\nrun = make clean ; make DRAIN=\"$WIRELAG_VALUE\"\n"
                   "[profile]\nleave =\nextends = sim\n");
    profile = load("own.ini");
    assert_int_equal(profile.leave.len, 0);
    assert_int_equal(profile.knob_count, 8);
    const struct wl_knob *fps = wl_profile_knob(&profile, "fps");
    assert_int_equal(fps->value_count, 2);
    assert_string_equal(fps->values[1], "40");
    assert_string_equal(fps->refusal, "Bad value");
    assert_contains(fps->send, ":cap {}");
    const struct wl_knob *drain = wl_profile_knob(&profile, "drain");
    assert_string_equal(drain->run, "make clean ; make DRAIN=\"$WIRELAG_VALUE\"");
    assert_string_equal(drain->send, "");
}

TEST(extends_reaches_files_beside_it_and_the_config_folder)
{
    require(mkdir("boards", 0700) == 0);
    put("boards/rev2.ini", "[profile]\nextends = common.ini\nleave = 2");
    put("boards/common.ini", "[profile]\nextends = vi\nleave = 1\nenter = common");
    put("wirelag/profiles/vi.ini", "[profile]\nextends = vi\nerase = mine");
    const struct wl_profile profile = load("boards/rev2.ini");
    expect_keys(&profile.leave, "2");
    expect_keys(&profile.enter, "common");
    expect_keys(&profile.erase, "mine");
    expect_keys(&profile.resume, "a");
    require(unlink("wirelag/profiles/vi.ini") == 0);
}

TEST(refuses_circles_and_endless_chains)
{
    put("a.ini", "[profile]\nextends = b.ini");
    put("b.ini", "[profile]\n\nextends = ./a.ini");
    expect_refusal("a.ini", WL_ERR_FILE, "b.ini:3: extends: './a.ini' leads back");

    put("0.ini", "[profile]\nextends = sim");
    char path[32];
    for (int i = 1; i <= WL_PROFILE_MAX_FILES; i++) {
        char text[64];
        snprintf(path, sizeof path, "%d.ini", i);
        snprintf(text, sizeof text, "[profile]\nextends = %d.ini", i - 1);
        put(path, text);
        if (i < WL_PROFILE_MAX_FILES)
            assert_int_equal(load(path).knob_count, 8);
    }
    expect_refusal(path, WL_ERR_FILE, "at most 8 files");
}

TEST(names_the_file_the_line_and_the_mistake)
{
    static const char *const cases[][2] = {
        {"; nothing", "bad.ini: no settings in it"},
        {"enter = i", "bad.ini:1: 'enter' needs a heading"},
        {"[knobs.fps]\nvalues = 1", "bad.ini:2: the heading [knobs.fps] on line 1 is not"},
        {"[profile]\nentr = i",
         "bad.ini:2: unknown key 'entr' in [profile]; did you mean 'enter'?"},
        {"[profile]\ncolour = red", "which takes extends, screen, enter"},
        {"[profile]\nenter = i\nenter = a", "bad.ini:3: 'enter' was already set on line 2"},
        {"[profile]\nenter = <Escape>", "bad.ini:2: enter: unknown key <Escape>"},
        {"[profile]\nscreen = maybe", "bad.ini:2: screen: 'maybe' is neither yes nor no"},
        {"[profile]\nerase =", "bad.ini:2: a profile with a screen needs 'erase'"},
        {"[profile]\nextends = nanno",
         "bad.ini:2: extends: unknown profile 'nanno'; did you mean 'nano'?"},
        {"[profile]\nextends = gone.ini", "bad.ini:2: extends: there is no file gone.ini"},
        {"[knob.a b]\nvalues = 1", "bad.ini:2: in [knob.a b]: a name is"},
        {"[knob.k]\nvalues = 1", "bad.ini:1: [knob.k] does nothing"},
        {"[knob.k]\nsend = {}", "bad.ini:1: [knob.k] needs 'values'"},
        {"[knob.k]\nvalues = 1 2 1", "bad.ini:2: values: '1' is listed twice"},
        {"[knob.k]\nsend = :cap<CR>", "bad.ini:2: send: put {} where"},
        {"[knob.k]\nvalues = 1\nsend = {}<RC>", "bad.ini:3: send: unknown key <RC>"},
        {"[knob.k]\nrun = make FPS={}", "bad.ini:2: run: a command gets the value as"},
        {"[knob.k]\nsend = {}\nrun = make", "bad.ini:3: [knob.k] has both"},
        {"[knob.k]\nbaud = yes\nvalues = fast",
         "bad.ini:3: values: 'fast' for k is not a baud rate"},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        put("bad.ini", cases[i][0]);
        expect_refusal("bad.ini", WL_ERR_FILE, cases[i][1]);
    }
    expect_refusal("bad", WL_ERR_USAGE, "did you mean 'bad.ini'?");
    expect_refusal("zile", WL_ERR_USAGE, "unknown profile 'zile'; give one of auto, emacs, joe");
    expect_refusal("gone.ini", WL_ERR_FILE, "gone.ini: no such file");
}

TEST(a_value_is_typed_as_text_and_never_as_keys)
{
    const struct wl_knob knob = {.name = "k", .send = "<Esc><Wait 5ms>:{} {}<CR>"};
    struct wl_keys keys;
    struct wl_error err;
    assert_int_equal(wl_knob_keys(&knob, "<CR>{}", &keys, &err), WL_OK);
    expect_keys(&keys, "\033:<CR>{} <CR>{}\r");
    assert_int_equal(keys.steps[0].wait_ns, 5 * WL_MS);
    static const char *const bad[] = {"", "1\r:w", "1 2", "1,2",
                                      "12345678901234567890123456789012"};
    for (size_t i = 0; i < WL_COUNT(bad); i++)
        assert_int_equal(wl_knob_keys(&knob, bad[i], &keys, &err), WL_ERR_USAGE);
}

TEST(a_damaged_file_is_refused_by_name_or_has_usable_knobs)
{
    static const char whole[] = "[profile]\nextends = sim\nenter = <Esc><Wait 9ms>i\n"
                                "[knob.k]\nvalues = 50 60\nsend = :k {}<CR>\nbaud = yes\n";
    struct wl_rng rng = {1};
    int loaded = 0;
    for (int round = 0; round < 300; round++) {
        char text[sizeof whole];
        memcpy(text, whole, sizeof whole);
        for (int i = 0; i <= round % 3; i++)
            text[wl_rng_below(&rng, sizeof whole - 1)] =
                whole[wl_rng_below(&rng, sizeof whole - 1)];
        put("damaged.ini", text);
        struct wl_profile profile;
        struct wl_error err;
        if (wl_profile_load("damaged.ini", &profile, &err) != WL_OK) {
            assert_contains(err.text, "damaged.ini:");
            continue;
        }
        loaded++;
        for (size_t i = 0; i < profile.knob_count; i++) {
            struct wl_keys keys;
            const struct wl_knob *knob = &profile.knobs[i];
            assert_int_equal(wl_knob_keys(knob, knob->values[0], &keys, &err), WL_OK);
        }
    }
    assert_in_range(loaded, 10, 290);
}

static int enter_scratch_folder(void **state)
{
    (void)state;
    return setenv("XDG_CONFIG_HOME", scratch_dir(), 1) || chdir(scratch_dir()) ||
           mkdir("wirelag", 0700) || mkdir("wirelag/profiles", 0700);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_built_in_profile_loads),
        cmocka_unit_test(a_file_changes_only_what_it_names),
        cmocka_unit_test(extends_reaches_files_beside_it_and_the_config_folder),
        cmocka_unit_test(refuses_circles_and_endless_chains),
        cmocka_unit_test(names_the_file_the_line_and_the_mistake),
        cmocka_unit_test(a_value_is_typed_as_text_and_never_as_keys),
        cmocka_unit_test(a_damaged_file_is_refused_by_name_or_has_usable_knobs),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, NULL);
}
