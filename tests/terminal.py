"""A command in a real pseudo-terminal, and what a person would see there."""

import os
import select
import subprocess
import sys
import time

import pyte

from tests.plant import COMMAND

# A terminal that closes sends SIGHUP only to those that it controls.
CONTROLLED = """
import fcntl, os, sys, termios
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
os.execv(sys.argv[1], sys.argv[1:])
"""


class Terminal:
    def __init__(self, *arguments, cwd, size=(80, 24), **environment):
        import termios  # Windows has none

        self.screen, self.written = pyte.Screen(*size), b""
        self._feed = pyte.ByteStream(self.screen).feed
        self._master, slave = os.openpty()
        termios.tcsetwinsize(slave, size[::-1])
        environment |= {"TERM": "xterm-256color", "COLUMNS": str(size[0]), "LINES": str(size[1])}
        self.process = subprocess.Popen(
            [sys.executable, "-S", "-c", CONTROLLED, *COMMAND, *arguments],
            cwd=cwd,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=os.environ | environment,
            start_new_session=True,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.close()

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def type(self, keys):
        os.write(self._master, keys.encode())

    def close(self):
        if self._master is not None:
            os.close(self._master)
        self._master = None

    def read(self, seconds=0.02):
        """Whether anything came."""
        if self._master is None:
            time.sleep(seconds)
        elif select.select([self._master], [], [], seconds)[0]:
            try:
                data = os.read(self._master, 1 << 16)
            except OSError:  # the command has ended
                return False
            self.written = (self.written + data)[-10_000:]
            self._feed(data)
            return True
        return False

    def see(self, words, patience=60):
        """Returns the seconds that it took."""
        start, is_new = time.perf_counter(), True
        while not (is_new and words in self.text):
            assert time.perf_counter() - start < patience, f"{words!r} is not in:\n{self.text}"
            is_new = self.read()
        return time.perf_counter() - start

    def end(self, patience=60):
        """Waits for its exit status."""
        deadline = time.monotonic() + patience
        while self.read() or self.process.poll() is None:
            assert time.monotonic() < deadline, f"It is still running:\n{self.text}"
        return self.process.returncode
