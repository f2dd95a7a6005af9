"""The names that people write into settings, scripts and dashboards stay. names.txt records them.

RECORD_NAMES=1 adds new names to that file. It never takes one out.
"""

import json
import os
import re
from pathlib import Path

from harness import ROOT
from movement import Disc, Trace
from playing import PlayingTest

RECORD = Path(__file__).with_name("names.txt")
BEARER = {"Authorization": "Bearer dev"}


def key_paths(value, path=""):
    """As "worlds[].name"."""
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in key_paths(item, f"{path}.{key}".lstrip("."))}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return key_paths(value[0], f"{path}[]")
    return {path}


def options_in(help_text):
    return re.findall(r"^  (--[\w-]+)", help_text, re.MULTILINE)


class Names(PlayingTest):
    def command_lines(self):
        help_text = self.start("ambit-gateway", "--help").wait().stdout
        yield from (f"setting {name}" for name in re.findall(r"^  (\w+\.\w+)", help_text, re.MULTILINE))
        yield from (f"ambit-gateway {option}" for option in options_in(help_text))
        for command in re.findall(r"^  (\w+) ", self.ambit("--help").stdout, re.MULTILINE):
            yield from (f"ambit {command} {option}" for option in options_in(self.ambit(command, "--help").stdout))

    def routes(self, gateway):
        """Those of the manual's table that answer."""
        for row in re.findall(r"^\| `(?:GET|POST) [^|]*", (ROOT / "docs/monitoring.md").read_text(), re.MULTILINE):
            for path in re.findall(r"/[\w/]*", row):
                method, body = ("POST", b"{}") if "POST" in row else ("GET", None)
                if gateway.request(path, body, BEARER)[0] in (200, 400):
                    yield f"route {method} {path}"

    def metrics(self, gateway):
        text = gateway.request("/metrics")[1]
        yield from (f"metric {name} {kind}" for name, kind in re.findall(r"^# TYPE (\w+) (\w+)", text, re.MULTILINE))
        for name, label, value in re.findall(r'^(\w+)\{(\w+)="([^"]*)"', text, re.MULTILINE):
            yield f"label {name} {label}={value}" if label == "reason" else f"label {name} {label}"

    def answers(self, gateway):
        for path, body in (("/stats", None), ("/v1/explain?player=7&entity=1", None), ("/v1/tokens", b'{"player": 8}')):
            answer = json.loads(gateway.request(path, body, BEARER)[1])
            yield from (f"{path.partition('?')[0]} {key}" for key in key_paths(answer))

    def current_names(self):
        gateway = self.gateway()
        self.hold(Trace([(0, 1, 10, 0, 0)]), [gateway], 0)
        client = self.watch(gateway, Disc((0, 0, 0), 40), "--player", 7, "--details")
        line = client.wait_until(client.last_json, "a view")
        gateway.wait_until(lambda: gateway.stats()["pool"][0]["areas"], "the client to show in the roster")
        watched = (f"ambit watch --json {key}" for key in key_paths(line))
        return {*self.command_lines(), *self.routes(gateway), *self.metrics(gateway), *self.answers(gateway), *watched}

    def test_no_name_is_gone_and_every_name_is_recorded(self):
        current, recorded = self.current_names(), set(RECORD.read_text().splitlines())
        if os.environ.get("RECORD_NAMES"):
            recorded |= current
            RECORD.write_text("".join(f"{name}\n" for name in sorted(recorded)))
        self.assertEqual(sorted(recorded - current), [], "people rely on these names, and they are gone")
        self.assertEqual(sorted(current - recorded), [], "run this test with RECORD_NAMES=1 to record new names")
