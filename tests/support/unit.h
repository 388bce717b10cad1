/* cmocka, with the headers that it needs before it. */
#ifndef WIRELAG_TESTS_UNIT_H
#define WIRELAG_TESTS_UNIT_H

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

#define assert_contains(text, part)                        \
    do {                                                   \
        if (strstr((text), (part)) == NULL)                \
            fail_msg("no \"%s\" in:\n%s", (part), (text)); \
    } while (0)

#endif
