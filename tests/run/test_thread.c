/* The real measuring thread: it neither allocates nor locks, and waits for no one. */
#include "support/unit.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "run/sim_link.h"
#include "wirelag/measure/measure.h"

static _Thread_local bool watched;
static atomic_int allocations;
static atomic_int locks;

/* Both sanitizers have this; it sees allocations inside libraries too. */
int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                              void (*on_free)(const volatile void *))
    __attribute__((weak));

static void count_malloc(const volatile void *block, size_t size)
{
    (void)block, (void)size;
    allocations += watched ? 1 : 0;
}

static void count_free(const volatile void *block)
{
    count_malloc(block, 0);
}

static int count_lock(const char *name, void *lock)
{
    int (*real)(void *) = NULL;
    locks += watched ? 1 : 0;
    *(void **)&real = dlsym(RTLD_NEXT, name);
    return real(lock);
}

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    return count_lock("pthread_mutex_lock", mutex);
}

int pthread_rwlock_rdlock(pthread_rwlock_t *rwlock)
{
    return count_lock("pthread_rwlock_rdlock", rwlock);
}

int pthread_rwlock_wrlock(pthread_rwlock_t *rwlock)
{
    return count_lock("pthread_rwlock_wrlock", rwlock);
}

int sem_wait(sem_t *sem)
{
    return count_lock("sem_wait", sem);
}

/* A link whose first wait marks the calling thread as the one to watch. */
static struct {
    struct wl_link_ops ops;
    const struct wl_link_ops *real;
    bool misbehaves;
} spy;

static void spying_wait(struct wl_link *link, int wake_fd, int64_t deadline_ns)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static void *volatile block;
    watched = true;
    if (spy.misbehaves) {
        pthread_mutex_lock(&mutex);
        block = malloc(1);
        free(block);
        pthread_mutex_unlock(&mutex);
    }
    spy.real->wait(link, wake_fd, deadline_ns);
}

struct job {
    struct wl_profile profile;
    struct wl_link *link;
    struct wl_measure *measure;
    uint32_t last_id;
    size_t kinds[WL_EVENT_KIND_COUNT];
};

static void count_event(void *context, const struct wl_event *event)
{
    /* The kinds past the count are for the explainer. */
    if (event->kind < WL_EVENT_KIND_COUNT)
        ((struct job *)context)->kinds[event->kind]++;
}

static struct job *start(const char *profile, struct wl_link *link)
{
    if (__sanitizer_install_malloc_and_free_hooks == NULL)
        skip();
    struct job *job = calloc(1, sizeof *job);
    struct wl_error err;
    require(job != NULL && wl_profile_load(profile, &job->profile, &err) == WL_OK);
    job->link = link;
    spy.real = link->ops;
    spy.ops = *link->ops;
    spy.ops.wait = spying_wait;
    link->ops = &spy.ops;
    allocations = 0;
    locks = 0;
    const struct wl_probe_config config = {
        .profile = &job->profile,
        .stimulus = {.bytes = "x",
                     .len = job->profile.screen ? 0 : 1,
                     .steps = {{1, 0}},
                     .step_count = job->profile.screen ? 0 : 1},
        .start_ns = wl_now_ns(),
        .gap_ns = 5 * WL_MS,
        .quiet_ns = 20 * WL_MS,
        .timeout_ns = 20 * WL_S,
        .reconnect_ns = WL_NEVER,
        .warmup = 1,
        .columns = 80,
        .rows = 24,
        .jitter = true,
        .report_bytes = true,
        .cpu = -1,
    };
    require(wl_measure_start(&config, link, &job->measure, &err) == WL_OK);
    return job;
}

static struct wl_probe_status drain(struct job *job)
{
    wl_poll_until(NULL, 0, wl_now_ns() + 5 * WL_MS);
    return wl_measure_drain(job->measure, (struct wl_sink){count_event, job});
}

static void measure(struct job *job, enum wl_workload workload, uint64_t samples)
{
    const struct wl_probe_command order = {WL_COMMAND_MEASURE, ++job->last_id,
                                           .block = {.workload = workload, .samples = samples}};
    assert_true(wl_measure_command(job->measure, &order));
    for (struct wl_probe_status gauges = {0}; gauges.done_id != job->last_id; gauges = drain(job))
        assert_false(gauges.gave_up);
}

static void finish(struct job *job)
{
    wl_measure_stop(job->measure, false);
    while (drain(job).phase != WL_PHASE_STOPPED)
        continue;

    wl_measure_free(job->measure);
    wl_link_close(job->link);
    free(job);
    assert_int_equal(locks > 0, spy.misbehaves);
}

static struct wl_link *open_command(const char *command, uint32_t baud)
{
    const struct wl_link_config config = {WL_LINK_EXEC, command, WL_LINE_8N1(baud), .columns = 80,
                                          .rows = 24};
    struct wl_link *link = NULL;
    struct wl_error err;
    require(wl_link_open(&config, &link, &err) == WL_OK);
    return link;
}

TEST(no_workload_allocates_or_locks)
{
    static const char *const settings[] = {"clock=250ms", "fps=120"};
    struct wl_link *link = NULL;
    struct wl_error err;
    require(wl_sim_link_open(&WL_LINE_8N1(115200), settings, 2, &link, &err) == WL_OK);
    struct job *job = start("sim", link);
    for (int workload = 0; workload < WL_WORKLOAD_EDIT; workload++)
        measure(job, (enum wl_workload)workload, 12);
    assert_int_equal(job->kinds[WL_EVENT_SAMPLE], 8 * 12 + 7);
    assert_true(job->kinds[WL_EVENT_PROFILER] > 0 && job->kinds[WL_EVENT_RX] > 0);
    assert_int_equal(allocations, 0);
    finish(job);
}

TEST(nor_does_a_screen_that_scrolls)
{
    struct job *job = start("raw", open_command("seq 300; exec cat", 921600));
    measure(job, WL_WORKLOAD_TYPING, 10);
    assert_int_equal(allocations, 0);
    finish(job);
}

TEST(the_watch_would_notice)
{
    spy.misbehaves = true;
    struct job *job = start("raw", open_command("exec cat", 0));
    measure(job, WL_WORKLOAD_TYPING, 1);
    assert_true(allocations > 0);
    finish(job);
    spy.misbehaves = false;
}

TEST(a_flood_that_nobody_drains_costs_bytes_and_no_sample)
{
    struct job *job = start("raw", open_command("exec yes", 0));
    const struct wl_probe_command order = {WL_COMMAND_MEASURE, 1,
                                           .block = {.workload = WL_WORKLOAD_IDLE, .samples = 30}};
    assert_true(wl_measure_command(job->measure, &order));
    while (wl_measure_dropped(job->measure) == 0)
        wl_poll_until(NULL, 0, wl_now_ns() + 5 * WL_MS);
    while (drain(job).done_id != 1)
        continue;
    assert_int_equal(job->kinds[WL_EVENT_SAMPLE], 30);
    assert_int_equal(allocations, 0);
    finish(job);
}

int main(void)
{
    if (__sanitizer_install_malloc_and_free_hooks != NULL)
        __sanitizer_install_malloc_and_free_hooks(count_malloc, count_free);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_workload_allocates_or_locks),
        cmocka_unit_test(nor_does_a_screen_that_scrolls),
        cmocka_unit_test(the_watch_would_notice),
        cmocka_unit_test(a_flood_that_nobody_drains_costs_bytes_and_no_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
