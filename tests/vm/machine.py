"""A QEMU guest with emulated FTDI adapters, and the simulated board behind one of them."""

import contextlib
import json
import os
import re
import select
import socket
import subprocess
import tempfile
import time

PATIENCE_S = 180  # for any one step; emulation on a busy machine is slow


class Machine:
    def __init__(self, build):
        self._cleanup = contextlib.ExitStack()
        self._console = b""
        try:
            self._boot(build)
        except BaseException:
            self.close()
            raise

    def close(self):
        self._cleanup.close()

    def _start(self, command, **options):
        process = self._cleanup.enter_context(
            subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0, **options))
        self._cleanup.callback(process.kill)
        return process

    def _boot(self, build):
        scratch = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="wirelag-vm-"))
        self._stranger_path = os.path.join(scratch, "stranger")
        board = self._start([f"{build}/wirelag", "board", "--set", "profiler=off"],
                            env=dict(os.environ, XDG_CONFIG_HOME=scratch))
        board_pty = board.stdout.readline().decode().strip()

        monitor, far_end = socket.socketpair()
        with monitor, far_end:
            monitor.settimeout(PATIENCE_S)
            self._monitor = self._cleanup.enter_context(monitor.makefile("rw"))
            self._qemu = self._start([
                "qemu-system-x86_64", "-accel", "tcg", "-m", "256", "-nodefaults", "-nic", "none",
                "-display", "none", "-no-reboot", "-serial", "stdio",
                "-kernel", f"{build}/vm/parts/vmlinuz", "-initrd", f"{build}/vm/initramfs",
                # The timer check fails the boot when the host stalls the guest during it.
                "-append", "console=ttyS0 loglevel=1 panic=-1 no_timer_check",
                "-chardev", f"socket,id=monitor,fd={far_end.fileno()}",
                "-mon", "monitor,mode=control", "-device", "qemu-xhci,id=hc",
                "-chardev", f"serial,id=board,path={board_pty}",
                "-chardev", f"file,id=stranger,path={self._stranger_path}",
            ], stdin=subprocess.PIPE, pass_fds=[far_end.fileno()])
        self._ask("qmp_capabilities")
        self._read_result()

    def _ask(self, command, event=None, **arguments):
        self._monitor.write(json.dumps({"execute": command, "arguments": arguments}) + "\n")
        self._monitor.flush()
        awaited = {"return", event} - {None}
        while awaited:
            reply = json.loads(self._monitor.readline() or '{"error": "it ended"}')
            if "error" in reply:
                raise RuntimeError(f"QEMU did not do {command}: {reply['error']}")
            awaited -= {reply.get("event"), *reply}

    def _read_result(self):
        while not (end := re.search(rb"\n@@done (\d+)\n", self._console)):
            ready = select.select([self._qemu.stdout], [], [], PATIENCE_S)[0]
            if not ready or not (more := self._qemu.stdout.read(65536)):
                raise RuntimeError(f"the guest stopped answering after: {self._console!r}")
            self._console += more
        output = self._console[:end.start()].decode(errors="replace")
        self._console = self._console[end.end():]
        return int(end[1]), output

    def run(self, line):
        """Runs a line in the guest's shell. Returns its status and its output."""
        self._qemu.stdin.write(line.encode() + b"\n")
        return self._read_result()

    def output(self, line):
        status, output = self.run(line)
        if status != 0:
            raise AssertionError(f"'{line}' gave status {status}:\n{output}")
        return output.strip()

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while (result := self.run(condition))[0] != 0:
            if time.monotonic() > deadline:
                raise AssertionError(f"'{condition}' never came true:\n{result[1]}")
            time.sleep(0.3)

    def plug(self, adapter, usb_port, device):
        """Plugs in "board" or "stranger", and gives its device to the group dialout, as udev would."""
        self._ask("device_add", driver="usb-serial", id=adapter, bus="hc.0", chardev=adapter,
                  serial=adapter.upper(), port=str(usb_port))
        self.wait_until(f"chgrp dialout {device} && chmod 660 {device}")

    def unplug(self, adapter, device):
        self._ask("device_del", event="DEVICE_DELETED", id=adapter)
        self.wait_until(f"test ! -e {device}")

    def typed_into_stranger(self):
        with open(self._stranger_path, "rb") as file:
            return file.read()
