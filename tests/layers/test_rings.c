/* Fails where more than three source files call each other in a ring. Such files can only be
 * understood together, whatever folders they are in. */
#include <ctype.h>
#include <glob.h>
#include <unistd.h>

#include "support/process.h"
#include "support/unit.h"

enum { RING_MAX = 3, FILES_MAX = 512, FUNCTIONS_MAX = 4096 };

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

struct graph {
    size_t function_count;
    struct {
        const char *name; /* not terminated */
        size_t len;
        size_t file;
    } functions[FUNCTIONS_MAX];
    bool reaches[FILES_MAX][FILES_MAX];
};

/* A definition starts at the left margin, and its body comes before any semicolon. */
static void find_definitions(struct graph *graph, const char *text, size_t file)
{
    for (const char *at = text; (at = strstr(at, "wl_")) != NULL; at++) {
        const size_t len = strspn(at, NAME_CHARACTERS);
        const char *line = at;
        while (line > text && line[-1] != '\n')
            line--;
        if (!islower((unsigned char)*line) || at[len] != '(' || at[strcspn(at, ";{")] != '{')
            continue;
        require(graph->function_count < FUNCTIONS_MAX);
        graph->functions[graph->function_count].name = at;
        graph->functions[graph->function_count].len = len;
        graph->functions[graph->function_count++].file = file;
    }
}

static void find_calls(struct graph *graph, const char *text, size_t file)
{
    for (const char *at = text; (at = strstr(at, "wl_")) != NULL; at++) {
        const size_t len = strspn(at, NAME_CHARACTERS);
        for (size_t i = 0; i < graph->function_count && at[len] == '('; i++)
            if (graph->functions[i].len == len && memcmp(graph->functions[i].name, at, len) == 0)
                graph->reaches[file][graph->functions[i].file] = true;
    }
}

/* Marks the members of the largest ring, and returns how many there are. */
static size_t largest_ring(const char *const *texts, size_t count, bool *members)
{
    struct graph *graph = calloc(1, sizeof *graph);
    require(graph != NULL && count <= FILES_MAX);
    for (size_t i = 0; i < count; i++)
        find_definitions(graph, texts[i], i);
    for (size_t i = 0; i < count; i++)
        find_calls(graph, texts[i], i);
    for (size_t via = 0; via < count; via++)
        for (size_t from = 0; from < count; from++)
            for (size_t to = 0; to < count && graph->reaches[from][via]; to++)
                graph->reaches[from][to] |= graph->reaches[via][to];
    size_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        bool ring[FILES_MAX];
        size_t size = 0;
        for (size_t j = 0; j < count; j++)
            size += ring[j] = graph->reaches[i][j] && graph->reaches[j][i];
        if (size > largest) {
            largest = size;
            memcpy(members, ring, count * sizeof *ring);
        }
    }
    free(graph);
    return largest;
}

TEST(no_ring_has_more_than_three_files)
{
    glob_t files;
    require(chdir(WIRELAG_SOURCE_DIR) == 0);
    require(glob("{src/*/*.c,src/*/*/*.c}", GLOB_BRACE, NULL, &files) == 0);
    require(files.gl_pathc <= FILES_MAX);
    char *texts[FILES_MAX];
    for (size_t i = 0; i < files.gl_pathc; i++)
        require((texts[i] = read_file(files.gl_pathv[i], NULL)) != NULL);
    bool members[FILES_MAX] = {false};
    const size_t size = largest_ring((const char *const *)texts, files.gl_pathc, members);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        if (size > RING_MAX && members[i])
            print_error("in the ring: %s\n", files.gl_pathv[i]);
        free(texts[i]);
    }
    globfree(&files);
    assert_in_range(size, 1, RING_MAX);
}

TEST(a_ring_is_found_and_a_chain_is_not)
{
    const char *texts[] = {
        "void wl_a(void)\n{\n    wl_b();\n}\n",
        "struct wl_x *wl_b(int one,\n    int two)\n{\n    return wl_c();\n}\n",
        "void wl_c(void)\n{\n    wl_d();\n}\n",
        "void wl_d(void)\n{\n    wl_a();\n}\n",
        "void wl_e(void)\n{\n    wl_a();\n}\n",
    };
    bool members[WL_COUNT(texts)] = {false};
    assert_int_equal(largest_ring(texts, WL_COUNT(texts), members), 4);
    assert_true(members[0] && members[3] && !members[4]);
    texts[3] = "void wl_d(void)\n{\n    wl_a_little();\n}\n";
    assert_int_equal(largest_ring(texts, WL_COUNT(texts), members), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_ring_has_more_than_three_files),
        cmocka_unit_test(a_ring_is_found_and_a_chain_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
