"""Players for the end-to-end tests: ambit-arena, reading its script from a pipe."""

import os

from harness import ProgramTest

RED, BLUE = 1, 2
FIGHTER, VEHICLE, CRATE = 1, 2, 3


class Player:
    def __init__(self, number, process, pipe):
        self.id, self.process, self._pipe, self._lines = number, process, pipe, 0

    @property
    def report(self):
        return self.process.wait_until(self.process.last_json, "a complete view")

    def begin(self, *lines):
        os.write(self._pipe, "".join(f"{line}\n" for line in lines).encode())
        self._lines += len(lines)

    def do(self, *lines):
        """Returns once the worker has applied them all."""
        self.begin(*lines)
        self.until(lambda: self.report["done"] == self._lines, f"the end of {lines}")

    def until(self, condition, what):
        return self.process.wait_until(condition, lambda: f"{what} in {self.report}")

    def seen(self, entity):
        return next((seen for seen in self.report["entities"] if seen["id"] == entity), {})

    def until_sees(self, entity, at=None, **expected):
        def matches():
            seen = self.seen(entity)
            is_there = seen and (at is None or all(abs(a - b) < 0.05 for a, b in zip(seen["at"], at)))
            return is_there and expected.items() <= seen.items() and seen

        return self.until(matches, f"entity {entity} with {expected} at {at}")

    def ever_seen(self, entity):
        """The entity in every report so far."""
        return [seen for line in self.process.json_lines() for seen in line["entities"] if seen["id"] == entity]

    def ever_drawn(self, entity):
        return [drawn for line in self.process.json_lines() for drawn in line["drawn"] if drawn["id"] == entity]

    def fields_ever_seen(self, entity):
        return {name for seen in self.ever_seen(entity) for name in seen} - {"id", "kind", "parent", "at"}


class PlayerTest(ProgramTest):
    def player(self, gateway, number, team, x, z, key=None, fallback=None, world="default", options=()):
        signing = ["--key-file", self.write("key", key)] if key else ["--dev"]
        others = ["--gateway", fallback.clients] if fallback else []
        token = self.ambit("token", *signing, "--gateway", gateway.clients, *others, "--player", number,
                           "--world", world, "--group", team, "--start", f"{x},0,{z}", "--lifetime", 600,
                           "--timeout", 60).stdout
        token_file = self.write("token", token)
        script = token_file.with_name("script")
        os.mkfifo(script)
        pipe = os.open(script, os.O_RDWR)
        self.addCleanup(os.close, pipe)
        return Player(number, self.start("ambit-arena", "--token", token_file, "--script", script, *options), pipe)
