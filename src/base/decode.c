/* Reads a file, a pipe or memory, has libmagic name its encoding, and has iconv convert it. */
#include "wirelag/base/decode.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wirelag/base/clock.h"
#include "wirelag/base/text.h"

enum { RAW_SIZE = 64 * 1024, GROWTH = 3 /* bytes of UTF-8 for one of input, at most */ };

enum { MARK_LEN = 4 }; /* of the longest byte order mark */

/* libmagic takes Windows-1252 for Latin-1, or for ASCII, unless it meets the characters that tell
 * them apart. The first entry also serves what it cannot name, such as a log with line noise. */
static const struct encoding {
    const char *magic_name;
    const char *iconv_name;
    size_t unit_len;
} encodings[] = {
    {"utf-8", "UTF-8", 1},
    {"us-ascii", "WINDOWS-1252", 1},
    {"iso-8859-1", "WINDOWS-1252", 1},
    {"unknown-8bit", "WINDOWS-1252", 1},
    {"utf-16le", "UTF-16LE", 2},
    {"utf-16be", "UTF-16BE", 2},
    {"utf-32le", "UTF-32LE", 4},
    {"utf-32be", "UTF-32BE", 4},
};

struct wl_decoder {
    int fd; /* -1 for memory */
    bool owns_fd;
    int (*stopped)(void);
    const uint8_t *memory;
    uint64_t size;
    uint64_t bytes_read;
    bool ended;
    magic_t magic;
    const struct encoding *wide; /* NULL unless the text starts with such a byte order mark */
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
    /* Encodings are built into libmagic, so it is given no database of file types. */
    (*decoder)->magic =
        magic_open(MAGIC_MIME_ENCODING | (MAGIC_NO_CHECK_BUILTIN & ~MAGIC_NO_CHECK_ENCODING) |
                   MAGIC_NO_CHECK_SOFT);
    if ((*decoder)->magic == NULL || magic_load((*decoder)->magic, "/dev/null") != 0) {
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

static const struct encoding *name_encoding(magic_t magic, const char *bytes, size_t len)
{
    const char *name = magic_buffer(magic, bytes, len);
    for (size_t i = 0; name != NULL && i < WL_COUNT(encodings); i++)
        if (strcmp(name, encodings[i].magic_name) == 0)
            return &encodings[i];
    return &encodings[0];
}

/* NULL unless there is the byte order mark of UTF-32 or UTF-16. libmagic is shown only the mark,
 * since it gives no name to text with control characters. */
static const struct encoding *name_wide_encoding(const struct wl_decoder *decoder)
{
    for (size_t len = MARK_LEN; len >= 2; len /= 2) {
        const struct encoding *encoding =
            len <= decoder->raw_len ? name_encoding(decoder->magic, decoder->raw, len) : NULL;
        if (encoding != NULL && encoding->unit_len == len)
            return encoding;
    }
    return NULL;
}

/* The piece is shown as a whole line, since libmagic gives no name to a single byte. */
static const struct encoding *name_piece(struct wl_decoder *decoder, size_t len)
{
    memcpy(decoder->text, decoder->raw, len);
    decoder->text[len] = '\n';
    return name_encoding(decoder->magic, decoder->text, len + 1);
}

/* A UTF-8 character that a read cut in two would pass for Latin-1, so it waits for the rest. */
static size_t len_before_cut_character(const struct wl_decoder *decoder)
{
    size_t len = decoder->raw_len;
    while (!decoder->ended && len > 0 && (uint8_t)decoder->raw[len - 1] >= 0x80)
        len--;
    return len == 0 && decoder->raw_len == RAW_SIZE ? RAW_SIZE : len;
}

/* glibc's iconv lets codes above U+10FFFF through, which no JSON or XML writer takes. */
static void blank_out_non_unicode(char *text, size_t len)
{
    bool too_high = false;
    for (size_t at = 0; at < len; at++) {
        const uint8_t byte = (uint8_t)text[at];
        const bool continues = (byte & 0xc0) == 0x80;
        uint32_t code = 0;
        if (!continues)
            too_high = byte >= 0xf4 && wl_utf8_decode(text + at, len - at, &code) == 0;
        if (too_high)
            text[at] = '?';
    }
}

/* Converts the raw bytes, but for a last character that may not be whole yet. Text that is not wide
 * is named piece by piece, since a long file may have its first accent anywhere. */
static enum wl_status convert(struct wl_decoder *decoder, size_t *len, struct wl_error *err)
{
    const bool wide = decoder->wide != NULL;
    size_t left = wide ? decoder->raw_len : len_before_cut_character(decoder);
    const struct encoding *encoding = wide ? decoder->wide : name_piece(decoder, left);
    iconv_t converter = iconv_open("UTF-8", encoding->iconv_name);
    if ((intptr_t)converter == -1)
        return wl_fail(err, WL_ERR_FILE, "%.400s: this system cannot read %s", decoder->name,
                       encoding->iconv_name);
    char *in = decoder->raw;
    char *out = decoder->text;
    for (size_t room = GROWTH * left; iconv(converter, &in, &left, &out, &room) == (size_t)-1;
         room = GROWTH * left) {
        if (errno == EINVAL && !decoder->ended)
            break;
        const size_t skipped = left < encoding->unit_len ? left : encoding->unit_len;
        out = stpcpy(out, "\ufffd");
        in += skipped;
        left -= skipped;
    }
    iconv_close(converter);
    *len = (size_t)(out - decoder->text);
    if (encoding == &encodings[0])
        blank_out_non_unicode(decoder->text, *len);
    decoder->raw_len -= (size_t)(in - decoder->raw);
    memmove(decoder->raw, in, decoder->raw_len);
    return WL_OK;
}

static void drop_mark(struct wl_decoder *decoder, size_t *len)
{
    static const char mark[] = "\ufeff";
    if (*len >= strlen(mark) && memcmp(decoder->text, mark, strlen(mark)) == 0) {
        *len -= strlen(mark);
        memmove(decoder->text, decoder->text + strlen(mark), *len);
    }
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
        const bool at_start = decoder->raw_len == decoder->bytes_read;
        if (at_start && !decoder->ended && decoder->raw_len < MARK_LEN)
            continue;
        if (at_start)
            decoder->wide = name_wide_encoding(decoder);
        if (convert(decoder, len, err) != WL_OK)
            return WL_ERR_FILE;
        if (at_start)
            drop_mark(decoder, len);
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
    if (decoder->magic != NULL)
        magic_close(decoder->magic);
    free(decoder);
}
