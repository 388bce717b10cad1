/* Reads a file, a pipe or memory, and passes it through a converter. */
#include "wirelag/base/decode.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "encoding.h"
#include "wirelag/base/clock.h"

struct wl_decoder {
    int fd; /* -1 for memory */
    bool owns_fd;
    int (*stopped)(void);
    const uint8_t *memory;
    uint64_t size;
    uint64_t bytes_read;
    bool ended;
    bool gave_text;
    struct wl_converter converter;
    char name[];
};

static enum wl_status fail_errno(const char *name, int number, struct wl_error *err)
{
    const char *cause = number == ENOENT   ? "no such file"
                        : number == EISDIR ? "is a directory, not a file"
                        : number == EACCES ? "no permission to read it"
                                           : strerror(number);
    return wl_fail(err, WL_ERR_FILE, "%.400s: %s", name, cause);
}

enum wl_status wl_decoder_open_memory(const char *name, const void *bytes, size_t len,
                                      struct wl_decoder **decoder, struct wl_error *err)
{
    *decoder = calloc(1, sizeof **decoder + strlen(name) + 1);
    if (*decoder == NULL)
        return wl_fail(err, WL_ERR_FILE, "%s: out of memory", name);
    if (!wl_converter_open(&(*decoder)->converter)) {
        wl_decoder_close(*decoder);
        *decoder = NULL;
        return wl_fail(err, WL_ERR_FILE, "%s: libmagic could not be started", name);
    }
    (*decoder)->fd = -1;
    (*decoder)->memory = bytes;
    (*decoder)->size = len;
    memcpy((*decoder)->name, name, strlen(name) + 1);
    return WL_OK;
}

enum wl_status wl_decoder_open(const char *path, struct wl_decoder **decoder, struct wl_error *err)
{
    *decoder = NULL;
    if (*path == '\0')
        return wl_fail(err, WL_ERR_FILE, "the file name is empty");
    const bool is_stdin = strcmp(path, "-") == 0;
    const char *name = is_stdin ? "standard input" : path;
    const int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    struct stat info = {0};
    const int error = fd < 0 || fstat(fd, &info) != 0 ? errno : S_ISDIR(info.st_mode) ? EISDIR : 0;
    if (error != 0 || wl_decoder_open_memory(name, NULL, 0, decoder, err) != WL_OK) {
        if (!is_stdin && fd >= 0)
            close(fd);
        return error != 0 ? fail_errno(name, error, err) : WL_ERR_FILE;
    }
    (*decoder)->fd = fd;
    (*decoder)->owns_fd = !is_stdin;
    (*decoder)->size = S_ISREG(info.st_mode) ? (uint64_t)info.st_size : 0;
    return WL_OK;
}

void wl_decoder_end_when(struct wl_decoder *decoder, int (*stopped)(void))
{
    decoder->stopped = stopped;
}

static ssize_t read_some(const struct wl_decoder *decoder, char *out, size_t size)
{
    if (decoder->fd < 0) {
        const uint64_t left = decoder->size - decoder->bytes_read;
        const size_t count = left < size ? (size_t)left : size;
        if (count > 0)
            memcpy(out, decoder->memory + decoder->bytes_read, count);
        return (ssize_t)count;
    }
    /* Polling also serves a standard input that another program has left non-blocking. */
    while (decoder->stopped == NULL || !decoder->stopped()) {
        if (wl_poll_until(&(struct pollfd){decoder->fd, POLLIN, 0}, 1, wl_now_ns() + 200 * WL_MS) ==
            0)
            continue;
        const ssize_t count = read(decoder->fd, out, size);
        if (count >= 0 || (errno != EINTR && errno != EAGAIN))
            return count;
    }
    return 0;
}

enum wl_status wl_decoder_next(struct wl_decoder *decoder, const char **text, size_t *len,
                               struct wl_error *err)
{
    static const char mark[] = "\ufeff";
    struct wl_converter *converter = &decoder->converter;
    *text = converter->text;
    for (*len = 0; *len == 0 && !decoder->ended;) {
        const ssize_t count = read_some(decoder, converter->raw + converter->raw_len,
                                        WL_PIECE_SIZE - converter->raw_len);
        if (count < 0)
            return fail_errno(decoder->name, errno, err);
        converter->raw_len += (size_t)count;
        decoder->bytes_read += (uint64_t)count;
        decoder->ended = count == 0;
        if (!wl_convert(converter, decoder->ended, len))
            return wl_fail(err, WL_ERR_FILE, "%.400s: this system cannot read its encoding",
                           decoder->name);
        const bool has_mark = !decoder->gave_text && *len >= strlen(mark) &&
                              memcmp(converter->text, mark, strlen(mark)) == 0;
        const size_t mark_len = has_mark ? strlen(mark) : 0;
        decoder->gave_text |= *len > 0;
        *text = converter->text + mark_len;
        *len -= mark_len;
    }
    return WL_OK;
}

enum wl_status wl_decoder_read(struct wl_decoder *decoder, size_t enough, char **text, size_t *len,
                               struct wl_error *err)
{
    char *const start = *text;
    size_t count = *len;
    FILE *all = open_memstream(text, len);
    bool kept = all != NULL && (count == 0 || fwrite(start, 1, count, all) == count);
    enum wl_status status = WL_OK;
    for (size_t total = count; kept && status == WL_OK && !decoder->ended && total < enough;
         total += count) {
        const char *piece = NULL;
        status = wl_decoder_next(decoder, &piece, &count, err);
        kept = fwrite(piece, 1, count, all) == count;
    }
    if (all != NULL)
        free(start);
    if (all == NULL || fclose(all) != 0 || !kept)
        return wl_fail(err, WL_ERR_FILE, "%s: out of memory", decoder->name);
    return status;
}

bool wl_looks_binary(const char *text, size_t len)
{
    size_t controls = 0;
    for (size_t i = 0; i < len; i++)
        controls += (uint8_t)text[i] < '\a' || (text[i] > '\r' && text[i] < '\x1a');
    return controls > len / 64;
}

const char *wl_decoder_name(const struct wl_decoder *decoder)
{
    return decoder->name;
}

uint64_t wl_decoder_bytes_read(const struct wl_decoder *decoder)
{
    return decoder->bytes_read;
}

uint64_t wl_decoder_size(const struct wl_decoder *decoder)
{
    return decoder->size;
}

void wl_decoder_close(struct wl_decoder *decoder)
{
    if (decoder == NULL)
        return;
    if (decoder->owns_fd)
        close(decoder->fd);
    wl_converter_close(&decoder->converter);
    free(decoder);
}
