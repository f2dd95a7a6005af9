"""`cmake --install`, as its users meet it."""

import os
import re
import signal
import subprocess
import sys

import interface
from commands import output_of
from harness import free_address
from installation import BUILD, LIBRARIES, ROOT, OutsideTest


class InstalledTest(OutsideTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        output_of("cmake", "--install", BUILD, "--prefix", cls.folder / "first-place")
        cls.prefix = (cls.folder / "first-place").rename(cls.folder / "moved")
        cls.lib = next(cls.prefix.rglob("libambit_grid.so")).parent
        cls.headers = sorted((cls.prefix / "include/ambit").iterdir())

    def symbols(self, library, *options):
        lines = output_of("nm", "--defined-only", "--portability", *options, self.lib / library).splitlines()
        return sorted(line.split()[0] for line in lines if not line.endswith(":"))

    def exported(self):
        return [(name, symbol) for name in LIBRARIES for symbol in self.symbols(f"libambit_{name}.so", "--dynamic")]

    def pkg_config(self, *options):
        path = f"{self.lib}/pkgconfig:{os.environ.get('PKG_CONFIG_PATH', '')}"
        return output_of("pkg-config", *options, "ambit-worker", "ambit-client", env={"PKG_CONFIG_PATH": path}).split()

    def test_the_exported_symbols_are_the_recorded_ones(self):
        record = ROOT / "tests/package/exported_symbols.txt"
        lines = [f"{name} {symbol}" for name, symbol in self.exported()]
        if os.environ.get("RECORD_SYMBOLS"):
            record.write_text("\n".join(lines) + "\n")
        recorded = set(record.read_text().splitlines())
        self.assertEqual(recorded - set(lines), set(), "removing a symbol breaks existing programs")
        self.assertEqual(set(lines) - recorded, set(), "run again with RECORD_SYMBOLS=1 to add these")

    def test_layouts_constants_and_signatures_are_the_recorded_ones(self):
        if sys.maxsize < 2**32:
            self.skipTest("the record is of 64-bit machines")
        record = ROOT / "tests/package/interface.txt"
        facts = interface.measure(self.prefix / "include", self.folder)
        if os.environ.get("RECORD_SYMBOLS"):
            record.write_text("".join(f"{name}: {fact}\n" for name, fact in facts.items()))
        recorded = interface.parse(record.read_text())
        self.assertEqual(recorded, facts, "a change needs a new minor version; then run with RECORD_SYMBOLS=1")

    def test_each_minor_release_has_its_own_soname_and_cmake_version(self):
        version = re.search(r"\d+\.\d+", output_of(self.prefix / "bin/ambit", "--version"))[0]
        for name in LIBRARIES:
            dynamic = output_of("readelf", "--dynamic", self.lib / f"libambit_{name}.so")
            self.assertIn(f"soname: [libambit_{name}.so.{version}]", dynamic)
        project = self.folder / "versions"
        project.mkdir()
        (project / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.22)\nproject(versions C)\n"
            f"foreach(version 0.1 {version})\nfind_package(ambit ${{version}} QUIET)\n"
            'message(STATUS "${version}: ${ambit_FOUND}")\nendforeach()\n'
        )
        found = output_of("cmake", "-S", project, "-B", project / "build", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assertIn(f"-- 0.1: 0\n-- {version}: 1\n", found)

    def test_every_call_refuses_a_struct_of_another_size(self):
        program = self.folder / "other_release"
        flags = [*self.pkg_config("--cflags", "--libs"), f"-Wl,-rpath,{self.lib}"]
        output_of("cc", ROOT / "tests/package/other_release.c", "-o", program, *flags)
        facts = interface.measure(self.prefix / "include", self.folder)
        with_size = {name.removesuffix(".size") for name, fact in facts.items() if name.endswith(".size") and
                     fact == "uint32_t of 4 at 0"}
        errors = output_of(program, free_address()).splitlines()
        self.assertCountEqual(errors, [f"{name} ESIZE ESIZE" for name in with_size])

    def test_no_function_is_variadic_or_returns_a_struct_with_a_size(self):
        facts = interface.measure(self.prefix / "include", self.folder)
        for _, symbol in self.exported():
            self.assertNotIn("...", facts[symbol])
            self.assertNotIn(facts[symbol].split(" (")[0] + ".size", facts, symbol)
        embedded = [name for name, fact in facts.items() if "." in name and fact.split()[0] + ".size" in facts]
        self.assertEqual(embedded, [], "a struct with a size cannot stand inside another")

    def test_exactly_the_functions_of_the_headers_are_exported(self):
        text = "".join(header.read_text() for header in self.headers)
        declared = re.findall(r"^AMBIT_API [^(;]*\b(ambit_\w+)\(", text, re.MULTILINE)
        self.assertCountEqual(declared, [symbol for _, symbol in self.exported()])

    def test_static_libraries_take_no_name_from_their_user(self):
        for name in LIBRARIES:
            symbols = self.symbols(f"libambit_{name}.a", "--extern-only")
            self.assertEqual([symbol for symbol in symbols if not re.match(r"(amb|ambit)_", symbol, re.I)], [])

    def test_a_client_needs_neither_libuv_nor_protobuf(self):
        for library in ("libambit_client.so", "libambit_token.so"):
            needed = output_of("readelf", "--dynamic", self.lib / library)
            self.assertIn("libsodium", needed)
            self.assertNotRegex(needed, "libuv|protobuf|wslay")

    def test_the_c_of_the_manual_compiles(self):
        generating = ("tutorial", "schema", "lag-compensation")  # these have tests of their own
        pages = [page for page in sorted(ROOT.glob("docs/*.md")) if page.stem not in generating]
        blocks = [block for page in pages for block in re.findall(r"^```c\n(.*?)^```", page.read_text(), re.M | re.S)]
        self.assertGreater(len(blocks), 5)
        source = [(ROOT / "tests/package/snippets.h").read_text()]
        for number, block in enumerate(blocks):
            body = f"switch (event->type) {{ {block} default:; }}" if block.startswith("case") else block
            source.append(f"int snippet_{number}(void) {{\n{body}\nreturn 0; }}")
        flags = ["-std=c11", "-Wall", "-Werror", "-Wno-unused", "-fsyntax-only", f"-I{self.prefix}/include"]
        output_of("cc", *flags, "-xc", "-", input="\n".join(source))

    def test_the_tutorial_can_be_followed_in_an_empty_folder(self):
        home = self.folder / "home"
        (home / "game").mkdir(parents=True)
        (home / ".local").symlink_to(self.prefix)
        page = (ROOT / "docs/tutorial.md").read_text().split("Leave `--dev` behind")[0]
        for section in page.split("\n## "):
            if name := re.search(r"Put [^.`]* in `([\w.]+)`", section):
                pieces = re.findall(r"^```(?:c|yaml)\n(.*?)^```", section, re.M | re.S)
                (home / "game" / name[1]).write_text("\n".join(pieces))
        commands = re.findall(r"^(?:export|ambit generate|cc) .*", page, re.M)
        output_of("bash", "-ec", "\n".join(commands), cwd=home / "game", env={"HOME": str(home)})

        gateway = self.gateway()
        worker = self.start(home / "game/worker", gateway.workers)
        self.addCleanup(worker.stop, status=-signal.SIGTERM)
        arguments, printed = re.search(r"^\$ ambit ([^\n]*) \| \./client\n(.*?)^```", page, re.M | re.S).groups()
        token = output_of(self.prefix / "bin/ambit", *arguments.split(), "--gateway", gateway.clients)
        self.assertEqual(self.start(home / "game/client", stdin=token).wait().stdout, printed)

    def test_each_header_compiles_alone_as_c11_and_as_cpp(self):
        for language in (["cc", "-xc", "-std=c11"], ["c++", "-xc++", "-std=c++11"]):
            flags = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", "-fsyntax-only"]
            output_of(*language, *flags, f"-I{self.prefix}/include", *self.headers)

    def test_cpp_links_every_function(self):
        source = [f"#include <ambit/{header.name}>" for header in self.headers]
        source += [f"auto *use_{symbol} = &{symbol};" for _, symbol in self.exported()] + ["int main() {}"]
        flags = self.pkg_config("--cflags", "--libs")
        output_of("c++", "-xc++", "-", "-o", self.folder / "cpp", *flags, input="\n".join(source))

    def test_a_cmake_project_plays_with_the_shared_libraries(self):
        build = self.build_game("shared", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assert_plays(build / "game", shared=True)

    def test_a_cmake_project_plays_with_the_static_libraries(self):
        build = self.build_game("static", f"-DCMAKE_PREFIX_PATH={self.prefix}", "-DAMBIT_COMPONENTS=static")
        self.assert_plays(build / "game_static", shared=False)

    def test_an_unknown_component_is_named(self):
        with self.assertRaisesRegex(AssertionError, "no component 'server'"):
            self.build_game("unknown", f"-DCMAKE_PREFIX_PATH={self.prefix}", "-DAMBIT_COMPONENTS=server")

    def test_a_pkg_config_project_plays_with_the_shared_libraries(self):
        program = self.folder / "pkg-config-shared"
        flags = self.pkg_config("--cflags", "--libs")
        output_of("cc", self.game / "game.c", "-o", program, *flags, f"-Wl,-rpath,{self.lib}")
        self.assert_plays(program, shared=True)

    def test_a_pkg_config_project_plays_with_the_static_libraries(self):
        program = self.folder / "pkg-config-static"
        flags = self.pkg_config("--cflags", "--libs", "--static")
        flags = [re.sub(r"^-l(ambit_\w+)", r"-l:lib\1.a", flag) for flag in flags]
        output_of("cc", self.game / "game.c", "-o", program, *flags)
        self.assert_plays(program, shared=False)

    def test_the_installed_schemas_compile(self):
        schemas = self.prefix / "share/ambit/proto"
        output_of("protoc-c", f"--proto_path={schemas}", f"--c_out={self.folder}", schemas / "worker_link.proto")
        self.assertTrue((self.folder / "worker_link.pb-c.h").exists())

    def test_the_installed_programs_run_the_demo(self):
        demo = output_of(self.prefix / "bin/ambit-demo", "--for", 3, cwd=self.folder, stdin=subprocess.DEVNULL)
        self.assertRegex(demo, r"[1-9][\d,]* (updates|entities)")
