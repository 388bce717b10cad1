/* wirelag ports, on a made-up machine. */
#include <jansson.h>

#include "support/fake_port.h"
#include "support/process.h"
#include "support/unit.h"

static int plug_some(void **state)
{
    (void)state;
    static const struct fake_port ports[] = {
        {.name = "ttyS0"},
        {.name = "ttyS1", .absent = true},
        {.name = "ttyUSB10", .serial = "A1", .socket = 1, .interface = 1, .latency_timer_ms = 16},
        {.name = "ttyUSB2", .serial = "A1", .socket = 1, .latency_timer_ms = 1},
        {.name = "ttyACM0", .socket = 2, .product = "Pico \"W\" \033[2J\xff"},
    };
    for (size_t i = 0; i < WL_COUNT(ports); i++)
        fake_port_plug(&ports[i]);
    return 0;
}

static int unplug_all(void **state)
{
    (void)state;
    fake_port_unplug_all();
    return 0;
}

TEST(text)
{
    struct result result = run_shell("%s wirelag ports", shim_env());
    assert_int_equal(result.status, 0);
    assert_string_equal(result.out, "/dev/ttyACM0     Pico \"W\" ?[2J?\n"
                                    "  USB id         0403:6001\n"
                                    "  manufacturer   FTDI\n"
                                    "  driver         cdc_acm\n"
                                    "\n"
                                    "/dev/ttyUSB2     FT232R USB UART\n"
                                    "  USB id         0403:6001\n"
                                    "  manufacturer   FTDI\n"
                                    "  serial number  A1\n"
                                    "  stable path    /dev/serial/by-id/usb-A1-if00\n"
                                    "  driver         ftdi_sio\n"
                                    "  latency timer  1 ms\n"
                                    "\n"
                                    "/dev/ttyUSB10    FT232R USB UART\n"
                                    "  USB id         0403:6001\n"
                                    "  manufacturer   FTDI\n"
                                    "  serial number  A1\n"
                                    "  stable path    /dev/serial/by-id/usb-A1-if01\n"
                                    "  driver         ftdi_sio\n"
                                    "  latency timer  16 ms\n"
                                    "\n"
                                    "/dev/ttyS0       serial port\n"
                                    "  driver         serial8250\n");
    result_free(&result);
}

static void assert_entry(const json_t *ports, size_t index, const char *expected_text)
{
    json_t *expected = json_loads(expected_text, 0, NULL);
    assert_true(json_equal(json_array_get(ports, index), expected));
    json_decref(expected);
}

TEST(json_leaves_out_what_is_not_known)
{
    struct result result = run_shell("%s wirelag ports --json", shim_env());
    assert_int_equal(result.status, 0);
    json_t *root = json_loads(result.out, 0, NULL);
    const json_t *ports = json_object_get(root, "ports");
    assert_int_equal(json_array_size(ports), 4);
    assert_entry(ports, 2,
                 "{\"path\": \"/dev/ttyUSB10\", \"description\": \"FT232R USB UART\","
                 " \"by_id\": \"/dev/serial/by-id/usb-A1-if01\", \"driver\": \"ftdi_sio\","
                 " \"vendor_id\": \"0403\", \"product_id\": \"6001\", \"manufacturer\": \"FTDI\","
                 " \"serial_number\": \"A1\", \"interface\": 1, \"latency_timer_ms\": 16}");
    assert_entry(ports, 3,
                 "{\"path\": \"/dev/ttyS0\", \"description\": \"serial port\","
                 " \"driver\": \"serial8250\"}");
    json_decref(root);
    result_free(&result);
}

TEST(having_none_is_no_failure)
{
    struct result result = run_shell("%s wirelag ports", shim_env());
    assert_int_equal(result.status, 0);
    assert_string_equal(result.out, "");
    assert_contains(result.err, "No serial ports found");
    result_free(&result);

    result = run_shell("%s wirelag ports --json", shim_env());
    assert_contains(result.out, "\"ports\": []");
    result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(text, plug_some, unplug_all),
        cmocka_unit_test_setup_teardown(json_leaves_out_what_is_not_known, plug_some, unplug_all),
        cmocka_unit_test(having_none_is_no_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
