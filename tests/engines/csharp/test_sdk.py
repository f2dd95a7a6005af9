"""The C# SDK's package on three runtimes, and in a new project. One file, so that there is one build."""

import functools
import json
import re
import shutil
import signal
import tempfile
import zipfile
from pathlib import Path

import shop
from commands import output_of
from dotnet import build, dotnet, lay_out
from harness import BIN, ROOT, ProgramTest, free_address
from toolchains import toolchain, wine

SAMPLE = ROOT / "sdk/csharp/sample"
NO_SOURCES = "<configuration><packageSources><clear/></packageSources></configuration>"
ENUM_VALUES = {"pistol": "Pistol", "rifle": "Rifle", "rocket_launcher": "RocketLauncher", "red": "Red", "blue": "Blue"}


@functools.cache
def package():
    return build(BIN.parent / "csharp", ("windows", "arm64"))


def without_spelling(value):
    """Enum values and members as any language writes them."""
    if isinstance(value, dict):
        return {name.replace("_", "").lower(): without_spelling(part) for name, part in value.items()}
    if isinstance(value, list):
        return [without_spelling(part) for part in value]
    return ENUM_VALUES.get(value, value)


class InAFolder(ProgramTest):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="ambit-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)


class OnEveryRuntime:
    def program(self, *natives):
        return [*self.runner(), lay_out(package(), self.folder / "app", *natives)]

    def test_the_shop_loses_nothing_in_a_drain(self):
        program = self.program(self.native)
        self.assert_shops([*program, "shop-worker"], [*program, "shop-client"])

    def test_a_worker_and_a_client_pass_their_checks(self):
        gateway = self.gateway({"world.rotation": "yaw", "world.exit_margin": 1, "world.linger": 0.1})
        checks = self.start(*self.program(self.native), "game", gateway.workers, gateway.clients).wait()
        self.assertRegex(checks.stdout, r"^[1-9]\d+ checks passed")

    def test_typed_values_are_those_of_the_vectors(self):
        vectors = json.loads((ROOT / "tests/schema/vectors.json").read_text())["values"]
        lines = "".join(f"{each['section']} {each['name']} {each['hex']}\n" for each in vectors)
        results = self.start(*self.program(self.native), "vectors", stdin=lines).wait().json_lines()
        for vector, result in zip(vectors, results, strict=True):
            self.assertEqual(without_spelling(result["value"]), without_spelling(vector["value"]))
            self.assertEqual(result["hex"], vector["hex"])

    def test_a_missing_native_library_is_named(self):
        failed = self.start(*self.program(), "shop-worker", free_address()).wait(1)
        self.assertRegex(failed.stderr, r"^System.DllNotFoundException: .*ambit_native")


class LinuxTest(OnEveryRuntime, InAFolder, shop.ShopTest):
    native = "linux-x64"

    def runner(self):
        return [dotnet()]


class WindowsTest(OnEveryRuntime, InAFolder, shop.ShopTest):
    native = "win-x64"

    def runner(self):
        toolchain("windows")
        return [wine(), toolchain("dotnet_windows") / "runtime/dotnet/dotnet.exe"]


class MonoTest(OnEveryRuntime, InAFolder, shop.ShopTest):
    native = "linux-x64"

    def runner(self):
        return [toolchain("mono") / "runtime/bin/mono"]

    def test_every_method_compiles_ahead_of_time(self):
        assembly = lay_out(package(), self.folder / "app").with_name("Ambit.dll")
        output = output_of(*self.runner(), "--aot=full,asmonly,stats", assembly)
        compiled, methods = re.search(r"Compiled: (\d+)/(\d+)", output).groups()
        self.assertEqual(compiled, methods, output)


class PackagesTest(InAFolder):
    def test_the_nuget_package_has_a_library_for_each_platform(self):
        for platform in ("windows", "arm64"):
            toolchain(platform)
        with zipfile.ZipFile(package()) as archive:
            for name, elf_machine in (("x64", 62), ("arm64", 183)):
                self.assertEqual(archive.read(f"runtimes/linux-{name}/native/libambit_native.so")[18], elf_machine)
            self.assertEqual(archive.read("runtimes/win-x64/native/ambit_native.dll")[:2], b"MZ")

    def test_the_unity_package_has_the_same_assembly_and_version(self):
        unity = package().with_name("com.ambit.sdk")
        with zipfile.ZipFile(package()) as archive:
            for packed, copy in (("lib/netstandard2.1", "Ambit.dll"),
                                 ("runtimes/linux-x64/native", "x86_64/libambit_native.so")):
                self.assertTrue(archive.read(f"{packed}/{Path(copy).name}") ==
                                (unity / "Runtime/Plugins" / copy).read_bytes(), copy)
        version = re.search(r"project\(ambit VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
        self.assertEqual(package().name, f"Ambit.{version}.nupkg")
        self.assertEqual(json.loads((unity / "package.json").read_text())["version"], version)

    def test_two_players_see_each_other_in_a_new_project_that_follows_the_page(self):
        page = (ROOT / "docs/csharp.md").read_text()
        self.assertIn((SAMPLE / "Program.cs").read_text(), page)
        self.assertIn((SAMPLE / "plaza.yaml").read_text(), page)
        shutil.copytree(package().parent, self.folder / "ambit/build/csharp/packages")
        shutil.copytree(SAMPLE, self.folder / "ambit/sdk/csharp/sample")
        (self.folder / "nuget.config").write_text(NO_SOURCES)
        steps = re.search(r"```sh\n(dotnet new .*?)```", page, re.DOTALL)[1]
        output_of("sh", "-ec", f'PATH="{dotnet().parent}:{BIN}:$PATH"\n{steps}', cwd=self.folder,
                  env={"NUGET_PACKAGES": str(self.folder / "cache")})

        gateway, game = self.gateway(), [dotnet(), self.folder / "Plaza/out/Plaza.dll"]
        self.addCleanup(self.start(*game, "serve", gateway.workers).stop, signal.SIGKILL, status=None)
        gateway.wait_for_stats(workers=1)
        ada, ben = (self.start(*game, "play", gateway.clients, *player) for player in ((1, "Ada"), (2, "Ben")))
        for player, line in ((ada, "Ada sees Ben at x = 2"), (ben, "Ben sees Ada at x = 1")):
            self.addCleanup(player.stop, signal.SIGKILL, status=None)
            self.assertIn(line, page)
            player.wait_until(lambda: line in player.stdout, line)
