/* Reads a file, a pipe or memory, and has iconv convert whatever is not UTF-8 already. */
#include "wirelag/base/decode.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wirelag/base/clock.h"
#include "wirelag/base/text.h"

enum { RAW_SIZE = 64 * 1024, GROWTH = 3 /* bytes of UTF-8 for one of input, at most */ };

/* Without a byte order mark, wide text is known by the zeros that pad its ASCII characters. */
static const struct encoding {
    const char *name;
    size_t unit_len;
    const char *mark;
    unsigned zeros; /* bit n is set if byte n of every four is mostly 0 */
} encodings[] = {
    {"UTF-32LE", 4, "\xff\xfe\0\0", 0xe},   {"UTF-32BE", 4, "\0\0\xfe\xff", 0x7},
    {"UTF-16LE", 2, "\xff\xfe", 0xa},       {"UTF-16BE", 2, "\xfe\xff", 0x5},
    {"WINDOWS-1252", 1, "\xef\xbb\xbf", 0}, /* for the bytes of a UTF-8 file that are not valid */
};

struct wl_decoder {
    int fd; /* -1 for memory */
    bool owns_fd;
    int (*stopped)(void);
    const uint8_t *memory;
    uint64_t size;
    uint64_t bytes_read;
    bool ended;
    const struct encoding *encoding; /* NULL until enough has been read to tell */
    iconv_t converter;               /* NULL until it is needed */
    size_t raw_len;
    char raw[RAW_SIZE];
    char text[RAW_SIZE * GROWTH + 1];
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

/* Sets the encoding, and returns the length of its mark. */
static size_t find_encoding(struct wl_decoder *decoder)
{
    size_t counts[4] = {0};
    unsigned zeros = 0;
    for (size_t at = 0; at < decoder->raw_len; at++)
        if (decoder->raw[at] == '\0' && ++counts[at % 4] > decoder->raw_len / 8)
            zeros |= 1U << at % 4;
    decoder->encoding = &encodings[WL_COUNT(encodings) - 1];
    for (const struct encoding *each = encodings; each < encodings + WL_COUNT(encodings); each++) {
        const size_t mark_len = each->unit_len == 1 ? 3 : each->unit_len;
        const bool marked =
            decoder->raw_len >= mark_len && memcmp(decoder->raw, each->mark, mark_len) == 0;
        if (marked || zeros == each->zeros)
            decoder->encoding = each;
        if (marked)
            return mark_len;
    }
    return 0;
}

static size_t valid_utf8_len(const char *bytes, size_t len)
{
    size_t at = 0;
    for (size_t count = 1; count > 0; at += count) {
        uint64_t word = 0;
        uint32_t code = 0;
        while (len - at >= sizeof word &&
               (memcpy(&word, bytes + at, sizeof word), (word & UINT64_C(0x8080808080808080)) == 0))
            at += sizeof word;
        count = wl_utf8_decode(bytes + at, len - at, &code);
    }
    return at;
}

/* Converts the raw bytes from `in` on, but for a last character that may not be whole yet. */
static enum wl_status convert(struct wl_decoder *decoder, char *in, size_t *len,
                              struct wl_error *err)
{
    const size_t unit_len = decoder->encoding->unit_len;
    const char *end = decoder->raw + decoder->raw_len;
    char *out = decoder->text;
    while (in < end) {
        size_t left = (size_t)(end - in);
        if (unit_len == 1) {
            const size_t valid = valid_utf8_len(in, left);
            out = (char *)memcpy(out, in, valid) + valid;
            in += valid;
            if (in == end || (!decoder->ended && end - in < 4 && (end[-1] & 0x80) != 0))
                break;
            left = 1;
        }
        if (decoder->converter == NULL) {
            iconv_t opened = iconv_open("UTF-8", decoder->encoding->name);
            if ((intptr_t)opened == -1)
                return wl_fail(err, WL_ERR_FILE, "%.400s: this system cannot read %s; use UTF-8",
                               decoder->name, decoder->encoding->name);
            decoder->converter = opened;
        }
        size_t room = GROWTH * left;
        if (iconv(decoder->converter, &in, &left, &out, &room) != (size_t)-1)
            continue;
        if (errno == EINVAL && !decoder->ended)
            break;
        out = stpcpy(out, "\ufffd");
        in += left < unit_len ? left : unit_len;
    }
    *len = (size_t)(out - decoder->text);
    decoder->raw_len = (size_t)(end - in);
    memmove(decoder->raw, in, decoder->raw_len);
    return WL_OK;
}

enum wl_status wl_decoder_next(struct wl_decoder *decoder, const char **text, size_t *len,
                               struct wl_error *err)
{
    char *raw = decoder->raw;
    *text = decoder->text;
    for (*len = 0; *len == 0 && !decoder->ended;) {
        const ssize_t count =
            read_some(decoder, raw + decoder->raw_len, RAW_SIZE - decoder->raw_len);
        if (count < 0)
            return fail_errno(decoder->name, errno, err);
        decoder->raw_len += (size_t)count;
        decoder->bytes_read += (uint64_t)count;
        decoder->ended = count == 0;
        /* One NUL is no evidence of wide text: a serial log may well start with one. */
        const size_t enough = memchr(raw, 0, decoder->raw_len) != NULL ? 16 : 4;
        if (decoder->encoding == NULL && !decoder->ended && decoder->raw_len < enough)
            continue;
        const size_t mark_len = decoder->encoding == NULL ? find_encoding(decoder) : 0;
        if (convert(decoder, raw + mark_len, len, err) != WL_OK)
            return WL_ERR_FILE;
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
    if (decoder->converter != NULL)
        iconv_close(decoder->converter);
    free(decoder);
}
