"""The libraries name a compiler's extensions, and a system's headers, only in the files that are there for it."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = {path.relative_to(ROOT).as_posix(): path.read_text()
           for top in ("base", "grid", "proto", "worker_api", "client_api") for path in (ROOT / top).rglob("*.[ch]")
           if not {"examples", "node_modules"} & set(path.parts)}


def files_with(pattern):
    return {path for path, text in SOURCES.items() if re.search(pattern, text)}


class Portability(unittest.TestCase):
    def test_extensions_that_msvc_refuses_stand_only_behind_a_test_of_the_compiler(self):
        self.assertEqual(files_with(r"\b(__builtin_\w+|__attribute__|__int128|__typeof__|__asm__|max_align_t;)"),
                         {"base/bytes.h", "base/compiler.h", "base/simd.h", "base/include/ambit/types.h"})

    def test_each_library_calls_the_system_in_one_file(self):
        self.assertEqual(files_with(r"#include <(sys/|netinet/|arpa/|unistd|pthread|poll|netdb|strings|win|ws2)"),
                         {"base/address.c", "client_api/transport/system_io.c", "worker_api/system/system_io.c"})
