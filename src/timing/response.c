#include "response.h"

#include <assert.h>

/* Walks the bytes that are not unasked. */
struct walk {
    const struct wl_transcript *transcript;
    size_t piece;
    uint64_t byte;
    uint64_t to;
};

static struct walk walk_from(const struct wl_transcript *transcript, uint64_t from, uint64_t to)
{
    return (struct walk){transcript, wl_piece_of_byte(transcript, from), from, to};
}

/* Returns WL_NO_BYTE at the end. Bytes of a sequence that is still arriving count as asked for. */
static uint64_t next_byte(struct walk *walk)
{
    const struct wl_transcript *transcript = walk->transcript;
    for (; walk->piece < transcript->piece_count; walk->piece++) {
        const struct wl_piece *piece = &transcript->pieces[walk->piece];
        if (walk->byte < piece->to && !piece->unasked)
            break;
        walk->byte = walk->byte > piece->to ? walk->byte : piece->to;
    }
    return walk->byte < walk->to ? walk->byte++ : WL_NO_BYTE;
}

/* A long wait for a byte is no pause if the host was only late in reading, or if it falls within a
 * synchronized frame. The line's own pauses start a burst. */
static bool follows_pause(const struct walk *walk, uint64_t byte, uint64_t byte_before)
{
    const struct wl_transcript *transcript = walk->transcript;
    if (byte > byte_before + 1 || walk->piece == transcript->piece_count)
        return true;
    return transcript->pieces[walk->piece].starts_burst &&
           transcript->pieces[walk->piece].from == byte;
}

struct wl_response wl_response_around(const struct wl_transcript *transcript, uint64_t from,
                                      uint64_t effect, uint64_t to, int64_t quiet_ns)
{
    assert(from <= effect && effect < to);
    struct walk walk = walk_from(transcript, from, to);
    struct wl_response response = {.first = next_byte(&walk), .bytes = 1};
    assert(response.first <= effect);
    response.last = response.first;
    for (uint64_t byte; (byte = next_byte(&walk)) != WL_NO_BYTE;) {
        const int64_t wait_ns =
            wl_byte_time_ns(transcript, byte) - wl_byte_time_ns(transcript, response.last);
        const int64_t pause_ns = follows_pause(&walk, byte, response.last) ? wait_ns : 0;
        if (byte > effect && pause_ns > quiet_ns)
            break;
        response.longest_pause_ns = wl_max_ns(response.longest_pause_ns, pause_ns);
        response.has_gaps |= byte > response.last + 1;
        response.last = byte;
        response.bytes++;
    }
    return response;
}

/* Unasked output keeps the line busy, so a key that waits behind it has met no silence. */
struct wl_silence wl_longest_silence(const struct wl_transcript *transcript, int64_t since_ns,
                                     uint64_t effect)
{
    struct walk walk = walk_from(transcript, wl_byte_at_time(transcript, since_ns), effect + 1);
    struct wl_silence longest = {since_ns, since_ns};
    for (uint64_t byte; (byte = next_byte(&walk)) != WL_NO_BYTE;) {
        const int64_t time_ns = wl_byte_time_ns(transcript, byte);
        int64_t end_ns = time_ns;
        if (time_ns - since_ns > longest.to_ns - longest.from_ns) {
            const size_t start = wl_burst_start(transcript, wl_piece_of_byte(transcript, byte));
            if (start < transcript->piece_count && transcript->pieces[start].unasked)
                end_ns = wl_byte_time_ns(transcript, transcript->pieces[start].from);
        }
        if (end_ns - since_ns > longest.to_ns - longest.from_ns)
            longest = (struct wl_silence){since_ns, end_ns};
        since_ns = time_ns;
    }
    return longest;
}

void wl_frame_habit_learn(struct wl_frame_habit *habit, const struct wl_transcript *transcript,
                          const struct wl_response *response, uint64_t effect)
{
    const size_t first = wl_piece_of_byte(transcript, response->first);
    if (response->has_gaps)
        return;
    habit->known =
        wl_shape_take(transcript, first, wl_piece_of_byte(transcript, effect), &habit->lead);
    habit->has_pauses =
        wl_burst_end(transcript, first) <= wl_piece_of_byte(transcript, response->last);
}

/* The start of the usual lead, if that stands right before the piece. */
static uint64_t usual_lead_before(const struct wl_frame_habit *habit,
                                  const struct wl_transcript *transcript, size_t floor,
                                  size_t piece)
{
    const size_t len = habit->lead.len;
    if (!habit->known || len == 0 || piece <= floor + len ||
        wl_shape_match(transcript, piece - len, &habit->lead, false) == 0)
        return WL_NO_BYTE;
    return transcript->pieces[piece - len].from;
}

struct wl_boundary wl_frame_boundary(const struct wl_frame_habit *habit,
                                     const struct wl_transcript *transcript, uint64_t earlier,
                                     uint64_t later)
{
    const size_t earlier_piece = wl_piece_of_byte(transcript, earlier);
    const size_t later_piece = wl_piece_of_byte(transcript, later);
    const size_t burst = wl_burst_start(transcript, later_piece);
    const bool has_pause = burst > earlier_piece;
    if (later <= earlier)
        return (struct wl_boundary){WL_NO_BYTE, true};

    const uint64_t lead = usual_lead_before(habit, transcript, earlier_piece, later_piece);
    /* A short lead may be only the end of a longer one, which a pause shows better. */
    const bool pause_tells = has_pause && !habit->has_pauses;
    if (lead != WL_NO_BYTE && !pause_tells)
        return (struct wl_boundary){lead, true};
    if (has_pause)
        return (struct wl_boundary){transcript->pieces[burst].from, pause_tells};
    /* Where the answer is the letter alone, each read is a frame. */
    const bool is_bare_echo = habit->known && habit->lead.len == 0 && later_piece == earlier_piece;
    if (is_bare_echo && wl_byte_time_ns(transcript, later) > wl_byte_time_ns(transcript, earlier))
        return (struct wl_boundary){later, true};
    return (struct wl_boundary){WL_NO_BYTE, true};
}
