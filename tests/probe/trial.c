#include "trial.h"

#include "support/unit.h"

#include "wirelag/base/text.h"

#define START_NS (1000 * WL_S)

static size_t write_board(void *context, const uint8_t *bytes, size_t len, int64_t *sent_ns)
{
    struct trial *trial = context;
    *sent_ns = trial->now_ns;
    if (trial->board_blocked)
        return 0;
    if (trial->sim != NULL)
        return wl_sim_write(trial->sim, trial->now_ns, bytes, len);
    if (trial->other.context != NULL)
        trial->other.write(trial->other.context, bytes, len, trial->now_ns);
    else
        fake_board_write(&trial->board, bytes, len, trial->now_ns);
    return len;
}

static void take_event(void *context, const struct wl_event *event)
{
    struct trial *trial = context;
    if (trial->tap.emit != NULL)
        trial->tap.emit(trial->tap.context, event);
    if (event->kind < WL_EVENT_KIND_COUNT)
        trial->kinds[event->kind]++;
    if (event->kind == WL_EVENT_META && strcmp(event->name, WL_META_TEXT) == 0)
        wl_text_copy(trial->text, sizeof trial->text, event->value);
    if (event->kind == WL_EVENT_STALL)
        trial->longest_stall_ns =
            wl_max_ns(trial->longest_stall_ns, strtoll(event->value, NULL, 10) * WL_US);
    if (event->kind == WL_EVENT_LINK || event->kind == WL_EVENT_WARNING)
        wl_text_append(trial->told, sizeof trial->told, "%s: %s\n", event->name, event->value);
    if (event->kind != WL_EVENT_SAMPLE)
        return;
    assert_int_equal(event->sample.seq, trial->kinds[WL_EVENT_SAMPLE]);
    trial->outcomes[event->sample.outcome]++;
    if (event->sample.outcome == WL_OUTCOME_WARMUP)
        return;
    struct wl_keys keys;
    struct wl_error err;
    assert_int_equal(wl_keys_parse(event->value, &keys, &err), WL_OK);
    require(trial->count < TRIAL_SAMPLES);
    struct trial_sample *taken = &trial->samples[trial->count++];
    *taken = (struct trial_sample){event->sample, event->time_ns + START_NS,
                                   keys.len > 0 ? keys.bytes[keys.len - 1] : 0, ""};
    wl_text_copy(taken->reason, sizeof taken->reason, event->name);
}

static enum wl_status set_baud(void *context, uint32_t baud, struct wl_error *err)
{
    struct trial *trial = context;
    if (trial->sim == NULL)
        return wl_fail(err, WL_ERR_LINK, "this link has no baud rate");
    wl_sim_set_host_baud(trial->sim, trial->now_ns, baud);
    return WL_OK;
}

struct trial *trial_new(const char *profile, struct fake_habits habits)
{
    struct trial *trial = calloc(1, sizeof *trial);
    struct wl_error err;
    require(trial != NULL && wl_profile_load(profile, &trial->profile, &err) == WL_OK);
    trial->now_ns = START_NS;
    trial->config = (struct wl_probe_config){
        .profile = &trial->profile,
        .start_ns = START_NS,
        .gap_ns = 80 * WL_MS,
        .quiet_ns = 40 * WL_MS,
        .timeout_ns = 2 * WL_S,
        .budget_ns = 50 * WL_MS,
        .watch_ns = 1100 * WL_MS,
        .reconnect_ns = 10 * WL_S,
        .seed = 1,
        .warmup = 5,
        .columns = 80,
        .rows = 24,
        .jitter = true,
    };
    wl_keys_parse(trial->profile.screen ? "" : "x", &trial->config.stimulus, &err);
    fake_board_start(&trial->board, habits, trial->now_ns);
    return trial;
}

struct trial *trial_on_sim(const char *settings)
{
    struct trial *trial = trial_new("sim", (struct fake_habits){.byte_ns = BYTE_NS});
    struct wl_sim_config config = wl_sim_defaults();
    char words[256];
    char *rest = NULL;
    struct wl_error err;
    wl_text_copy(words, sizeof words, settings);
    for (char *word = strtok_r(words, " ", &rest); word != NULL; word = strtok_r(NULL, " ", &rest))
        assert_int_equal(wl_sim_set(&config, word, &err), WL_OK);
    trial->sim = wl_sim_new(&config, trial->now_ns);
    wl_sim_set_host_baud(trial->sim, trial->now_ns, 115200);
    return trial;
}

void trial_free(struct trial *trial)
{
    timed_probe_close(&trial->timed);
    if (trial->sim != NULL)
        wl_sim_free(trial->sim);
    free(trial);
}

void trial_command(struct trial *trial, struct wl_probe_command order)
{
    if (trial->probe == NULL) {
        trial->probe =
            timed_probe_open(&trial->timed, &trial->config,
                             (struct wl_probe_io){trial, write_board, take_event, set_baud});
        const struct wl_link_info info = {
            .line = WL_LINE_8N1(trial->board.habits.byte_ns > 0
                                    ? (uint32_t)(115200 * BYTE_NS / trial->board.habits.byte_ns)
                                    : 0),
            .latency_timer_ms = -1,
        };
        wl_probe_link_up(trial->probe, &info, trial->now_ns);
    }
    order.id = ++trial->last_id;
    assert_true(wl_probe_take(trial->probe, &order, trial->now_ns));
}

void trial_start(struct trial *trial, struct wl_block block)
{
    trial_command(trial, (struct wl_probe_command){.kind = WL_COMMAND_MEASURE, .block = block});
}

static size_t read_board(struct trial *trial, uint8_t *bytes, size_t size)
{
    if (trial->other.context != NULL)
        return trial->other.read(trial->other.context, trial->now_ns, bytes, size);
    return trial->sim != NULL ? wl_sim_read(trial->sim, trial->now_ns, bytes, size)
                              : fake_board_read(&trial->board, trial->now_ns, bytes, size);
}

static int64_t board_next_ns(struct trial *trial, int64_t until_ns)
{
    if (trial->other.context != NULL)
        return trial->other.next_ns(trial->other.context, until_ns);
    return trial->sim != NULL ? wl_sim_next_ns(trial->sim) : fake_board_next_ns(&trial->board);
}

/* Moves the clock to whatever happens next, but not past `end_ns`. */
static void step(struct trial *trial, int64_t end_ns)
{
    uint8_t bytes[4096];
    const size_t len = read_board(trial, bytes, sizeof bytes);
    if (len > 0)
        wl_probe_input(trial->probe, bytes, len, trial->now_ns);
    const uint32_t done_id = wl_probe_status(trial->probe).done_id;
    const int64_t wake_ns = wl_probe_tick(trial->probe, trial->now_ns);
    wl_probe_flush(trial->probe);
    const struct wl_probe_status gauges = wl_probe_status(trial->probe);
    if (gauges.done_id != done_id || gauges.phase == WL_PHASE_STOPPED)
        return;
    /* A probe that asks to be woken at once would spin on a real clock. */
    assert_true(wake_ns > trial->now_ns);
    const int64_t until_ns = wl_min_ns(wake_ns, end_ns);
    trial->now_ns = wl_max_ns(trial->now_ns, wl_min_ns(until_ns, board_next_ns(trial, until_ns)));
}

static bool stopped(const struct trial *trial)
{
    return wl_probe_status(trial->probe).phase == WL_PHASE_STOPPED;
}

void trial_run_for(struct trial *trial, int64_t duration_ns)
{
    for (const int64_t end_ns = trial->now_ns + duration_ns;
         trial->now_ns < end_ns && !stopped(trial);)
        step(trial, end_ns);
}

void trial_run_to_sample(struct trial *trial, size_t count)
{
    const int64_t end_ns = trial->now_ns + 3600 * WL_S;
    while (trial->count < count && !stopped(trial) &&
           wl_probe_status(trial->probe).done_id != trial->last_id) {
        step(trial, end_ns);
        require(trial->now_ns < end_ns);
    }
}

void trial_finish(struct trial *trial)
{
    trial_run_to_sample(trial, SIZE_MAX);
}

void trial_type(struct trial *trial, uint64_t samples)
{
    trial_start(trial, (struct wl_block){.samples = samples});
    trial_finish(trial);
}

int64_t trial_stop(struct trial *trial)
{
    const int64_t start_ns = trial->now_ns;
    trial_command(trial, (struct wl_probe_command){.kind = WL_COMMAND_STOP});
    trial_finish(trial);
    return trial->now_ns - start_ns;
}

static void assert_figure(const struct trial_sample *taken, const char *name, int64_t figure_ns,
                          int64_t true_ns, bool required)
{
    const int64_t origin_ns = taken->sent_ns - (taken->sample.from_due ? taken->sample.lag_ns : 0);
    if (figure_ns == WL_NO_TIME && required)
        fail_msg("key %d (%s) has no %s", (int)taken->sample.seq,
                 wl_outcome_name(taken->sample.outcome), name);
    if (figure_ns != WL_NO_TIME && figure_ns != true_ns - origin_ns)
        fail_msg("key %d (%s): %s is %.3f ms, but truly %.3f", (int)taken->sample.seq,
                 wl_outcome_name(taken->sample.outcome), name, (double)figure_ns / 1e6,
                 (double)(true_ns - origin_ns) / 1e6);
}

static const struct fake_key *true_key(const struct trial *trial, size_t index)
{
    const struct trial_sample *taken = &trial->samples[index];
    const struct fake_key *key = fake_board_key(&trial->board, taken->sent_ns, taken->byte);
    require(key != NULL);
    return key;
}

static bool is_merged(const struct trial *trial, size_t index)
{
    return index < trial->count && trial->samples[index].sample.outcome == WL_OUTCOME_MERGED;
}

/* The truth about the response that a key shares with those that are merged with it. */
static struct fake_key true_response(const struct trial *trial, size_t index)
{
    while (index > 0 && is_merged(trial, index))
        index--;
    struct fake_key response = *true_key(trial, index);
    while (is_merged(trial, ++index)) {
        const struct fake_key *key = true_key(trial, index);
        response.last_ns = wl_max_ns(response.last_ns, key->last_ns);
        response.bytes += key->bytes;
    }
    return response;
}

void trial_assert_truthful(const struct trial *trial)
{
    for (size_t i = 0; i < trial->count; i++) {
        const struct trial_sample *taken = &trial->samples[i];
        const struct wl_sample *sample = &taken->sample;
        const struct fake_key *key = true_key(trial, i);
        const struct fake_key response = true_response(trial, i);
        const bool ok = sample->outcome == WL_OUTCOME_OK;
        const bool timed = ok || is_merged(trial, i);
        if (sample->outcome == WL_OUTCOME_LOST)
            assert_true(key->dropped || key->last_ns > key->sent_ns + trial->config.timeout_ns);
        assert_figure(taken, "visible", sample->visible_ns, key->visible_ns,
                      trial->profile.screen && (timed || sample->outcome == WL_OUTCOME_UNSETTLED));
        assert_figure(taken, "rtt", sample->rtt_ns, response.first_ns,
                      timed && response.first_ns >= taken->sent_ns);
        assert_figure(taken, "settle", sample->settle_ns, response.last_ns, timed);
        const uint32_t true_bytes = ok ? response.bytes : 0;
        /* A blank that ends a drawing cannot be told from one that starts a log line behind it. */
        const bool blank_in_log = trial->kinds[WL_EVENT_LOG] > 0 &&
                                  sample->bytes + 1 == true_bytes &&
                                  trial->board.habits.style == FAKE_ADDRESSED;
        if (sample->outcome != WL_OUTCOME_UNSETTLED && sample->bytes != true_bytes && !blank_in_log)
            fail_msg("key %d (%s): %u bytes, but truly %u", (int)sample->seq,
                     wl_outcome_name(sample->outcome), sample->bytes, true_bytes);
    }
}
