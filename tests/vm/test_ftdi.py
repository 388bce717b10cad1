"""wirelag on the real ftdi_sio driver. Started by tests/vm/run, which makes the guest."""

import json
import os
import unittest

from machine import Machine

PORT = "/dev/ttyUSB0"
TIMER = "/sys/class/tty/ttyUSB0/device/latency_timer"

# Emulation can stall for a long time, which must not look like silence or a lost key.
RUN = (f"wirelag run --port {PORT} --profile sim --warmup 1 --gap 10ms --quiet 300ms "
       "--timeout 30s --json --output run.csv")
COUNT_OK = "$(grep -c ,ok, run.csv)"


class FtdiTest(unittest.TestCase):
    """Runs are made by a plain member of dialout, as a user's would be."""

    @classmethod
    def setUpClass(cls):
        cls.guest = Machine(os.environ["WIRELAG_BUILD"])
        cls.addClassCleanup(cls.guest.close)
        cls.guest.plug("board", 1, PORT)

    def setUp(self):
        self.guest.output(f"cd /tmp && rm -f run.* && echo 16 >{TIMER}")

    def start_run(self, options):
        self.guest.output(f"su member -c 'exec {RUN} {options}' >run.json 2>run.log & run=$!")
        self.addCleanup(self.guest.run, '[ -z "$run" ] || { kill $run; wait $run; run=; }')

    def wait_for_more_keys(self):
        self.guest.wait_until("cat run.log; test -f run.csv")
        count = int(self.guest.output(f"echo {COUNT_OK}"))
        self.guest.wait_until(f"cat run.log; test {COUNT_OK} -ge {count + 3}")

    def finish_run(self, stop=False):
        """Returns the summary's only segment."""
        self.guest.output(("kill $run; " if stop else "") +
                          "wait $run; result=$?; run=; cat run.log; test $result = 0")
        [segment] = json.loads(self.guest.output("cat run.json"))["segments"]
        return segment

    def test_listing_shows_the_adapter_and_only_the_uart_that_exists(self):
        adapter, uart = json.loads(self.guest.output("su guest -c 'wirelag ports --json'"))["ports"]
        self.assertEqual(adapter, {
            "path": PORT, "description": "QEMU USB SERIAL", "driver": "ftdi_sio",
            "vendor_id": "0403", "product_id": "6001", "manufacturer": "QEMU",
            "serial_number": "BOARD", "interface": 0, "latency_timer_ms": 16})
        self.assertEqual(uart["path"], "/dev/ttyS0")

    def test_every_key_is_ok_unless_the_host_delayed_it(self):
        self.start_run("--samples 30")
        statuses = self.finish_run()["status"]
        # An emulated guest often stands still, and wirelag rightly disowns the key in flight.
        delayed = int(self.guest.output("grep '^sample.*,unknown,.*,host,' run.csv | wc -l"))
        self.assertLess(delayed, 30)
        self.assertEqual({"unknown": 0, **statuses}, {"ok": 30 - delayed, "unknown": delayed})

    def test_low_latency_is_set_and_put_back(self):
        self.start_run("--samples 100000")
        self.wait_for_more_keys()
        self.assertEqual(self.guest.output(f"cat {TIMER}"), "1")

        status, message = self.guest.run(f"wirelag run --port {PORT}")
        self.assertEqual(status, 3)
        self.assertIn(f"is busy: held by wirelag (pid {self.guest.output('echo $run')})", message)

        self.finish_run(stop=True)
        self.assertEqual(self.guest.output(f"cat {TIMER}"), "16")
        self.assertRegex(self.guest.output("cat run.csv"), r",latency_timer_ms,1\b")

    def test_an_odd_line_is_set_and_a_declined_timer_is_a_warning(self):
        self.start_run("--samples 2 --baud 74880 --framing 8E2 --no-low-latency")
        self.finish_run()
        self.assertIn("latency timer was left at 16 ms", self.guest.output("cat run.json"))
        self.assertLessEqual({"parenb", "cstopb", "-hupcl"},
                             set(self.guest.output(f"stty -a -F {PORT}").split()))

    def test_refusals(self):
        for command, cause in [
            (f"su guest -c '{RUN}'", "join the group 'dialout'"),
            (f"{RUN} --baud 12000000", "cannot run at 12000000 baud"),
            (f"{RUN} --framing 6N1", "cannot do the framing 6N1"),
            ("wirelag run --port /dev/ttyS1", "no working device"),
        ]:
            with self.subTest(command):
                status, message = self.guest.run(command)
                self.assertIn(cause, message)
                self.assertEqual(status, 3)

    def test_replugging_under_another_name_while_a_stranger_has_the_old(self):
        self.start_run("--samples 100000 --reconnect 10m")
        self.wait_for_more_keys()
        self.guest.unplug("board", PORT)
        self.guest.wait_until("grep ,down, run.csv && ! ls -l /proc/$run/fd | grep ttyUSB")
        self.guest.plug("stranger", 1, PORT)
        self.guest.plug("board", 2, "/dev/ttyUSB1")
        self.wait_for_more_keys()

        statuses = self.finish_run(stop=True)["status"]
        self.assertLessEqual(set(statuses), {"ok", "unknown"})
        self.assertIn("back on /dev/ttyUSB1", self.guest.output("cat run.csv"))
        self.assertEqual(self.guest.typed_into_stranger(), b"")

        self.guest.unplug("stranger", PORT)
        self.guest.unplug("board", "/dev/ttyUSB1")
        self.guest.plug("board", 1, PORT)


if __name__ == "__main__":
    unittest.main()
