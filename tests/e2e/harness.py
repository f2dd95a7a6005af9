"""Runs Ambit's real programs for the end-to-end tests, on loopback and on free ports.

Derive from ProgramTest. Whatever a test starts is stopped after it, and must then exit cleanly.
Run one file with: AMBIT_BIN=build/bin python3 -m unittest discover -s tests/e2e -p test_views.py
"""

import contextlib
import json
import os
import random
import re
import signal
import socket
import subprocess
import tempfile
import time
import unittest
import urllib.error
import urllib.request
from pathlib import Path

from commands import skip

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("AMBIT_BIN", ROOT / "build" / "bin")).resolve()
SHARED = Path(os.environ.get("AMBIT_SHARED", ROOT.parent / "shared"))
PATIENCE_S = int(os.environ.get("AMBIT_PATIENCE_S", "60"))  # only a failing test waits this long

SANITIZER_REPORT = re.compile(r"(Address|Leak|Thread|UndefinedBehavior)Sanitizer|runtime error:")
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))  # whatever proxy the environment names
_ports_given = set()


def shared_file(name):
    """The path of a file of the outside test data. Without it, skips the test or subtest."""
    path = SHARED / name
    return path if path.exists() else skip(f"{name} is not in ../shared")


def free_port():
    """A port that is free for TCP and UDP, below those that the kernel hands to outgoing sockets."""
    while True:
        port = random.SystemRandom().randrange(10000, 32000)
        with socket.socket() as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp, contextlib.suppress(OSError):
            tcp.bind(("127.0.0.1", port))
            udp.bind(("127.0.0.1", port))
            if port not in _ports_given:
                _ports_given.add(port)
                return port


def free_address():
    return f"127.0.0.1:{free_port()}"


def wait_for(condition, what, timeout_s=PATIENCE_S, period_s=0.02):
    """Returns the first true result of condition(). `what` is text, or a function that makes it on failure."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what() if callable(what) else what}")
        time.sleep(period_s)
    return result


class Process:
    """A running program, named within BIN or by its path. Its output goes to files, so it never blocks."""

    def __init__(self, program, *arguments, env=None, stdin=b"", open_files=None):
        self.command = [str(BIN / program), *map(str, arguments)]
        self.finished = False
        self._folder = tempfile.TemporaryDirectory(prefix="ambit-test-")
        self._in, self._out, self._err = (Path(self._folder.name, name) for name in ("in", "out", "err"))
        self._in.write_bytes(stdin.encode() if isinstance(stdin, str) else stdin)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("AMBIT_")}
        limits = ["prlimit", f"--nofile={open_files}"] if open_files else []
        with self._in.open("rb") as source, self._out.open("wb") as out, self._err.open("wb") as err:
            self.popen = subprocess.Popen(
                limits + self.command, stdin=source, stdout=out, stderr=err, env={**inherited, **(env or {})}
            )

    def __str__(self):
        return f"`{' '.join(self.command)}` (status {self.popen.poll()}), which said:\n{self.stderr[-4000:]}"

    @property
    def stdout(self):
        return self._out.read_text(errors="replace")

    @property
    def stderr(self):
        return self._err.read_text(errors="replace")

    @property
    def is_sanitized(self):
        """A sanitizer holds on to freed memory, and reserves more addresses than any cap allows."""
        return bool(re.search(rb"__[at]san_init", Path(self.command[0]).read_bytes()))

    def memory_bytes(self, kind="VmRSS"):
        status = Path(f"/proc/{self.popen.pid}/status").read_text()
        return int(re.search(rf"{kind}:\s*(\d+) kB", status)[1]) * 1024

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.popen.pid}/fd"))

    def json_lines(self):
        """Every whole line of its output so far."""
        return [json.loads(line) for line in self.stdout.split("\n")[:-1]]

    def last_json(self):
        """The latest whole line of its output, or None."""
        lines = self.stdout.rsplit("\n", 2)[:-1]
        return json.loads(lines[-1]) if lines else None

    def wait_until(self, condition, what):
        """Like wait_for, but fails as soon as the program has ended."""

        def describe():
            return f"{what() if callable(what) else what} from {self}"

        def check():
            ended = self.popen.poll() is not None
            result = condition()
            assert result or not ended, f"the program ended before {describe()}"
            return result

        return wait_for(check, describe)

    def wait_for_log(self, pattern):
        return self.wait_until(lambda: re.search(pattern, self.stderr), f"a message like {pattern!r}")

    def wait(self, status=0, timeout_s=PATIENCE_S):
        """Waits for the end. Fails on a sanitizer's report, or on another status unless `status` is None."""
        self.finished = True
        try:
            self.popen.wait(timeout_s)
        except subprocess.TimeoutExpired:
            self.popen.kill()
            self.popen.wait()
            raise AssertionError(f"had to kill {self}") from None
        assert not SANITIZER_REPORT.search(self.stderr), f"a sanitizer's report from {self}"
        assert status in (None, self.popen.returncode), f"expected status {status} from {self}"
        return self

    def stop(self, number=signal.SIGTERM, status=0):
        self.popen.send_signal(number)
        return self.wait(status)

    @contextlib.contextmanager
    def frozen(self):
        self.popen.send_signal(signal.SIGSTOP)
        try:
            self.wait_until(lambda: "State:\tT" in Path(f"/proc/{self.popen.pid}/status").read_text(), "it to stop")
            yield
        finally:
            self.popen.send_signal(signal.SIGCONT)

    def kill(self):
        return self.stop(signal.SIGKILL, -signal.SIGKILL)

    def close(self):
        with self._folder:
            if not self.finished:
                self.stop()


class Gateway(Process):
    """ambit-gateway. `clients`, `workers` and `http` are its addresses; pass `settings` again to restart it."""

    def __init__(self, settings=None, *arguments, dev=True, program="ambit-gateway", **options):
        listeners = {f"listen.{name}": free_address() for name in ("clients", "workers", "http")}
        self.settings = {**listeners, **(settings or {})}
        self.clients, self.workers, self.http = (self.settings[name] for name in listeners)
        sets = []
        for name, value in self.settings.items():
            sets += ["--set", f"{name}={str(value).lower() if isinstance(value, bool) else value}"]
        super().__init__(program, *(["--dev"] if dev else []), *sets, *arguments, **options)

    def request(self, path, body=None, headers=None):
        """(status, text) of a GET, or of a POST if there is a body. The status is 0 when nothing answers."""
        request = urllib.request.Request(f"http://{self.http}{path}", body, headers or {})
        try:
            with DIRECT.open(request, timeout=PATIENCE_S) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, error.read().decode()
        except OSError as error:
            return 0, str(error)

    def wait_until_ready(self):
        self.wait_until(lambda: self.request("/readyz")[0] == 200, "/readyz")
        return self

    def stats(self):
        status, text = self.request("/stats")
        assert status == 200, f"/stats gave {status} {text!r} from {self}"
        return json.loads(text)

    def wait_for_stats(self, **expected):
        self.wait_until(lambda: expected.items() <= self.stats().items(), lambda: f"{expected} in {self.stats()}")


class ProgramTest(unittest.TestCase):
    def adopt(self, process):
        self.addCleanup(process.close)
        return process

    def start(self, program, *arguments, **options):
        return self.adopt(Process(program, *arguments, **options))

    def gateway(self, settings=None, *arguments, **options):
        """A gateway that is ready, with settings such as {"world.edge": 8}."""
        return self.adopt(Gateway(settings, *arguments, **options)).wait_until_ready()

    def ambit(self, *arguments, status=0, **options):
        """Runs the ambit command to its end."""
        return self.start("ambit", *arguments, **options).wait(status)

    def write(self, name, content):
        """A file that lasts as long as the test."""
        folder = tempfile.TemporaryDirectory(prefix="ambit-test-")
        self.addCleanup(folder.cleanup)
        path = Path(folder.name, name)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path
