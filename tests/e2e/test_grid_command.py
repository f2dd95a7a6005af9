"""`ambit grid`, as people and as the vector checker use it."""

import subprocess
import sys
import unittest

from harness import BIN, ProgramTest, shared_file

PLANAR = "64 64 64 0 0 0 1"
VOLUMETRIC = "64 64 64 0 0 0 0"


class Batch(ProgramTest):
    def check_vectors(self, name):
        vectors = shared_file(f"vectors/{name}")
        command = [sys.executable, shared_file("vectors/check.py"), vectors, "--", BIN / "ambit", "grid", "--batch"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr[-2000:])
        print(f"{name}: {result.stdout.strip()}")

    def test_every_grid_vector_matches(self):
        self.check_vectors("grid.tsv")

    def test_every_bit_coordinate_vector_matches(self):
        self.check_vectors("bitcoord.tsv")

    def test_answers_worked_out_from_the_specification(self):
        cases = {
            "pack 1 -1 2": "000007ffffe00002",
            "unpack 800007ffffe00002": "1 -1 2",
            "isfar 8000000000000000": "1",
            "valid 64 nan 64 0 0 0 1": "0",
            "matches inf 64 64 0 0 0 1 inf 64 64 0 0 0 1": "0",
            f"region {PLANAR} 100 5 -30": "00000400001fffff",
            f"region {PLANAR} 1e300 0 0": "bffffc0000000000",
            f"coord {VOLUMETRIC} -1 64 1e9": "-1 1 1048575",
            f"bounds {PLANAR} 1": "0 -inf 64 64 inf 128",
            f"center {PLANAR} 1": "32 0 96",
            f"dist2 {PLANAR} 0 67 500 -4": "25",
            f"disc {PLANAR} 32 0 60 5": "2 0000000000000000 0000000000000001",
            f"box {PLANAR} 1 1 1 2 2 2": "1 0000000000000000",
            "snap 64 1000": "62.5",
            "resolve 0 1 1000 0 0 1": "62.5 64 64 -500 0 0 1",
            "coord 1.5": "22 030020 1.5",
            "coordmp -2.9 1 0": "14 0f00 -2",
            "vec3coord 0 0.01 0": "3 00 0 0 0",
            "normal -1": "12 ff0f -1",
            "vec3normal 0 0 -1": "3 04 0 0 -1",
        }
        answers = self.ambit("grid", "--batch", stdin="\n".join(cases)).stdout.splitlines()
        self.assertEqual(dict(zip(cases, answers)), cases)

    def test_a_byte_order_mark_comments_blank_lines_and_crlf_are_taken(self):
        run = self.ambit("grid", "--batch", stdin="\ufeff# keys\r\n\r\n  pack\t0 0 1 \r\n")
        self.assertEqual(run.stdout, "0000000000000001\n")

    def test_a_bad_line_is_named_and_the_answers_stay_in_step(self):
        cases = {
            "regoin 1": 'no query "regoin"',
            "pack 1 2": "takes 3 fields, not 2",
            "pack" + " 1" * 40: "takes 3 fields, not 40",
            "coord 1 2": "`coord v` takes 1",
            "pack 1 2 2147483648": "field 3 .* whole number",
            "pack 1 2 3\0 junk": "takes 3 fields",
            "unpack 00000000000000000": "16 hex digits",
            "valid 64 64 64 0 0 0 2": "field 7 .* 0 or 1",
            "snap 6,4 100": '"6,4" but must be a number',
            f"region {PLANAR} 0 nan 0": "field 9 .* finite",
            "region -64 64 64 0 0 0 1 0 0 0": "grid is invalid",
            f"disc {VOLUMETRIC} 0 0 0 20000": "more than 1000000 regions",
            "coord 16385": "under 16385",
            "normal 1e300": "at most 1",
            "snap 1 " + "1" * 5000: "longer than 4096 bytes",
        }
        run = self.ambit("grid", "--batch", stdin="\n".join([*cases, "isfar 0"]), status=1)
        self.assertEqual(run.stdout.split(), ["error"] * len(cases) + ["0"])
        for number, cause in enumerate(cases.values(), 1):
            self.assertRegex(run.stderr, f"line {number}: .*{cause}")


class Questions(ProgramTest):
    def test_a_position_and_its_key_show_the_same_region(self):
        shown = self.ambit("grid", "--at", "100,0,-30").stdout
        self.assertRegex(shown, "00000400001fffff\n.* 1,0,-1 near\n.* 64,-inf,-64 to 128,inf,0\n.* 96,0,-32\n")
        self.assertEqual(self.ambit("grid", "--key", "0x400001fffff").stdout, shown)

    def test_a_snapped_grid_reads_back_from_its_text(self):
        shown = self.ambit("grid", "--snap-cell", "1000", "--snap-centered", "--volumetric").stdout
        text = "volumetric edge=62.5,62.5,62.5 offset=-500,-500,-500"
        self.assertIn(text, shown)
        self.assertEqual(self.ambit("grid", "--grid", text).stdout, shown)

    def test_shapes_list_their_regions(self):
        self.assertRegex(self.ambit("grid", "--at", "32,0,32", "--radius", "40").stdout, r"^5 regions\n(.* near\n){5}$")
        self.assertIn("8 regions", self.ambit("grid", "--volumetric", "--box", "-1,-1,-1,1,1,1").stdout)

    def test_grids_are_compared(self):
        self.assertEqual(self.ambit("grid", "--compare", "planar edge=64").stdout, "equal\n")
        self.assertIn("not equal", self.ambit("grid", "--compare", "planar edge=64.0004").stdout)
        self.assertRegex(self.ambit("grid", "--compare", "planar edge=64.5", status=1).stderr, r"=64,.*=64\.5,")

    def test_help_lists_the_batch_queries(self):
        self.assertRegex(self.ambit("grid", "--help").stdout, r"(?s)--volumetric.*dist2 +GRID key x y z")

    def test_mistakes_are_explained(self):
        for arguments, status, cause in [
            ("--edge 0", 2, "above zero"),
            ("--edge 1,2", 2, "three as X,Y,Z"),
            ("--radius 5", 2, "needs --at"),
            ("--at 0,0,0 --radius -1", 2, "negative"),
            ("--at 0,0,0 --key 1", 2, "only one of"),
            ("--key xyz", 2, "hex digits"),
            ("--grid round", 2, "planar edge=64"),
            ("--batch --edge 8", 2, "its own grid"),
            ("--snap-cell 100 --offset 5", 2, "no --offset"),
            ("--key 200000", 1, "--volumetric"),
            ("--at 3e9,0,0", 1, "beyond the far band.*2147483648 m"),
            ("--volumetric --at 0,0,0 --radius 20000", 1, "more than 1000000 regions"),
        ]:
            with self.subTest(arguments):
                self.assertRegex(self.ambit("grid", *arguments.split(), status=status).stderr, cause)


if __name__ == "__main__":
    unittest.main()
