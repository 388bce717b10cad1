/* A real editor's side of a conversation with the probe, played at 115200 baud on a made-up clock.
 * The file has one entry a line, with bytes in key notation:
 *
 *     > KEYS       a write to the editor
 *     < MS BYTES   output that was ready this long after the last write, or after the start
 *     = TEXT       a sample, as the probe gave it when the file was recorded
 */
#pragma once

#include "trial.h"
#include "wirelag/link/link.h"

enum { RECORDING_WRITES = 512, RECORDING_BYTES = 65536, RECORDING_PROMPT_MS = 1 };

/* A write, and the output from then until the next one. */
struct exchange {
    char keys[512];
    int64_t sent_ns;
    size_t start; /* in `output` */
    size_t end;
};

struct output_byte {
    uint8_t value;
    int delay_ms;
    int64_t arrived_ns; /* once it has been played */
};

struct recording {
    char path[512];
    struct exchange exchanges[RECORDING_WRITES]; /* the first is the start, and has no keys */
    size_t count;
    struct output_byte output[RECORDING_BYTES];
    char samples[8192];

    size_t written; /* the latest exchange to have begun */
    size_t playing; /* the one whose output is on the wire */
    size_t played;  /* bytes */

    struct wl_link *editor; /* only while recording */
    int64_t real_sent_ns;
};

/* Both make the recording the trial's board; free it after the trial's last step. A write that is
 * not the next one in the file fails the test. */
struct recording *recording_play(struct trial *trial, const char *path);
struct recording *recording_start(struct trial *trial, const char *path, const char *command);

/* Ends the command and writes the file, with `samples`. */
void recording_save(struct recording *recording);
