"""`ambit generate`: its messages, files as people save them, and whether what it writes compiles."""

import re
import subprocess
from pathlib import Path

from harness import ROOT, ProgramTest

SAMPLE, AWKWARD = ((Path(__file__).parent / name).read_text() for name in ("sample.yaml", "awkward.yaml"))
INCLUDES = [f"-I{ROOT / folder / 'include'}" for folder in ("base", "grid", "proto")]
STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wpedantic", "-Werror"]

BOMB = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 8}]\n" for n in range(30))
DOUBLING = "types:\n  t0: bool\n" + "".join(
    f"  t{n + 1}: {{type: struct, members: {{{', '.join(f'm{m}: t{n}' for m in range(9))}}}}}\n" for n in range(7))
CHAIN = "types:\n" + "".join(f"  t{n}: t{n + 1}\n" for n in range(99))
NESTED = "types:\n  t0: bool\n" + "".join(f"  t{n + 1}: {{type: array, length: 1, of: t{n}}}\n" for n in range(9))
SCENERY = "kinds:\n" + "".join(f"  scenery_with_a_name_that_is_long_{n:05}: {n}\n" for n in range(9000))


def field(text):
    return f"fields:\n  hp: {{id: 0, {text}}}"


# What follows `version: 1`, the line, and a part of the message.
MISTAKES = [
    ("feilds: {}", 2, "takes no key 'feilds'; did you mean 'fields'?"),
    ("kinds: {}\nkinds: {}", 3, "has `kinds` on line 2 already"),
    ("kinds:\n\ta: 1", 3, "no tab"),
    ("kinds:\n  a: [1\n", 5, "starts on line 3"),
    ("kinds:\u00a0\n  a: 1", 3, "line 2 has a no-break space"),
    ("```", 2, "nothing may start with `"),
    ("kinds: [a, b]", 2, "kinds must be written as `key: value`"),
    ("---\nversion: 1", 3, "a second document"),
    ("kinds: {a: &k {id: 1}, b: {<<: *k}}", 2, "merge keys"),
    ("kinds: &k {a: *k}", 2, "needs an anchor that ends before it"),
    (BOMB, 8, "aliases written out"),
    ("kinds: " + "[" * 100000, 2, "nested more than 32"),
    (field("type: int, maks: 3"), 3, "takes no key 'maks'"),
    (field("typ: int, max: 3"), 3, "did you mean 'type'?"),
    (field("type: int, max:3"), 3, "put a space after the colon"),
    (field("type: int"), 3, "the field hp needs `max`"),
    (field("type: flaot"), 3, "did you mean 'float'?"),
    (field("type: number"), 3, "or bool, int, enum"),
    (field("type: uint8"), 3, "write `type: int, max: 255`"),
    (field("type: i16"), 3, "write `type: int, min: -32768, max: 32767`"),
    (field("type: vec3, min: [0, 0, 0], max: 1, step: 1"), 3, "min is a list, but must be a single number"),
    (field("type: bool, audience: [owner]"), 3, "audience is a list, but must be a single word"),
    ("fields:\n  - hp: {id: 0, type: bool}", 3, "not as a list; drop the dashes"),
    ("types:\n  turn: {type: int, max: 9}\n" + field("type: turn, sampled: true, draw: angle"), 5,
     "put it on the type turn, on line 3"),
    (field("type: int, min: 5, max: 1"), 3, "min is 5, which is above max, 1"),
    (field("type: int, max: 1.5"), 3, "must be a whole number"),
    (field("type: int, max: 9007199254740993"), 3, "must be a whole number within"),
    (field("type: int, max: 0100"), 3, "octal"),
    (field("type: int, max: 1,000"), 3, "without commas"),
    (field("type: float, min: 0, max: .inf, step: 1"), 3, "must be a number"),
    (field("type: float, min: 0, max: 1, step: 0"), 3, "must be above 0"),
    (field("type: float, min: 0, max: 1, step: 3"), 3, "fewer than two multiples"),
    (field("type: float, min: 0, max: 1e9, step: 1e-9"), 3, "2^40 steps"),
    (field("type: angle, bits: -1"), 3, "bits must be from 2 to 32"),
    (field("type: enum, values: [a, b, c], bits: 1"), 3, "3 values do not fit"),
    (field("type: enum, values: [a, 9mm]"), 3, "'9mm' cannot name a value"),
    (field("type: enum, values: [fire_ball, Fireball]"), 3, "only in case or underscores"),
    (field("type: bool, audience: onwer"), 3, "did you mean 'owner'?"),
    (field("type: bool, sampled: maybe"), 3, "sampled cannot be 'maybe'"),
    (field("type: angle, draw: linear"), 3, "needs `sampled: true`"),
    (field("type: string, max: 64, sampled: true"), 3, "takes 65 bytes, and the limit for sampled fields is 64"),
    (field("type: list, max: 9000, of: entity"), 3, "can take 72002 bytes, and the limit is 65536"),
    (field("type: map, max: 9, key: angle, of: bool"), 3, "a map's key must be"),
    (field("type: struct, members: {}"), 3, "at least one member"),
    ("fields:\n  hp: {id: 32, type: bool}", 3, "from 0 to 31"),
    ("fields:\n  hp: {type: bool}", 3, "needs `id`"),
    (field("type: bool") + "\n  hp: {id: 1, type: bool}", 4, "the field hp is on line 3 already"),
    (field("type: bool") + "\nkinds:\n  a: {id: 1, fields: [hq]}", 5,
     "no field 'hq' under `fields`; did you mean 'hp'?"),
    (field("type: bool") + "\n  mp: {id: 0, type: bool}\nkinds:\n  a: {id: 1, fields: [hp, mp]}", 6,
     "the kind a: its fields hp and mp both have the id 0"),
    ("kinds:\n  rock: {id: 10, count: 5}\n  tree: 14", 4, "the kind rock has the id 14 too"),
    ("kinds:\n  rock: {id: 65535, count: 2}", 3, "count must be from 1 to 1"),
    ("kinds:\n  a: {id: 1, like: b}\n  b: 2", 3, "no kind 'b' above this one"),
    ("kinds:\n  __proto__: 1", 3, "cannot name a kind"),
    ('kinds:\n  "a */ #include <x> \\e": 1', 3, "'a */ #include <x> ?' cannot name a kind"),
    ("inputs:\n  jump: 0", 3, "from 1 to 255"),
    ("inputs:\n  jump: 1\n  duck: 1", 4, "the input jump has the id 1 too"),
    ("inputs:\n  say: {id: 1, members: {text: {type: string, max: 300}}}", 3, "the limit for each input is 256"),
    ("types:\n  a: {type: list, max: 2, of: b}\n  b: {type: struct, members: {c: a}}", 4, "the type a holds itself"),
    ("types:\n  int: bool", 3, "built-in"),
    (DOUBLING, 9, "the limit is 65536"),
    (CHAIN, 35, "more than 32 deep"),
    (NESTED, 12, "nested more than 8 deep"),
    (SCENERY, 6102, "passes its limit of 262144 bytes"),
    ("types:\n  hp: {type: string, max: 3}\n" + field("type: string, max: 4"), 5,
     "line 3 would both be called game_hp_t"),
]


class GenerateTest(ProgramTest):
    def generate(self, content, *arguments, language="c", status=0):
        path = self.write("game.yaml", content)
        self.run_of = self.ambit("generate", path, "--language", language, "--out", path.parent / "a" / "b",
                                 *arguments, status=status)
        return path.parent / "a" / "b"

    def header_of(self, content):
        return (self.generate(content) / "game_schema.h").read_text()

    def test_mistake_gets_its_line_and_cause_and_nothing_is_written(self):
        cases = [(f"version: 1\n{text}\n", *rest) for text, *rest in MISTAKES]
        cases += [("", 1, "empty"), ("kinds: {}", 1, "needs `version: 1`"), ("#\nversion: 2\nnew: 1", 2, "version 2"),
                  (b"version: 1\n# caf\xe9 noir\n", 2, "save the file as UTF-8"), ("#" * 5_000_000, 1, "more than")]
        for text, line, cause in cases:
            with self.subTest(cause):
                folder = self.generate(text, status=1)
                self.assertRegex(self.run_of.stderr, rf"^\S+/game\.yaml:{line}: [^\n]+\n$")
                self.assertIn(cause, self.run_of.stderr)
                self.assertFalse(folder.exists())

    def test_file_gives_the_same_code_however_it_is_saved(self):
        respelled = SAMPLE
        for plain, other in (("true", "True"), ("sampled: True", "sampled: yes"), ("70000", "70_000"), ("255", "0xFF"),
                             ("0.00001", "1e-5"), ("max: 100}", "Max: +100.0}"), ("rocket_launcher", "RocketLauncher"),
                             ("is_lit", "is-lit"), ("type: int", "type:\t'Int'"), ("owner", "OWNER")):
            self.assertIn(plain, respelled)
            respelled = respelled.replace(plain, other)
        expected = self.header_of(SAMPLE)
        for content in (SAMPLE.encode("utf-8-sig"), SAMPLE.encode("utf-16"), SAMPLE.replace("\n", "\r\n"), respelled,
                        SAMPLE.replace("\n", "\r"), f"%YAML 1.1\n---\n{SAMPLE}...\n", SAMPLE + "---\n", SAMPLE.strip()):
            self.assertEqual(self.header_of(content), expected)

    def test_what_is_empty_may_be_spelled_in_any_way(self):
        schema = "version: 1\nfields: X\nkinds: {a: {id: 1, fields: X}}\nevents: {b: {id: 1, members: X}}"
        expected = self.header_of("version: 1\nkinds: {a: 1}\nevents: {b: 1}")
        for empty in ("", "{}", "[]", "~", "null"):
            self.assertEqual(self.header_of(schema.replace("X", empty)), expected)

    def test_c_compiles_strictly_as_c_and_cpp_with_the_headers_of_one_library(self):
        for schema in (SAMPLE, AWKWARD, "version: 1"):
            folder = self.generate(schema)
            for end in ("worker", "client"):
                source = folder / f"{end}.c"
                source.write_text("".join(f"#include <{name}.h>\n" for name in ("assert", "errno", "stdio", "unistd"))
                                  + f'#include "game_{end}.h"\n')
                for compiler in (["cc", "-std=gnu11"], ["c++", "-xc++", "-std=c++20"]):
                    command = [*compiler, *STRICT, *INCLUDES, f"-I{ROOT}/{end}_api/include", "-fsyntax-only", source]
                    result = subprocess.run(command, capture_output=True, text=True)
                    self.assertEqual(result.returncode, 0, result.stderr)

    def test_thousands_of_kinds_cost_a_line_each_or_two_in_all(self):
        plain = len(self.header_of("version: 1\nkinds: {rock: {id: 1, count: 2}}").splitlines())
        self.assertEqual(len(self.header_of("version: 1\nkinds: {rock: {id: 1, count: 60000}}").splitlines()), plain)
        named = self.header_of("version: 1\nkinds:\n" + "".join(f"  rock_{n}: {n}\n" for n in range(5000)))
        self.assertIn("GAME_KIND_ROCK_4999 = 4999,", named)
        self.assertLess(len(named.splitlines()), 2 * 5000)

    def test_compatible_with_names_a_conflict(self):
        released = self.write("released.yaml", SAMPLE)
        self.generate(SAMPLE.replace("  crate: 4\n", "  barrel: 5\n"), "--compatible-with", released)
        self.generate(SAMPLE.replace("max: 999", "max: 500"), "--compatible-with", released, status=1)
        self.assertIn("the field inventory[].count is an int from 0 to 500 in", self.run_of.stderr)

    def test_compatible_with_works_alone(self):
        released = self.write("released.yaml", SAMPLE)
        self.ambit("generate", released, "--compatible-with", released)
        changed = self.write("changed.yaml", SAMPLE.replace("max: 999", "max: 500"))
        self.assertIn("inventory", self.ambit("generate", changed, "--compatible-with", released, status=1).stderr)
        self.ambit("generate", released, "--compatible-with", released, "--language", "c", status=2)

    def test_find_takes_a_const_map(self):
        folder = self.generate("version: 1\n" + field("type: map, max: 3, key: entity, of: bool"))
        source = '#include "game_schema.h"\nbool has(const game_hp_t *map) { return game_hp_find(map, 1); }\n'
        subprocess.run(["cc", *STRICT, *INCLUDES, f"-I{folder}", "-fsyntax-only", "-xc", "-"], input=source, text=True,
                       check=True)

    def test_the_c_of_the_page_on_lag_compensation_compiles(self):
        page = (ROOT / "docs/lag-compensation.md").read_text()
        schema, *blocks = re.findall(r"^```(?:yaml|c)\n(.*?)^```", page, re.M | re.S)
        includes = [f"-I{self.generate(schema)}", *(f"-I{ROOT}/{end}_api/include" for end in ("worker", "client"))]
        subprocess.run(["cc", "-Wall", "-Wextra", "-Werror", *INCLUDES, *includes, "-fsyntax-only", "-xc", "-"],
                       input="".join(blocks), text=True, check=True)

    def test_wrong_calls(self):
        for name in ("9lives", "a b", "../x", "ambit", "Ambit_game"):
            self.generate(SAMPLE, "--name", name, status=2)
        self.generate(SAMPLE, language="cobol", status=2)
        missing = self.ambit("generate", "/missing.yaml", "--language", "c", "--out", "x", status=1)
        self.assertIn("cannot open", missing.stderr)
        blocked = self.write("file", "")
        self.ambit("generate", self.write("g.yaml", SAMPLE), "--language", "c", "--out", blocked / "x", status=1)
