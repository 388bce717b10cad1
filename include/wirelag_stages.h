/* Lets a firmware tell wirelag where a key's time went. It is freestanding C99, and it is gone from
 * a build with -DWIRELAG_STAGES=0. None of it may be called from an interrupt.
 *
 *     WIRELAG_DEFINE(now_us, put_byte);   once in the firmware, outside any function
 *     WIRELAG_KEY(arrived_us);            a key came at that time; ignored until the next send
 *     WIRELAG_STAGE("edit");              a stage has ended; it began where the last one ended
 *     WIRELAG_SEND();                     after the response's last byte
 *     WIRELAG_CANCEL();                   in its place, if the key drew nothing
 *
 * uint32_t now_us(void) may wrap around. void put_byte(uint8_t) writes where the response went.
 * A name is a literal of up to 31 bytes with no ; or =. Names past the tenth are left out. */
#ifndef WIRELAG_STAGES_H
#define WIRELAG_STAGES_H

#include <stdint.h>

#if defined WIRELAG_STAGES && !WIRELAG_STAGES

#define WIRELAG_DEFINE(now_us, put_byte) \
    extern char wirelag_off[sizeof &(now_us) + sizeof &(put_byte)]
#define WIRELAG_KEY(arrived_us) ((void)sizeof(arrived_us))
#define WIRELAG_STAGE(name) ((void)0)
#define WIRELAG_SEND() ((void)0)
#define WIRELAG_CANCEL() ((void)0)

#else

#define WIRELAG_DEFINE(now_us, put_byte) \
    struct wirelag_stages wirelag_stages = {now_us, put_byte, 0, 0, 0, {0}, {0}}
#define WIRELAG_KEY(arrived_us) wirelag_key(&wirelag_stages, arrived_us)
#define WIRELAG_STAGE(name) wirelag_stage(&wirelag_stages, name)
#define WIRELAG_SEND() wirelag_send(&wirelag_stages)
#define WIRELAG_CANCEL() ((void)(wirelag_stages.open = wirelag_stages.count = 0))

enum { WIRELAG_STAGES_MAX = 10 };

extern struct wirelag_stages {
    uint32_t (*now_us)(void);
    void (*put_byte)(uint8_t byte);
    uint8_t open;
    uint8_t count;
    uint32_t last_us;
    const char *names[WIRELAG_STAGES_MAX];
    uint32_t us[WIRELAG_STAGES_MAX];
} wirelag_stages;

/* Keys that one response draws together have the stages of the first. */
static inline void wirelag_key(struct wirelag_stages *stages, uint32_t arrived_us)
{
    if (!stages->open)
        stages->last_us = arrived_us;
    stages->open = 1;
}

/* A stage that is marked again, as in a loop, adds to its time. */
static inline void wirelag_stage(struct wirelag_stages *stages, const char *name)
{
    const uint32_t now_us = stages->now_us();
    uint8_t i = 0;
    while (i < stages->count && stages->names[i] != name)
        i++;
    if (stages->open && i < WIRELAG_STAGES_MAX) {
        stages->us[i] = (i < stages->count ? stages->us[i] : 0) + (now_us - stages->last_us);
        stages->names[i] = name;
        if (i == stages->count)
            stages->count++;
    }
    stages->last_us = now_us;
}

static inline void wirelag_put(const struct wirelag_stages *stages, const char *text)
{
    while (*text != '\0')
        stages->put_byte((uint8_t)*text++);
}

static inline void wirelag_send(struct wirelag_stages *stages)
{
    for (uint8_t i = 0; i < stages->count; i++) {
        char text[sizeof "=4294967295"];
        char *at = text + sizeof text - 1;
        *at = '\0';
        for (uint32_t us = stages->us[i]; us > 0 || *at == '\0'; us /= 10)
            *--at = (char)('0' + us % 10);
        *--at = '=';
        wirelag_put(stages, i == 0 ? "\033_wirelag;" : ";");
        wirelag_put(stages, stages->names[i]);
        wirelag_put(stages, at);
    }
    wirelag_put(stages, stages->count > 0 ? "\033\\" : "");
    stages->open = stages->count = 0;
}

#endif
#endif
