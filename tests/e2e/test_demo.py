"""deploy/demo.sh, with the programs that are already built."""

import fcntl
import os
import pty
import re
import select
import signal
import socket
import subprocess
import termios

from harness import BIN, PATIENCE_S, ROOT, ProgramTest, shared_file, wait_for
from movement import wanderers

DEMO = ROOT / "deploy" / "demo.sh"
LEFT_EXPORTED = "1f" * 32  # a key for another gateway, which the demo must ignore


def map_port(output):
    return int(re.search(r"Live map: http://127\.0\.0\.1:(\d+)/", output)[1])


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Demo(ProgramTest):
    def demo(self, *arguments):
        return self.start(DEMO, *arguments, env={"AMBIT_BIN": str(BIN), "AMBIT_AUTH_KEY": LEFT_EXPORTED})

    def most_in_view(self, *arguments):
        output = self.demo(*arguments, "--for", 0.5).wait().stdout
        self.assertFalse(is_listening(map_port(output)))
        return int(re.search(r"up to ([\d,]+) entities in view", output)[1].replace(",", ""))

    def test_the_town_plays_and_ends_with_a_summary(self):
        self.assertGreater(self.most_in_view(), 100)

    def test_a_trace_of_any_size_and_place_is_shown_whole(self):
        for spread_m, center in ((0.5, (0, 0, 0)), (30, (5e5, 100, -4e6)), (4e11, (0, 0, 0))):
            trace = wanderers(12, 60, spread_m, speed=spread_m / 100, center=center).only(lambda mover: mover % 3 == 1)
            self.assertEqual(self.most_in_view(self.write("my trace.csv", trace.text())), 4)

    def test_the_real_traces_are_shown(self):
        for name, at_least in (
            ("crowd.csv", 50),
            ("planet.csv", 50),
            ("space.csv", 1),
            ("as-published/route14_outbound.csv", 1),
        ):
            with self.subTest(name):
                self.assertGreaterEqual(self.most_in_view(shared_file(f"traces/{name}")), at_least)

    def test_bad_input_ends_it_with_the_cause(self):
        self.assertIn(":2: x is 'far'", self.demo(self.write("bad.csv", "time,id,x,y,z\n0,1,far,0,0\n")).wait(1).stderr)
        self.assertIn("no such file", self.demo("missing.csv").wait(1).stderr)
        self.assertIn("--for takes a number", self.demo("--for", "ever").wait(2).stderr)

    def test_a_signal_stops_everything(self):
        demo = self.demo()
        demo.wait_until(lambda: "in view" in demo.stdout, "a line of figures")
        self.assertTrue(is_listening(map_port(demo.stdout)))
        demo.stop(signal.SIGTERM)
        self.assertFalse(is_listening(map_port(demo.stdout)))

    def test_in_a_terminal_ctrl_c_stops_everything_and_restores_the_screen(self):
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        modes = termios.tcgetattr(terminal)
        environment = {**os.environ, "AMBIT_BIN": str(BIN), "TERM": "xterm", "LANG": "C.UTF-8", "LC_ALL": "C.UTF-8"}
        environment.pop("AMBIT_SHARED", None)
        demo = subprocess.Popen(
            [DEMO],
            stdin=terminal,
            stdout=terminal,
            stderr=terminal,
            env=environment,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        self.addCleanup(demo.wait, PATIENCE_S)
        self.addCleanup(demo.terminate)
        screen = bytearray()

        def shows(text):
            while select.select([keyboard], [], [], 0)[0]:
                screen.extend(os.read(keyboard, 65536))
            return text.encode() in screen

        wait_for(lambda: shows("•"), lambda: f"a walker in {screen[-2000:]}")
        self.assertNotEqual(termios.tcgetattr(terminal), modes)
        os.write(keyboard, b"\x03")
        wait_for(
            lambda: shows("\x1b[?25h\x1b[?1049l") and shows("Watched for"), lambda: f"the summary in {screen[-500:]}"
        )
        self.assertEqual(demo.wait(PATIENCE_S), 0)
        self.assertEqual(termios.tcgetattr(keyboard), modes)
        self.assertFalse(is_listening(map_port(screen.decode(errors="replace"))))
