/* Classifying a response of 2,000 bytes, and what a sample with classes and stages costs to keep.
 */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "timings.h"
#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"
#include "wirelag/explain/explain.h"
#include "wirelag/screen/screen.h"

enum { ROUNDS = 300, RESPONSE_BYTES = 2000, SOAK_SAMPLES = 200000 };
enum shape { SCROLLED, PAGED, SLID, UNCHANGED, COLOURED, PRINTED, SHAPE_COUNT };

struct chain {
    struct wl_model *model;
    struct wl_explainer *explainer;
    uint64_t drawn;
    uint64_t seq;
};

static void keep(void *model, const struct wl_event *event)
{
    wl_model_add(model, event);
}

static struct chain chain_new(void)
{
    struct wl_model *model = wl_model_new();
    return (struct chain){model, wl_explainer_new(80, 24, model, (struct wl_sink){keep, model}), 0,
                          0};
}

static void chain_free(struct chain chain)
{
    wl_explainer_free(chain.explainer);
    wl_model_free(chain.model);
}

static void tell(struct chain *chain, struct wl_drawn drawn, const char *text)
{
    struct wl_event event = wl_event_text(WL_EVENT_DRAWN, 0, "", text);
    event.drawn = drawn;
    wl_explainer_add(chain->explainer, &event);
}

static void add_key(struct chain *chain, const char *response, int64_t settle_ns)
{
    const uint64_t from = chain->drawn;
    chain->drawn += strlen(response);
    tell(chain, (struct wl_drawn){WL_DRAWN_BYTES, from, 0, false}, response);
    tell(chain, (struct wl_drawn){WL_DRAWN_STAGES, chain->drawn, 0, false},
         "decode=120;edit=340;layout=1200;paint=800");
    tell(chain, (struct wl_drawn){WL_DRAWN_PART, from, chain->drawn, false}, "");
    struct wl_event key = wl_event_text(WL_EVENT_SAMPLE, 0, "", "x");
    key.sample = (struct wl_sample){.seq = ++chain->seq,
                                    .settle_ns = settle_ns,
                                    .bytes = (uint32_t)strlen(response),
                                    .cursor_row = 1};
    wl_explainer_add(chain->explainer, &key);
}

static void write_page(char text[RESPONSE_BYTES + 1], enum shape shape, int round)
{
    const int first = shape == SCROLLED                     ? round
                      : shape == SLID || shape == UNCHANGED ? 0
                                                            : 24 * round;
    text[0] = '\0';
    for (int row = 0; row < 24; row++) {
        struct wl_rng rng = {(uint64_t)(first + row)};
        wl_text_append(text, RESPONSE_BYTES + 1, shape == PRINTED ? "\r\n     " : "\033[%02d;1H",
                       row + 1);
        for (int skipped = 0; shape == SLID && skipped < round; skipped++)
            wl_rng_next(&rng);
        for (int column = 0; column < 77; column++) {
            if (shape == COLOURED && column % 6 == 0)
                wl_text_append(text, RESPONSE_BYTES + 1, "\033[3%dm", column % 8);
            if (shape != PRINTED || column < 75)
                wl_text_append(text, RESPONSE_BYTES + 1, "%c",
                               " etaoinshr"[wl_rng_below(&rng, 10)]);
        }
    }
}

static double cpu_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void classify(enum shape shape)
{
    static const char *const names[SHAPE_COUNT] = {"a scroll by redrawing", "another page",
                                                   "every row slid",        "nothing changed",
                                                   "many colours",          "lines that scroll"};
    static struct timings explained;
    static struct timings played;
    explained.count = played.count = 0;
    struct chain chain = chain_new();
    struct wl_screen *screen = wl_screen_new(80, 24);
    char text[RESPONSE_BYTES + 1];
    for (int round = 0; round < ROUNDS; round++) {
        write_page(text, shape, round);
        const double start_us = cpu_us();
        wl_screen_feed(screen, (const uint8_t *)text, strlen(text));
        const double middle_us = cpu_us();
        add_key(&chain, text, WL_MS);
        timings_add(&explained, cpu_us() - middle_us);
        timings_add(&played, middle_us - start_us);
    }
    const double median_us = timings_percentile(&explained, 50);
    printf("%-24s %6zu %10.0f %9.0f %6.1f  %s\n", names[shape], strlen(text), median_us,
           timings_percentile(&played, 50), median_us / timings_percentile(&played, 50),
           verdict(median_us < 1000));
    wl_screen_free(screen);
    chain_free(chain);
}

static double heap_bytes(void)
{
    const struct mallinfo2 info = mallinfo2();
    return (double)(info.uordblks + info.hblkhd);
}

static void soak(void)
{
    struct chain chain = chain_new();
    struct wl_rng rng = {1};
    double start_bytes = 0;
    for (int i = 0; i < SOAK_SAMPLES; i++) {
        start_bytes = i == SOAK_SAMPLES / 10 ? heap_bytes() : start_bytes;
        add_key(&chain, i % 2 == 0 ? "\033[?25l\rx\033[?25h" : "\033[?25l\ry\033[?25h",
                (int64_t)wl_rng_below(&rng, 33 * WL_MS));
    }
    const double bytes = (heap_bytes() - start_bytes) / (0.9 * (double)SOAK_SAMPLES);
    printf("\nA sample with four stages takes %.0f bytes (target: under 150): %s\n", bytes,
           verdict(bytes < 150));
    chain_free(chain);
}

int main(void)
{
    printf("Classifying and describing a response: processor time, medians of %d (target: 1 ms)\n",
           ROUNDS);
    printf("%-24s %6s %10s %9s %6s\n", "response", "bytes", "explain us", "screen us", "ratio");
    for (enum shape shape = 0; shape < SHAPE_COUNT; shape++)
        classify(shape);
    soak();
    return 0;
}
