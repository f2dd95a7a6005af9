"""The installed Windows libraries, as a game outside the checkout uses them."""

import re
import tempfile
from pathlib import Path

import coins
from commands import output_of
from harness import BIN, ROOT, free_address
from toolchains import cross_build, wine

LIBRARIES = ("grid", "token", "worker", "client")
GAME = """
cmake_minimum_required(VERSION 3.22)
project(game C)
find_package(ambit 0.2 REQUIRED COMPONENTS static)
foreach(kind worker client worker_static client_static)
    string(REGEX MATCH "^[a-z]+" name ${kind})
    add_executable(${kind} ${name}.c)
    target_link_libraries(${kind} PRIVATE ambit::${kind})
    ambit_generate(${kind} coins.yaml)
endforeach()
set_target_properties(worker client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_PREFIX_PATH}/bin)
"""


class InstalledTest(coins.CoinsTest):
    @classmethod
    def setUpClass(cls):
        cls.wine, build = wine(), cross_build("windows")
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.game = Path(folder.name)
        cls.bin = cls.game / "ambit/bin"
        output_of("cmake", "--install", build, "--prefix", cls.bin.parent)
        for source in (coins.WORKER, coins.CLIENT, coins.SCHEMA):
            (cls.game / source.name).write_text(source.read_text())
        (cls.game / "CMakeLists.txt").write_text(GAME)
        output_of("cmake", "-S", cls.game, "-B", cls.game / "build", "-G", "Ninja", "--toolchain",
                  ROOT / "deploy/cmake/windows.cmake", f"-DCMAKE_PREFIX_PATH={cls.bin.parent}",
                  f"-DAMBIT_COMMAND={BIN / 'ambit'}")
        output_of("cmake", "--build", cls.game / "build")

    def headers(self, library):
        return output_of("x86_64-w64-mingw32-objdump", "-p", self.bin / f"ambit_{library}.dll")

    def test_a_game_on_the_dlls_plays_through_a_linux_gateway(self):
        self.assert_plays(self.gateway(), [self.wine, self.bin / "worker.exe"], [self.wine, self.bin / "client.exe"])

    def test_a_game_on_the_static_libraries_plays_and_finds_its_gateway_by_name(self):
        worker, client = (self.game / f"build/{name}_static.exe" for name in ("worker", "client"))
        self.assert_plays(self.gateway(), [self.wine, worker], [self.wine, client], host="localhost")

    def test_a_worker_says_that_its_gateway_is_down_and_links_once_it_is_up(self):
        address = free_address()
        worker = self.start(self.wine, self.bin / "worker.exe", address)
        self.addCleanup(worker.stop, status=None)
        worker.wait_for_log("(?i)refused")
        self.gateway({"listen.workers": address}).wait_for_stats(workers=1)

    def test_each_dll_exports_what_its_linux_library_does(self):
        recorded = [line.split() for line in (ROOT / "tests/package/exported_symbols.txt").read_text().splitlines()]
        for library in LIBRARIES:
            self.assertEqual(sorted(re.findall(r"^\t\[ *\d+\] (\w+)$", self.headers(library), re.MULTILINE)),
                             sorted(symbol for owner, symbol in recorded if owner == library))

    def test_the_dlls_need_nothing_but_windows(self):
        for library in LIBRARIES:
            needed = set(re.findall(r"DLL Name: (\w+)", self.headers(library)))
            self.assertLessEqual(needed, {"ADVAPI32", "KERNEL32", "msvcrt", "WS2_32"})
