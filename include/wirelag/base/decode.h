/* Reads text as UTF-8, whatever it was saved as: UTF-8, Windows-1252, or UTF-16 or UTF-32 with a
 * byte order mark. The mark is dropped, and bytes that are no character become U+FFFD; line ends
 * and NUL bytes come through as they are. Every failure is WL_ERR_FILE, with a message that starts
 * with the name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "wirelag/base/error.h"

struct wl_decoder;

/* Opens a file, or standard input for "-". Reads nothing yet. */
enum wl_status wl_decoder_open(const char *path, struct wl_decoder **decoder, struct wl_error *err);

/* The same over bytes in memory, which must outlive the decoder. */
enum wl_status wl_decoder_open_memory(const char *name, const void *bytes, size_t len,
                                      struct wl_decoder **decoder, struct wl_error *err);

/* Gives the next piece: whole characters with no terminator, valid until the next call. `len` is 0
 * only at the end. On a pipe it returns as soon as a character has come, and a signal does not end
 * the wait. */
enum wl_status wl_decoder_next(struct wl_decoder *decoder, const char **text, size_t *len,
                               struct wl_error *err);

/* Adds pieces to `*text`, which starts as NULL with a `*len` of 0, until there are `enough` bytes
 * or no more, and terminates them. Free it even after a failure. */
enum wl_status wl_decoder_read(struct wl_decoder *decoder, size_t enough, char **text, size_t *len,
                               struct wl_error *err);

/* For a reader that found nothing it knows in a file. A log with line noise may look binary too,
 * which is why the decoder itself refuses nothing. */
bool wl_looks_binary(const char *text, size_t len);
#define WL_NOT_TEXT "%.400s is not a text file; unpack it, or save it as CSV or plain text"

/* The path, or "standard input": for messages. */
const char *wl_decoder_name(const struct wl_decoder *decoder);

/* The input counts as ended once `stopped` is not 0, as a terminal program's pipe may never end. */
void wl_decoder_end_when(struct wl_decoder *decoder, int (*stopped)(void));

/* Progress, in the file's own bytes. The size is 0 where it is not known, as on a pipe. */
uint64_t wl_decoder_bytes_read(const struct wl_decoder *decoder);
uint64_t wl_decoder_size(const struct wl_decoder *decoder);

/* Takes NULL too. Standard input stays open. */
void wl_decoder_close(struct wl_decoder *decoder);
