#include "steps/typing.h"

enum { SILENCES_MAX = 3 };

static struct wl_step recover(struct wl_typing *typing, const struct wl_context *cx)
{
    if (!typing->is_recovering)
        typing->recovery = (struct wl_recovery){0};
    typing->is_recovering = true;
    WL_AWAIT(wl_recover(&typing->recovery, cx));
    *typing = (struct wl_typing){0};
    return WL_DONE;
}

static struct wl_step time_out(struct wl_typing *typing, const struct wl_context *cx)
{
    struct wl_flight *flight = cx->flight;
    wl_receive(cx->receiver);
    wl_flight_look(flight);
    if (flight->count == 0)
        return WL_AGAIN;
    const bool is_expected = wl_flight_read(flight, false).is_expected;
    if (is_expected)
        wl_flight_settle(flight, false, WL_ERASE_IN_DOUBT);
    if (!is_expected || wl_board_has_spoken(cx) || ++typing->silences >= SILENCES_MAX)
        return recover(typing, cx);
    wl_flight_mark_overdue(flight);
    typing->went_well = false;
    return WL_DONE;
}

struct wl_step wl_await_letters(struct wl_typing *typing, const struct wl_context *cx)
{
    struct wl_flight *flight = cx->flight;
    if (typing->is_recovering)
        return recover(typing, cx);
    const bool has_looked = wl_intake_due_ns(&cx->receiver->intake) == WL_NEVER ||
                            wl_receiver_just_looked(cx->receiver);
    if (has_looked)
        wl_flight_look(flight);
    const enum wl_key_role role =
        flight->count > 0 ? flight->letters[flight->count - 1].key->role : WL_KEY_SAMPLE;
    /* Past the edge a letter can be read only between frames, and a backlog leaves no such moment.
     */
    const bool is_out_of_sight = cx->scratch->sprawls && flight->count > 1 && role != WL_KEY_SETUP;
    const int64_t overdue_ns =
        is_out_of_sight
            ? wl_keys_overdue_ns(cx, wl_started_ns(cx->channel, flight->progress), flight->count)
            : wl_overdue_ns(cx, flight->progress, role);
    if (flight->count > 0 && !(has_looked && wl_flight_read(flight, false).has_last_letter)) {
        WL_AWAIT(wl_until(cx, overdue_ns));
        return time_out(typing, cx);
    }
    WL_AWAIT(wl_wait_over(cx, flight->shown_ns, overdue_ns));
    if (!wl_flight_read(flight, false).is_expected)
        return recover(typing, cx);
    typing->went_well = flight->count == 0 && typing->silences == 0;
    typing->silences = 0;
    if (flight->count > 0)
        wl_flight_settle(flight, false, WL_ERASE_IN_DOUBT);
    wl_key_log_listen(cx->log);
    return WL_DONE;
}

struct wl_step wl_clear_up(struct wl_typing *typing, const struct wl_context *cx)
{
    const bool is_clear = !typing->is_recovering && cx->flight->count == 0 &&
                          wl_flight_read(cx->flight, false).is_expected;
    return is_clear ? WL_DONE : recover(typing, cx);
}

bool wl_typing_went_wrong(const struct wl_context *cx)
{
    if (cx->flight->count == 0)
        return false;
    const struct wl_reading reading = wl_flight_read(cx->flight, false);
    /* A screen that cannot be read may only be half drawn. */
    return wl_board_has_spoken(cx) || (reading.is_legible && !reading.is_expected);
}
