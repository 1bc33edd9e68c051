"""A real pseudo-terminal, with the test in the place of the person."""

import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import time
from contextlib import contextmanager


class Terminal:
    def __init__(self):
        self.screen, self.device = os.openpty()
        self.unread, self.process = "", None
        self.resize(24, 80)

    def resize(self, rows, columns):
        fcntl.ioctl(self.screen, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def type(self, keys):
        os.write(self.screen, keys.encode())

    def expect(self, pattern, seconds=120):
        """Reads until the pattern shows, and gives its match."""
        end = time.monotonic() + seconds
        while not (found := re.search(pattern, self.unread)):
            assert time.monotonic() < end, f"{pattern!r} is not in {self.unread!r}"
            if select.select([self.screen], [], [], 0.1)[0]:
                self.unread += os.read(self.screen, 65536).decode(errors="replace")
        self.unread = self.unread[found.end() :]
        return found

    def wait(self):
        """The exit status. The screen is read meanwhile, so that no write blocks."""
        end = time.monotonic() + 120
        while self.process.poll() is None:
            assert time.monotonic() < end, self.unread
            if select.select([self.screen], [], [], 0.05)[0]:
                self.unread += os.read(self.screen, 65536).decode(errors="replace")
        return self.process.returncode

    @property
    def modes(self):
        return termios.tcgetattr(self.device)

    def waiting_input(self):
        """What the caller's shell would read next, finished line or not."""
        modes = self.modes
        modes[3] &= ~termios.ICANON
        termios.tcsetattr(self.device, termios.TCSANOW, modes)
        ready = select.select([self.device], [], [], 0.2)[0]
        return os.read(self.device, 4096) if ready else b""


@contextmanager
def on_terminal(argv, env=None, **options):
    terminal = Terminal()
    terminal.modes_before = terminal.modes
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal.device)
    words = ["setsid", "--ctty", *map(str, argv)]
    variables = {**os.environ, "TERM": "dumb", **(env or {})}
    with subprocess.Popen(words, env=variables, **streams, **options) as terminal.process:
        try:
            yield terminal
        finally:
            terminal.process.kill()
            os.close(terminal.screen)
            os.close(terminal.device)
