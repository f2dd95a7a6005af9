"""The package as a user gets it, in an empty project outside the checkout."""

import re
import shutil
import signal

from commands import output_of
from harness import ROOT, ProgramTest
from python_sdk import SDK, library, python

MANUAL = (ROOT / "docs/python.md").read_text()
OFFLINE = ("--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check")
CLEAN = {"PYTHONPATH": "", "OPENBLAS_NUM_THREADS": "1"}
NEEDED = ("CMakeLists.txt", "LICENSE", "base", "grid", "proto", "worker_api", "client_api", "deploy/cmake", "tools",
          "sdk/CMakeLists.txt", "sdk/python")
BUILT = shutil.ignore_patterns("node_modules", "build")
WATCHER = """import ambit, sys, time
client = ambit.Client(sys.argv[1], connect_timeout_s=60)
while True: client.poll(); time.sleep(0.05)"""


class Package(ProgramTest):
    def setUp(self):
        self.project = self.write("game.yaml", re.search(r"```yaml\n(.*?)```", MANUAL, re.S)[1]).parent
        output_of(python(), "-m", "venv", "--system-site-packages", "--without-pip", self.project / "venv")
        self.python = self.project / "venv/bin/python"
        self.checkout = self.project / "checkout"
        self.checkout.mkdir()
        for name in NEEDED:
            (self.checkout / name).parent.mkdir(exist_ok=True)
            if (ROOT / name).is_file():
                shutil.copy(ROOT / name, self.checkout / name)
            else:
                shutil.copytree(ROOT / name, self.checkout / name, ignore=BUILT)

    def pip(self, *arguments, **env):
        output_of(self.python, "-m", "pip", *arguments, *OFFLINE, env={**CLEAN, **env}, cwd=self.project)

    def run_until_killed(self, *arguments):
        process = self.start(self.python, *arguments, env=CLEAN)
        self.addCleanup(process.stop, signal.SIGKILL, status=None)
        return process

    def test_the_wheel_carries_its_library_and_runs_the_sample(self):
        self.pip("wheel", "--no-deps", self.checkout / "sdk/python", AMBIT_LIBRARY=str(library()))
        (wheel,) = self.project.glob("ambit_sdk-*-py3-none-linux_*.whl")
        shutil.rmtree(self.checkout)
        self.pip("install", wheel)
        self.assertTrue(list(self.project.glob("venv/lib/*/site-packages/ambit/py.typed")))

        gateway = self.gateway({"world.radius": 1024, "gateway.overload_after": 0})
        sample = self.start(self.python, shutil.copy(SDK / "examples/agents.py", self.project), "--gateways",
                            gateway.workers, env=CLEAN)
        token = self.ambit("token", "--dev", "--player", 99999, "--start", "0,3000,0", "--gateway", gateway.clients)
        self.run_until_killed("-c", WATCHER, token.stdout)
        sample.wait_until(lambda: gateway.stats()["entities"] == 50_000, "all the agents")
        sample.wait_until(lambda: re.search(r" ([2-9]\d|\d{3,}) ill", sample.stdout), "the illness to spread")
        sample.stop(signal.SIGINT)
        gateway.wait_for_stats(entities=0)

    def test_it_installs_from_git_and_the_two_players_of_the_manual_see_each_other(self):
        for arguments in (["init"], ["add", "."], ["commit", "--message", "Ambit"]):
            output_of("git", "-C", self.checkout, "-c", "user.name=Test", "-c", "user.email=a@example.org", *arguments)
        self.pip("install", f"git+file://{self.checkout}#subdirectory=sdk/python", CMAKE_BUILD_TYPE="None")  # at -O0
        shutil.rmtree(self.checkout)

        gateway = self.gateway()
        self.ambit("generate", self.project / "game.yaml", "--language", "python", "--out", self.project)
        for name, text in zip(("worker.py", "player.py"), re.findall(r"```python\n(.*?)```", MANUAL, re.S)):
            text = text.replace("127.0.0.1:7400", gateway.clients).replace("127.0.0.1:7401", gateway.workers)
            (self.project / name).write_text(text)
        self.run_until_killed(self.project / "worker.py").wait_until(lambda: gateway.stats()["workers"], "a link")
        ada, bob = (self.run_until_killed(self.project / "player.py", *who) for who in ((1, "Ada"), (2, "Bob")))
        ada.wait_until(lambda: re.search(r"Ada sees Bob at x = [1-9]", ada.stdout), "Bob to walk")
        bob.wait_until(lambda: re.search(r"Bob sees Ada at x = [1-9]", bob.stdout), "Ada to walk")
