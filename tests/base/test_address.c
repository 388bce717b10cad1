/* HOST:PORT. */
#include <stdio.h>

#include "support/unit.h"
#include "wirelag/base/address.h"
#include "wirelag/base/rng.h"

TEST(good_addresses)
{
    static const struct {
        const char *text;
        uint16_t default_port;
        const char *host;
        const char *service;
    } cases[] = {
        {"bench:2000", 0, "bench", "2000"}, {"127.0.0.1:65535", 1883, "127.0.0.1", "65535"},
        {"[::1]:1", 0, "::1", "1"},         {"[fe80::1%eth0]:02000", 0, "fe80::1%eth0", "2000"},
        {"bench", 1883, "bench", "1883"},   {"[::1]", 1883, "::1", "1883"},
        {"::1", 1883, "::1", "1883"},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        struct wl_address address;
        struct wl_error err;
        assert_int_equal(wl_address_parse(cases[i].text, cases[i].default_port, &address, &err),
                         WL_OK);
        assert_string_equal(address.host, cases[i].host);
        assert_string_equal(address.service, cases[i].service);
        assert_int_equal(address.port, strtol(cases[i].service, NULL, 10));
    }
}

TEST(bad_addresses)
{
    static const char *const cases[][2] = {
        {"", "not an address"},       {":2000", "not an address"},   {"[]:1", "not an address"},
        {"[a]b", "not an address"},   {"a b:1", "not an address"},   {"bench", "has no port"},
        {"bench:", "1 to 65535"},     {"bench:0", "1 to 65535"},     {"bench:65536", "1 to 65535"},
        {"bench:-1", "1 to 65535"},   {"bench:http", "1 to 65535"},  {"::1:2000", "in brackets"},
        {"[::1:2000", "in brackets"}, {"tcp://bench:1", "is a URL"},
    };
    struct wl_address address;
    struct wl_error err;
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        assert_int_equal(wl_address_parse(cases[i][0], 0, &address, &err), WL_ERR_USAGE);
        assert_contains(err.text, cases[i][1]);
    }
    char long_host[sizeof address.host + 1] = "";
    memset(long_host, 'a', sizeof address.host);
    assert_int_equal(wl_address_parse(long_host, 1, &address, &err), WL_ERR_USAGE);
}

TEST(whatever_is_accepted_reads_back_the_same)
{
    static const char alphabet[] = "[]::a1 .%/\xff";
    struct wl_rng rng = {1};
    int accepted = 0;
    for (int round = 0; round < 50000; round++) {
        char text[300] = "";
        for (uint64_t i = wl_rng_below(&rng, 10); i-- > 0;)
            text[i] = alphabet[wl_rng_below(&rng, strlen(alphabet))];
        struct wl_address first;
        struct wl_address again;
        struct wl_error err;
        if (wl_address_parse(text, (uint16_t)(round % 2), &first, &err) != WL_OK)
            continue;
        accepted++;
        snprintf(text, sizeof text, "[%s]:%s", first.host, first.service);
        assert_int_equal(wl_address_parse(text, 0, &again, &err), WL_OK);
        assert_string_equal(again.host, first.host);
        assert_int_equal(again.port, first.port);
    }
    assert_true(accepted > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(good_addresses),
        cmocka_unit_test(bad_addresses),
        cmocka_unit_test(whatever_is_accepted_reads_back_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
