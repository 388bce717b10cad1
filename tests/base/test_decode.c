/* The text decoder: every encoding gives the same UTF-8, however the bytes arrive. */
#include <iconv.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/process.h"
#include "support/unit.h"
#include "wirelag/base/decode.h"
#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"

#define MARK "\xef\xbb\xbf"
#define SAMPLE "kind,rtt_µs\r\nsample,12 € 日本 \xf0\x9f\x93\xa1\n"

struct bytes {
    char *data;
    size_t len;
};

/* The C library is the independent encoder. */
static struct bytes encode(const char *text, const char *encoding)
{
    char *copy = strdup(text);
    size_t in_left = strlen(text);
    size_t out_left = in_left * 4;
    struct bytes bytes = {malloc(out_left), out_left};
    char *in = copy;
    char *out = bytes.data;
    iconv_t converter = iconv_open(encoding, "UTF-8");
    assert_int_equal(iconv(converter, &in, &in_left, &out, &out_left), 0);
    iconv_close(converter);
    free(copy);
    bytes.len -= out_left;
    return bytes;
}

/* Reads to the end, checking that each piece is whole characters, and closes. */
static struct bytes drain(struct wl_decoder *decoder)
{
    struct bytes all = {0};
    FILE *stream = open_memstream(&all.data, &all.len);
    struct wl_error err;
    const char *text = NULL;
    size_t len = 0;
    do {
        assert_int_equal(wl_decoder_next(decoder, &text, &len, &err), WL_OK);
        uint32_t code = 0;
        for (size_t at = 0, count = 0; at < len; at += count) {
            count = wl_utf8_decode(text + at, len - at, &code);
            require(count > 0);
        }
        fwrite(text, 1, len, stream);
    } while (len > 0);
    fclose(stream);
    wl_decoder_close(decoder);
    return all;
}

static struct bytes decode(const char *data, size_t len)
{
    struct wl_decoder *decoder = NULL;
    struct wl_error err;
    require(wl_decoder_open_memory("test", data, len, &decoder, &err) == WL_OK);
    return drain(decoder);
}

/* A packet socket keeps each write apart, as a slow pipe would. Returns the end to write to. */
static int open_slow_input(struct wl_decoder **decoder)
{
    int ends[2];
    struct wl_error err;
    require(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
    require(dup2(ends[0], STDIN_FILENO) == STDIN_FILENO);
    close(ends[0]);
    require(wl_decoder_open("-", decoder, &err) == WL_OK);
    return ends[1];
}

static struct bytes decode_in_steps(struct bytes input, size_t step)
{
    struct wl_decoder *decoder = NULL;
    const int fd = open_slow_input(&decoder);
    for (size_t at = 0; at < input.len; at += step)
        require(write(fd, input.data + at, input.len - at < step ? input.len - at : step) > 0);
    close(fd);
    return drain(decoder);
}

static void expect_text(struct bytes decoded, const char *text)
{
    assert_string_equal(decoded.data, text);
    assert_int_equal(decoded.len, strlen(text));
    free(decoded.data);
}

static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"};

TEST(reads_each_encoding_in_any_steps)
{
    for (size_t i = 0; i < WL_COUNT(encodings) + 1; i++) {
        struct bytes input =
            i < WL_COUNT(encodings) ? encode(MARK SAMPLE, encodings[i]) : encode(SAMPLE, "UTF-8");
        expect_text(decode(input.data, input.len), SAMPLE);
        for (size_t step = 1; step <= 7; step++)
            expect_text(decode_in_steps(input, step), SAMPLE);
        free(input.data);
    }
}

TEST(reads_characters_that_straddle_its_buffer)
{
    enum { COPIES = 9000, LEN = sizeof SAMPLE - 1 };
    char *marked = calloc(sizeof MARK + COPIES * LEN, 1);
    require(marked != NULL);
    char *text = stpcpy(marked, MARK);
    for (size_t i = 0; i < COPIES; i++)
        memcpy(text + i * LEN, SAMPLE, LEN + 1);
    for (size_t i = 0; i < WL_COUNT(encodings); i++) {
        struct bytes input = encode(marked, encodings[i]);
        expect_text(decode(input.data, input.len), text);
        free(input.data);
    }
    free(marked);
}

TEST(takes_what_is_not_utf8_for_windows_1252)
{
    static const char text[] = "41.9 µs, “café” – €‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’•—˜™š›œžŸ é";
    struct bytes input = encode(text, "WINDOWS-1252");
    expect_text(decode(input.data, input.len), text);
    expect_text(decode_in_steps(input, 1), text);
    free(input.data);
}

TEST(finds_a_first_accent_late_in_a_file_or_across_two_reads)
{
    enum { READ_LEN = 64 * 1024 };
    static const char *const endings[] = {"café\n", "so…\n", "25 °C"};
    static char text[READ_LEN + 32];
    for (size_t start = READ_LEN - 8; start < READ_LEN + 2; start++) {
        for (size_t i = 0; i < 2 * WL_COUNT(endings); i++) {
            memset(text, 'a', start);
            memcpy(text + start, endings[i / 2], strlen(endings[i / 2]) + 1);
            struct bytes input = encode(text, i % 2 ? "WINDOWS-1252" : "UTF-8");
            expect_text(decode(input.data, input.len), text);
            free(input.data);
        }
    }
}

TEST(reads_a_wide_log_that_has_line_noise)
{
    struct bytes input = encode(MARK "boot\x01\x02 41 µs\r\n", "UTF-16LE");
    expect_text(decode(input.data, input.len), "boot\x01\x02 41 µs\r\n");
    free(input.data);
}

TEST(marks_broken_wide_characters_and_keeps_a_logs_stray_nuls)
{
    expect_text(decode("\xff\xfe\x00\xd8x\0y", 7), "\xef\xbf\xbdx\xef\xbf\xbd");
    expect_text(decode("", 0), "");
    static const char log[] = "\0\0\0\0\0\0\0SPARK\0 profiler, scenario 1\r\n";
    struct bytes decoded = decode(log, sizeof log - 1);
    assert_int_equal(decoded.len, sizeof log - 1);
    assert_memory_equal(decoded.data, log, sizeof log);
    free(decoded.data);
}

TEST(hands_over_a_short_line_while_the_pipe_stays_open)
{
    struct wl_decoder *decoder = NULL;
    struct wl_error err;
    const int fd = open_slow_input(&decoder);
    require(write(fd, "ok\n\xc2", 4) == 4);
    const char *text = NULL;
    size_t len = 0;
    assert_int_equal(wl_decoder_next(decoder, &text, &len, &err), WL_OK);
    assert_int_equal(len, 3);
    assert_int_equal(wl_decoder_size(decoder), 0);
    assert_int_equal(wl_decoder_bytes_read(decoder), 4);
    require(write(fd, "\xb5", 1) == 1);
    close(fd);
    expect_text(drain(decoder), "µ");
}

TEST(names_what_it_cannot_read)
{
    struct wl_decoder *decoder = NULL;
    struct wl_error err;
    assert_int_equal(wl_decoder_open(scratch_path("absent"), &decoder, &err), WL_ERR_FILE);
    assert_contains(err.text, "absent: no such file");
    assert_int_equal(wl_decoder_open(scratch_dir(), &decoder, &err), WL_ERR_FILE);
    assert_contains(err.text, "is a directory");
}

TEST(random_bytes_give_valid_text_in_any_steps)
{
    static const char *const starts[] = {MARK, "\xff\xfe", "\xfe\xff"};
    static const uint8_t likely[] = {0, 'a', 0x80, 0xbf, 0xc2, 0xd8, 0xdc, 0xe0, 0xed, 0xf0, 0xf4};
    struct wl_rng rng = {1};
    for (size_t round = 0; round < 600; round++) {
        char data[48];
        for (size_t i = 0; i < sizeof data; i++)
            data[i] = (char)likely[wl_rng_below(&rng, sizeof likely)];
        memcpy(data, starts[round % 3], round % 3 == 0 ? 3 : 2);
        const struct bytes input = {data, 4 + wl_rng_below(&rng, sizeof data - 4)};
        struct bytes whole = decode(input.data, input.len);
        struct bytes split = decode_in_steps(input, 1 + wl_rng_below(&rng, 5));
        const bool wide = round % 3 != 0; /* other text is named piece by piece */
        if (wide) {
            assert_int_equal(whole.len, split.len);
            assert_memory_equal(whole.data, split.data, whole.len);
        }
        free(whole.data);
        free(split.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_encoding_in_any_steps),
        cmocka_unit_test(reads_characters_that_straddle_its_buffer),
        cmocka_unit_test(takes_what_is_not_utf8_for_windows_1252),
        cmocka_unit_test(finds_a_first_accent_late_in_a_file_or_across_two_reads),
        cmocka_unit_test(reads_a_wide_log_that_has_line_noise),
        cmocka_unit_test(marks_broken_wide_characters_and_keeps_a_logs_stray_nuls),
        cmocka_unit_test(hands_over_a_short_line_while_the_pipe_stays_open),
        cmocka_unit_test(names_what_it_cannot_read),
        cmocka_unit_test(random_bytes_give_valid_text_in_any_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
