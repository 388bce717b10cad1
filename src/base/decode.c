/* Streams a file, a pipe or memory through the encoding converter. */
#include "wirelag/decode.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "encoding.h"

enum { RAW_SIZE = 64 * 1024 };

struct wl_decoder {
    int fd; /* -1 for memory */
    bool owns_fd;
    const uint8_t *memory;
    uint64_t size;
    uint64_t bytes_read;
    bool ended;
    bool detected;
    struct wl_encoding encoding;
    size_t raw_start; /* raw[raw_start] up to raw[raw_end] was read but not handed out */
    size_t raw_end;
    uint8_t *raw;
    char *converted;
    char name[];
};

static enum wl_status create(const char *name, struct wl_decoder **decoder, struct wl_error *err)
{
    const size_t name_size = strlen(name) + 1;
    struct wl_decoder *made = calloc(1, sizeof *made + name_size);
    uint8_t *raw = malloc(RAW_SIZE + RAW_SIZE * WL_ENCODING_GROWTH);
    if (made == NULL || raw == NULL) {
        free(made);
        free(raw);
        return wl_fail(err, WL_ERR_FILE, "%s: out of memory", name);
    }
    made->fd = -1;
    made->raw = raw;
    made->converted = (char *)raw + RAW_SIZE;
    memcpy(made->name, name, name_size);
    *decoder = made;
    return WL_OK;
}

static enum wl_status fail_errno(const char *name, int number, struct wl_error *err)
{
    const char *cause = number == ENOENT   ? "no such file"
                        : number == EISDIR ? "is a directory, not a file"
                        : number == EACCES ? "no permission to read it"
                                           : strerror(number);
    return wl_fail(err, WL_ERR_FILE, "%.400s: %s", name, cause);
}

enum wl_status wl_decoder_open(const char *path, struct wl_decoder **decoder, struct wl_error *err)
{
    *decoder = NULL;
    if (*path == '\0')
        return wl_fail(err, WL_ERR_FILE, "the file name is empty");
    const bool is_stdin = strcmp(path, "-") == 0;
    const char *name = is_stdin ? "standard input" : path;
    const int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return fail_errno(name, errno, err);

    struct stat info;
    const enum wl_status status = fstat(fd, &info) != 0   ? fail_errno(name, errno, err)
                                  : S_ISDIR(info.st_mode) ? fail_errno(name, EISDIR, err)
                                                          : create(name, decoder, err);
    if (status != WL_OK) {
        if (!is_stdin)
            close(fd);
        return status;
    }
    (*decoder)->fd = fd;
    (*decoder)->owns_fd = !is_stdin;
    (*decoder)->size = S_ISREG(info.st_mode) ? (uint64_t)info.st_size : 0;
    return WL_OK;
}

enum wl_status wl_decoder_open_memory(const char *name, const void *bytes, size_t len,
                                      struct wl_decoder **decoder, struct wl_error *err)
{
    *decoder = NULL;
    const enum wl_status status = create(name, decoder, err);
    if (status == WL_OK) {
        (*decoder)->memory = bytes;
        (*decoder)->size = len;
    }
    return status;
}

static ssize_t read_some(const struct wl_decoder *decoder, uint8_t *out, size_t size)
{
    if (decoder->fd < 0) {
        const uint64_t left = decoder->size - decoder->bytes_read;
        const size_t count = left < size ? (size_t)left : size;
        if (count > 0)
            memcpy(out, decoder->memory + decoder->bytes_read, count);
        return (ssize_t)count;
    }
    for (;;) {
        const ssize_t count = read(decoder->fd, out, size);
        if (count >= 0 || (errno != EINTR && errno != EAGAIN))
            return count;
        /* Standard input may have been left non-blocking by another program. */
        poll(&(struct pollfd){.fd = decoder->fd, .events = POLLIN}, 1, -1);
    }
}

static enum wl_status refill(struct wl_decoder *decoder, struct wl_error *err)
{
    decoder->raw_end -= decoder->raw_start;
    memmove(decoder->raw, decoder->raw + decoder->raw_start, decoder->raw_end);
    decoder->raw_start = 0;
    const ssize_t count =
        read_some(decoder, decoder->raw + decoder->raw_end, RAW_SIZE - decoder->raw_end);
    if (count < 0)
        return fail_errno(decoder->name, errno, err);
    decoder->raw_end += (size_t)count;
    decoder->bytes_read += (uint64_t)count;
    decoder->ended = count == 0;
    if (!decoder->detected) {
        decoder->detected =
            wl_encoding_detect(decoder->raw, decoder->raw_end, decoder->ended, &decoder->encoding);
        decoder->raw_start = decoder->encoding.mark_len;
    }
    if (decoder->encoding.refusal != NULL) {
        decoder->ended = true;
        return wl_fail(err, WL_ERR_FILE, "%.400s: this is %s", decoder->name,
                       decoder->encoding.refusal);
    }
    return WL_OK;
}

enum wl_status wl_decoder_next(struct wl_decoder *decoder, const char **text, size_t *len,
                               struct wl_error *err)
{
    *text = decoder->converted;
    *len = 0;
    while (*len == 0 && !decoder->ended) {
        const enum wl_status status = refill(decoder, err);
        if (status != WL_OK)
            return status;
        if (!decoder->detected)
            continue;
        const uint8_t *bytes = decoder->raw + decoder->raw_start;
        size_t used = decoder->raw_end - decoder->raw_start;
        if (decoder->encoding.unit_len == 1 && wl_encoding_valid_utf8(bytes, used) == used) {
            *text = (const char *)bytes;
            *len = used;
        } else {
            *text = decoder->converted;
            *len = wl_encoding_convert(&decoder->encoding, bytes, used, decoder->ended, &used,
                                       decoder->converted);
        }
        decoder->raw_start += used;
    }
    return WL_OK;
}

const char *wl_decoder_name(const struct wl_decoder *decoder)
{
    return decoder->name;
}

int wl_decoder_fd(const struct wl_decoder *decoder)
{
    return decoder->fd;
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
    free(decoder->raw);
    free(decoder);
}
