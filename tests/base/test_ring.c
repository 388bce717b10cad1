#include "support/unit.h"

#include <pthread.h>
#include <sched.h>

#include "wirelag/base/ring.h"

enum { RECORDS = 20000 };

static size_t record_len(size_t index)
{
    return 1 + index * 7 % 200;
}

static void *produce(void *ring)
{
    for (size_t i = 0; i < RECORDS; i++) {
        void *record;
        while ((record = wl_ring_reserve(ring, record_len(i))) == NULL)
            sched_yield();
        memset(record, (int)(i % 251), record_len(i));
        wl_ring_publish(ring);
    }
    return NULL;
}

TEST(records_cross_threads_whole_and_in_order)
{
    struct wl_ring *ring = wl_ring_new(16000);
    pthread_t producer;
    require(pthread_create(&producer, NULL, produce, ring) == 0);
    for (size_t i = 0; i < RECORDS; i++) {
        const uint8_t *record;
        while ((record = wl_ring_peek(ring)) == NULL)
            sched_yield();
        assert_int_equal(record[0], i % 251);
        assert_int_equal(record[record_len(i) - 1], i % 251);
        wl_ring_release(ring);
    }
    pthread_join(producer, NULL);
    assert_null(wl_ring_peek(ring));
    assert_null(wl_ring_reserve(ring, 16000));
    wl_ring_free(ring);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(records_cross_threads_whole_and_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
