/* cmocka, with the headers that it needs before it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Declares a test that has no fixture. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/* Like assert_true, but analysers see that the test does not go on. */
#define require(condition)              \
    do {                                \
        if (!(condition)) {             \
            fail_msg("%s", #condition); \
            abort();                    \
        }                               \
    } while (0)

static inline void assert_contains_at(const char *text, const char *part, const char *file,
                                      int line)
{
    if (text != NULL && strstr(text, part) != NULL)
        return;
    print_error("ERROR: no \"%s\" in:\n%s\n", part, text != NULL ? text : "(nothing)");
    _fail(file, line);
}

#define assert_contains(text, part) assert_contains_at((text), (part), __FILE__, __LINE__)
