/* A sink's queue and thread. The lock is never held across a call into the sink. */
#include "outbox.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "wirelag/base/worker.h"

#define KEEP_ALIVE_NS (500 * WL_MS)
#define FIRST_RETRY_NS (250 * WL_MS)
#define LAST_RETRY_NS (4 * WL_S)

struct wl_outbox {
    const struct wl_sink_ops *ops;
    pthread_t thread;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    char *queue[WL_OUTBOX_CAPACITY];
    size_t first, len;
    char *current; /* off the queue, and being sent */
    struct wl_telemetry_status status;
    enum { OPEN, CLOSING, GIVEN_UP, ORPHANED } stage;
    bool thread_ended;
    max_align_t sink[]; /* the thread's alone */
};

static void destroy(struct wl_outbox *outbox)
{
    for (size_t i = 0; i < outbox->len; i++)
        free(outbox->queue[(outbox->first + i) % WL_OUTBOX_CAPACITY]);
    free(outbox->current);
    pthread_cond_destroy(&outbox->changed);
    pthread_mutex_destroy(&outbox->lock);
    free(outbox);
}

/* The functions from here up to `run` are called with the lock held. */

static char *pop(struct wl_outbox *outbox)
{
    char *text = outbox->queue[outbox->first];
    outbox->first = (outbox->first + 1) % WL_OUTBOX_CAPACITY;
    outbox->len--;
    return text;
}

static void note_result(struct wl_outbox *outbox, bool worked, const struct wl_error *err)
{
    outbox->status.connected = worked;
    if (!worked && outbox->stage < GIVEN_UP)
        wl_text_copy(outbox->status.error, sizeof outbox->status.error, err->text);
}

/* These return whether the connection stands. `call` may be NULL. */
static bool tend(struct wl_outbox *outbox, wl_sink_call *call)
{
    struct wl_error err = {""};
    pthread_mutex_unlock(&outbox->lock);
    const bool worked = call == NULL || call(outbox->sink, &err);
    pthread_mutex_lock(&outbox->lock);
    note_result(outbox, worked, &err);
    return worked;
}

static bool idle(struct wl_outbox *outbox)
{
    return wl_condition_wait(&outbox->changed, &outbox->lock, wl_now_ns() + KEEP_ALIVE_NS) ||
           outbox->ops->keep_alive == NULL || tend(outbox, outbox->ops->keep_alive);
}

static bool send_one(struct wl_outbox *outbox)
{
    struct wl_error err = {""};
    if (outbox->current == NULL)
        outbox->current = pop(outbox);
    char *text = outbox->current;
    pthread_mutex_unlock(&outbox->lock);
    enum wl_delivery delivery = outbox->ops->send(outbox->sink, text, &err);
    pthread_mutex_lock(&outbox->lock);
    note_result(outbox, delivery == WL_DELIVERED, &err);
    if (delivery == WL_DISCONNECTED)
        return false;
    outbox->status.sent += delivery == WL_DELIVERED;
    outbox->status.dropped += delivery == WL_UNDELIVERABLE;
    outbox->current = NULL;
    free(text);
    return true;
}

static bool has_work(const struct wl_outbox *outbox)
{
    return outbox->current != NULL || outbox->len > 0;
}

static bool goes_on(const struct wl_outbox *outbox)
{
    return outbox->stage == OPEN || (outbox->stage == CLOSING && has_work(outbox));
}

static void *run(void *argument)
{
    struct wl_outbox *outbox = argument;
    pthread_mutex_lock(&outbox->lock);
    int64_t retry_ns = FIRST_RETRY_NS;
    while (goes_on(outbox)) {
        bool last_attempt = outbox->stage == CLOSING;
        uint64_t sent_before = outbox->status.sent;
        for (bool up = tend(outbox, outbox->ops->connect); up && goes_on(outbox);)
            up = has_work(outbox) ? send_one(outbox) : idle(outbox);
        if (last_attempt)
            break;
        if (outbox->status.sent > sent_before)
            retry_ns = FIRST_RETRY_NS;
        int64_t deadline_ns = wl_now_ns() + retry_ns;
        while (outbox->stage == OPEN &&
               wl_condition_wait(&outbox->changed, &outbox->lock, deadline_ns))
            continue;
        retry_ns = wl_min_ns(2 * retry_ns, LAST_RETRY_NS);
    }
    pthread_mutex_unlock(&outbox->lock);
    outbox->ops->destroy(outbox->sink);

    pthread_mutex_lock(&outbox->lock);
    outbox->thread_ended = true;
    bool orphaned = outbox->stage == ORPHANED;
    pthread_cond_broadcast(&outbox->changed);
    pthread_mutex_unlock(&outbox->lock);
    if (orphaned)
        destroy(outbox);
    return NULL;
}

enum wl_status wl_outbox_start(const struct wl_sink_ops *ops, void *sink, size_t size,
                               struct wl_outbox **outbox, struct wl_error *err)
{
    struct wl_outbox *self = calloc(1, sizeof *self + size);
    if (self == NULL) {
        ops->destroy(sink);
        return wl_fail(err, WL_ERR_FILE, "no memory for telemetry");
    }
    self->ops = ops;
    memcpy(self->sink, sink, size);
    self->status.enabled = true;
    pthread_cond_init(&self->changed, NULL);
    pthread_mutex_init(&self->lock, NULL);

    const int failure = wl_worker_start(&self->thread, run, self);
    if (failure != 0) {
        ops->destroy(sink);
        destroy(self);
        return wl_fail(err, WL_ERR_FILE, "cannot start a telemetry thread: %s", strerror(failure));
    }
    *outbox = self;
    return WL_OK;
}

void wl_outbox_post(struct wl_outbox *outbox, char *text)
{
    pthread_mutex_lock(&outbox->lock);
    if (text == NULL || outbox->len == WL_OUTBOX_CAPACITY) {
        outbox->status.dropped++;
        if (outbox->status.error[0] == '\0')
            wl_text_copy(outbox->status.error, sizeof outbox->status.error,
                         text == NULL ? "out of memory" : "too slow: the queue is full");
    }
    if (text != NULL) {
        if (outbox->len == WL_OUTBOX_CAPACITY)
            free(pop(outbox));
        outbox->queue[(outbox->first + outbox->len++) % WL_OUTBOX_CAPACITY] = text;
        pthread_cond_broadcast(&outbox->changed);
    }
    pthread_mutex_unlock(&outbox->lock);
}

struct wl_telemetry_status wl_outbox_status(struct wl_outbox *outbox)
{
    pthread_mutex_lock(&outbox->lock);
    struct wl_telemetry_status status = outbox->status;
    status.queued = outbox->len + (outbox->current != NULL);
    pthread_mutex_unlock(&outbox->lock);
    return status;
}

bool wl_outbox_wanted(void *sink)
{
    struct wl_outbox *outbox = (void *)((char *)sink - offsetof(struct wl_outbox, sink));
    pthread_mutex_lock(&outbox->lock);
    bool wanted = outbox->stage < GIVEN_UP;
    pthread_mutex_unlock(&outbox->lock);
    return wanted;
}

void wl_outbox_close(struct wl_outbox *outbox)
{
    pthread_mutex_lock(&outbox->lock);
    outbox->stage = CLOSING;
    pthread_cond_broadcast(&outbox->changed);
    pthread_mutex_unlock(&outbox->lock);
}

struct wl_telemetry_status wl_outbox_end(struct wl_outbox *outbox, int64_t deadline_ns)
{
    pthread_t thread = outbox->thread;
    pthread_mutex_lock(&outbox->lock);
    while (!outbox->thread_ended && wl_condition_wait(&outbox->changed, &outbox->lock, deadline_ns))
        continue;
    outbox->stage = GIVEN_UP;
    pthread_cond_broadcast(&outbox->changed);
    deadline_ns = wl_now_ns() + 2 * WL_OUTBOX_WAIT_NS;
    while (!outbox->thread_ended && wl_condition_wait(&outbox->changed, &outbox->lock, deadline_ns))
        continue;

    struct wl_telemetry_status status = outbox->status;
    status.dropped += outbox->len + (outbox->current != NULL);
    if (has_work(outbox) && (status.connected || status.error[0] == '\0'))
        wl_text_copy(status.error, sizeof status.error, "too slow: gave up at the end of the run");
    status.connected = status.connected && !has_work(outbox);
    bool ended = outbox->thread_ended;
    outbox->stage = ORPHANED;
    pthread_mutex_unlock(&outbox->lock);

    if (ended) {
        pthread_join(thread, NULL);
        destroy(outbox);
    } else {
        pthread_detach(thread);
    }
    return status;
}
