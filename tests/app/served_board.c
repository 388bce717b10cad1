/* `wirelag run` against `wirelag board`. */
#include "served_board.h"

#include <signal.h>
#include <stdio.h>

#include "support/unit.h"
#include "wirelag/base/clock.h"

struct served_board board_serve(const char *options)
{
    struct served_board board = {
        .process = process_start("exec wirelag board --set profiler=off --set fps=off %s", options),
    };
    require(wait_for_text(board.process.out_path, "\n"));
    char *path = read_file(board.process.out_path, NULL);
    snprintf(board.pty, sizeof board.pty, "%.*s", (int)strcspn(path, "\n"), path);
    free(path);
    return board;
}

void board_stop(const struct served_board *board)
{
    struct result result = process_finish(&board->process, SIGTERM);
    assert_int_equal(result.status, 0);
    result_free(&result);
}

size_t count_rows(const char *name, const char *part)
{
    char *text = read_file(scratch_path(name), NULL);
    size_t count = 0;
    for (const char *at = text; at != NULL && (at = strstr(at, part)) != NULL;) {
        count++;
        at = strchr(at, '\n');
    }
    free(text);
    return count;
}

void wait_for_rows(const char *name, const char *part, size_t count)
{
    const int64_t deadline_ns = wl_now_ns() + 60 * WL_S;
    while (count_rows(name, part) < count) {
        if (wl_now_ns() > deadline_ns)
            fail_msg("no %zu rows with \"%s\" in:\n%s", count, part,
                     read_file(scratch_path(name), NULL));
        wl_poll_until(NULL, 0, wl_now_ns() + 20 * WL_MS);
    }
}

json_t *take_summary(struct result result, int status)
{
    json_t *summary = json_loads(result.out, 0, NULL);
    if (result.status != status || summary == NULL)
        fail_msg("status %d, after:\n%s%s", result.status, result.out, result.err);
    result_free(&result);
    return summary;
}

size_t count_ok_keys(const json_t *summary)
{
    const json_t *segments = json_object_get(summary, "segments");
    const json_t *status = json_object_get(json_array_get(segments, 0), "status");
    assert_int_equal(json_array_size(segments), 1);
    assert_int_equal(json_integer_value(json_object_get(status, "lost")), 0);
    assert_int_equal(json_integer_value(json_object_get(status, "wrong")), 0);
    return (size_t)json_integer_value(json_object_get(status, "ok"));
}

void assert_every_key_ok(const char *name, size_t keys)
{
    const size_t ok = count_rows(name, ",ok,");
    const size_t excused = count_rows(name, HOST_DELAYED_ROW);
    assert_true(ok > 0);
    assert_int_equal(ok + excused, keys);
}

void assert_refusal(struct result result, int status, const char *part)
{
    assert_contains(result.err, part);
    assert_int_equal(result.status, status);
    assert_string_equal(result.out, "");
    const char *cause = result.err;
    static const char busy[] = "wirelag: warning: this machine was busy";
    while (strncmp(cause, "wirelag: last ", 14) == 0 || strncmp(cause, busy, strlen(busy)) == 0)
        cause = strchr(cause, '\n') + 1;
    assert_ptr_equal(strchr(cause, '\n'), cause + strlen(cause) - 1);
    result_free(&result);
}
