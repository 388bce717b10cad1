/* Keys in, actions out, and the dialogs in between. */
#include "stage.h"
#include "ui/view.h"

STAGED(a_knob_steps_through_its_values_and_stops_at_the_ends)
{
    struct wl_ui_action action = stage_type(stage, "+");
    assert_int_equal(action.verb, WL_DO_TURN);
    assert_int_equal(action.index, 0);
    assert_string_equal(stage->knobs[0].values[action.amount], "120");
    assert_string_equal(stage->knobs[0].values[stage_type(stage, "-").amount], "30");
    stage->knobs[0].value = "120";
    assert_int_equal(stage_type(stage, "+").verb, WL_DO_NOTHING);
    assert_contains(stage_draw(stage, 80, 24), "fps=120 is the knob's last value");
}

STAGED(a_knob_of_unknown_value_asks_instead_of_guessing)
{
    stage_type(stage, "k");
    assert_contains(stage_draw(stage, 80, 24), "fps        15 30 [60] 120");
    assert_int_equal(stage_type(stage, "2+").verb, WL_DO_NOTHING);
    assert_contains(stage_draw(stage, 80, 24), "drain=off");
    stage_key(stage, WL_KEY_DOWN);
    const struct wl_ui_action action = stage_key(stage, WL_KEY_ENTER);
    assert_int_equal(action.verb, WL_DO_TURN);
    assert_int_equal(action.index, 1);
    assert_string_equal(stage->knobs[1].values[action.amount], "on");
    assert_contains(stage_draw(stage, 80, 24), "+/- drain");
}

STAGED(without_knobs_it_asks_for_one_and_offers_to_save_it)
{
    stage->state.knob_count = 0;
    assert_contains(stage_draw(stage, 80, 24), "+/- add a knob");
    struct wl_ui_action action = stage_type(stage, "+\r");
    assert_int_equal(action.verb, WL_DO_NAME_KNOB);
    assert_string_equal(action.text, "fps=15,30,60");
    assert_contains(stage_draw(stage, 80, 24), "$WIRELAG_VALUE");
    assert_int_equal(stage_type(stage, ":cap\r").verb, WL_DO_ADD_KNOB);
    wl_ui_refuse(stage->ui, "put {} where the value goes");
    assert_contains(stage_draw(stage, 80, 24), "Set it by: :cap_");
    assert_int_equal(stage_type(stage, ":cap {}<CR>\r").verb, WL_DO_ADD_KNOB);
    stage->state.knob_count = 1;
    assert_contains(stage_draw(stage, 80, 24), "Save as: board.ini");
    action = stage_type(stage, "\x1b"
                               "2");
    assert_true(action.verb == WL_DO_TURN && action.amount == 1);
}

STAGED(flashing_asks_for_a_command_only_if_there_is_none)
{
    assert_string_equal(stage_type(stage, "fmake flash\r").text, "make flash");
    stage->state.can_flash = true;
    assert_contains(stage_draw(stage, 80, 24), "f flash");
    const struct wl_ui_action action = stage_type(stage, "f");
    assert_true(action.verb == WL_DO_FLASH && action.text == NULL);
}

STAGED(a_segment_is_renamed_or_after_a_yes_dropped)
{
    stage_session(stage);
    struct wl_ui_action action = stage_type(stage, "2nquick\r");
    assert_int_equal(action.verb, WL_DO_RENAME);
    assert_string_equal(action.label, "fps=60");
    assert_string_equal(action.text, "quick");
    stage_key(stage, WL_KEY_UP);
    assert_int_equal(stage_type(stage, "d\rn").verb, WL_DO_NOTHING);
    action = stage_type(stage, "dy");
    assert_int_equal(action.verb, WL_DO_DROP);
    assert_string_equal(action.label, "fps=30");
}

STAGED(real_use_is_one_key_away_in_every_view)
{
    stage_session(stage);
    for (const char *view = "12345678"; *view != '\0'; view++) {
        stage_key(stage, *view);
        assert_contains(stage_draw(stage, 80, 24), "u real use");
        assert_contains(stage->text, " 1 overview  2 segments ");
    }
    struct wl_ui_action action = stage_type(stage, "u");
    assert_true(action.verb == WL_DO_WORKLOAD && action.index == WL_WORKLOAD_MIXED);
    stage->state.workload = WL_WORKLOAD_MIXED;
    assert_contains(stage_draw(stage, 80, 24), "will press Enter and scroll in this text");
    stage_type(stage, "1");
    assert_contains(stage_draw(stage, 80, 24), "Real use starts with a walk through the text");
    assert_contains(stage->text, "u letters");
    action = stage_type(stage, "u");
    assert_true(action.verb == WL_DO_WORKLOAD && action.index == WL_WORKLOAD_TYPING);
}

STAGED(a_label_is_typed_and_corrected_by_character)
{
    const struct wl_ui_action action = stage_type(stage, "m q DMA é\x7f\x7f on \r");
    assert_int_equal(action.verb, WL_DO_MARK);
    assert_string_equal(action.text, "q DMA on");
    assert_int_equal(stage_type(stage, "mnever\x1b").verb, WL_DO_NOTHING);
    assert_int_equal(stage_type(stage, "m\r").verb, WL_DO_NOTHING);
    stage_type(stage, "m");
    for (int i = 0; i < 100; i++)
        stage_type(stage, "é");
    assert_contains(stage_draw(stage, 80, 24), "The limit is 127 bytes");
    assert_true(strlen(stage_type(stage, "\r").text) < WL_LABEL_SIZE);
}

STAGED(saving_offers_a_name_and_asks_before_overwriting)
{
    assert_string_equal(stage_type(stage, "s\r").text, "offered.csv");
    struct wl_ui_action action = stage_type(stage, "smine.csv\r");
    assert_int_equal(action.verb, WL_DO_SAVE);
    assert_string_equal(action.text, "mine.csv");
    assert_false(action.overwrite);

    wl_ui_ask_to_overwrite(stage->ui);
    assert_int_equal(stage_type(stage, "\r x").verb, WL_DO_NOTHING);
    assert_contains(stage_draw(stage, 80, 24), "Overwrite it?");
    action = stage_type(stage, "y");
    assert_true(action.verb == WL_DO_SAVE && action.overwrite);
    assert_string_equal(action.text, "mine.csv");

    wl_ui_refuse(stage->ui, "cannot write mine.csv: No space left on device");
    assert_contains(stage_draw(stage, 80, 24), "No space left");
    assert_false(stage_type(stage, "other.csv\r").overwrite);
}

STAGED(saving_offers_the_typed_keys_only_where_some_are_withheld)
{
    assert_int_equal(stage_type(stage, "s\t").verb, WL_DO_NOTHING);
    stage->state.can_save_keys = true;
    assert_contains(stage_draw(stage, 80, 24), "is left out. Tab puts it in.");
    assert_int_equal(stage_type(stage, "\t").verb, WL_DO_SAVE_KEYS);
    stage->state.keeps_keys = true;
    assert_contains(stage_draw(stage, 80, 24), "passwords too. Tab leaves it out.");
}

STAGED(quitting_warns_only_of_a_failing_file_or_a_moving_knob)
{
    stage->state.unsaved_samples = 12;
    assert_int_equal(stage_type(stage, "q").verb, WL_DO_QUIT);
    assert_false(wl_ui_warn_of_quitting(stage->ui, &stage->state));
    stage->state.file_problem = "No space left on device";
    assert_true(wl_ui_warn_of_quitting(stage->ui, &stage->state));
    assert_contains(stage_draw(stage, 80, 24), "No file has the last 12 samples.");
    stage->state.phase = WL_UI_TURNING;
    assert_true(wl_ui_warn_of_quitting(stage->ui, &stage->state));
    assert_contains(stage_draw(stage, 80, 24), "A knob is being set.");
}

STAGED(passing_through_takes_every_key_but_one)
{
    assert_int_equal(stage_type(stage, "i").verb, WL_DO_PASS_THROUGH);
    for (int key = 0; key <= UINT8_MAX; key++) {
        if (key == WL_KEY_LEAVE_BOARD)
            continue;
        const struct wl_ui_action action = stage_key(stage, key);
        assert_true(action.verb == WL_DO_TYPE && action.amount == key);
    }
    assert_contains(stage_draw(stage, 80, 24), "Ctrl-] back to the console");
    const struct wl_ui_action action = stage_key(stage, WL_KEY_LEAVE_BOARD);
    assert_true(action.verb == WL_DO_PASS_THROUGH && action.amount == 0);
}

STAGED(the_workload_is_chosen_from_a_menu)
{
    assert_int_equal(stage_type(stage, "w1").index, WL_WORKLOAD_TYPING);
    assert_int_equal(stage_type(stage, "w2").index, WL_WORKLOAD_MIXED);
    const struct wl_ui_action action = stage_type(stage, "w3");
    assert_true(action.verb == WL_DO_WORKLOAD && action.index == WL_WORKLOAD_EDIT);

    /* The profile's actions come next, and the menu scrolls to the rest. */
    for (char name[] = "own-a"; name[4] <= 'h'; name[4]++)
        require(wl_workload_add(name, &stage->state.actions[stage->state.action_count++]));
    assert_int_equal(stage_type(stage, "w4").index, stage->state.actions[0]);
    stage_type(stage, "w");
    assert_contains(stage_draw(stage, 80, 24), "own-h          an action of the profile");
    assert_lacks(stage->text, "repeat-scroll");
    stage_key(stage, WL_KEY_UP);
    assert_contains(stage_draw(stage, 80, 24), "repeat-scroll");
    assert_int_equal(stage_key(stage, WL_KEY_ENTER).index, WL_WORKLOAD_REPEAT_SCROLL);
}

STAGED(a_replay_has_its_own_keys_and_none_that_touch_a_board)
{
    const struct wl_ui_replay replay = {.speed = 1};
    stage->state.replay = &replay;
    for (const char *key = "kvmwicrRufo"; *key != '\0'; key++)
        assert_int_equal(stage_key(stage, *key).verb, WL_DO_NOTHING);
    const struct wl_ui_action action = stage_key(stage, WL_KEY_LEFT);
    assert_true(action.verb == WL_DO_SEEK && action.amount == -1);
    assert_int_equal(stage_type(stage, "+").verb, WL_DO_SPEED);
    assert_int_equal(stage_type(stage, "s").verb, WL_DO_SLOW);
}

static bool shares_key(const struct wl_binding *a, const struct wl_binding *b)
{
    const int *const lists[] = {a->keys, a->back, b->keys, b->back};
    for (size_t pair = 0; pair < 4; pair++) {
        for (const int *one = lists[pair / 2]; *one != 0; one++) {
            for (const int *other = lists[2 + pair % 2]; *other != 0; other++) {
                if (*one == *other)
                    return true;
            }
        }
    }
    return false;
}

TEST(no_key_means_two_things_at_once)
{
    for (const struct wl_binding *a = wl_bindings; a->name != NULL; a++) {
        for (const struct wl_binding *b = a + 1; b->name != NULL; b++) {
            const bool same_view = a->views == 0 || b->views == 0 || (a->views & b->views) != 0;
            if (same_view && (a->modes & b->modes) != 0 && shares_key(a, b))
                fail_msg("'%s' and '%s' share a key", a->help, b->help);
        }
    }
}

STAGED(the_help_lists_every_key_in_full_at_80_columns)
{
    const struct wl_ui_replay replay = {.speed = 1};
    stage_type(stage, "?");
    for (const struct wl_binding *binding = wl_bindings; binding->name != NULL; binding++) {
        stage->state.replay = binding->modes == WL_REPLAY ? &replay : NULL;
        assert_contains(stage_draw(stage, 80, 30),
                        binding->help != NULL ? binding->help : binding->name);
    }
    assert_int_equal(stage_type(stage, "q").verb, WL_DO_NOTHING);
    assert_contains(stage_draw(stage, 80, 24), "latest keys");
}

STAGED(the_bottom_line_follows_the_phase_and_keeps_help_and_quit)
{
    stage->state.phase = WL_UI_RELEASED;
    assert_contains(stage_draw(stage, 80, 24), "r take the port back");
    stage->state.phase = WL_UI_NO_EDITOR;
    assert_contains(stage_draw(stage, 80, 24), "Space try again");
    assert_contains(stage->text, "i type on the board");
    assert_contains(stage_draw(stage, 16, 24), " ? help  q quit\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        staged_test(a_knob_steps_through_its_values_and_stops_at_the_ends),
        staged_test(a_knob_of_unknown_value_asks_instead_of_guessing),
        staged_test(without_knobs_it_asks_for_one_and_offers_to_save_it),
        staged_test(flashing_asks_for_a_command_only_if_there_is_none),
        staged_test(a_segment_is_renamed_or_after_a_yes_dropped),
        staged_test(real_use_is_one_key_away_in_every_view),
        staged_test(a_label_is_typed_and_corrected_by_character),
        staged_test(saving_offers_a_name_and_asks_before_overwriting),
        staged_test(saving_offers_the_typed_keys_only_where_some_are_withheld),
        staged_test(quitting_warns_only_of_a_failing_file_or_a_moving_knob),
        staged_test(passing_through_takes_every_key_but_one),
        staged_test(the_workload_is_chosen_from_a_menu),
        staged_test(a_replay_has_its_own_keys_and_none_that_touch_a_board),
        cmocka_unit_test(no_key_means_two_things_at_once),
        staged_test(the_help_lists_every_key_in_full_at_80_columns),
        staged_test(the_bottom_line_follows_the_phase_and_keeps_help_and_quit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
