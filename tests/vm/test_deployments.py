"""The .deb under systemd, and the chart's pods under a kubelet, while clients play. One guest serves both."""

import contextlib
import ctypes
import json
import os
import platform
import re
import tempfile
import urllib.request
from pathlib import Path

import node
from cluster import Cluster
from commands import output_of, skip, system_tool
from game import WORKERS, Game
from guest import GUEST_IP, HOST_IP, Guest, lay_cable, root_with
from harness import BIN, DIRECT, ROOT, ProgramTest, wait_for
from network import leave_the_machines_network
from outside_tools import conda_tool
from release import CHART, NAME, is_draining

HTTP_TOKEN = "the-tests-http-token"
# An emulated machine is slow, and stalls.
SETTINGS = {"threads": 1, "overload_after": 0, "worker_timeout": 60}


def known_secret(function):
    """The fleet tests' programs use those of --dev."""
    call = ctypes.CDLL(str(next(BIN.parent.rglob("libambit_token.so"))))[function]
    call.restype = ctypes.c_char_p
    return call().decode()


def ask_gateway(host, path, body=None):
    """The JSON of the answer, or nothing."""
    headers = {"Authorization": f"Bearer {HTTP_TOKEN}", "Content-Type": "application/json"}
    with contextlib.suppress(OSError):
        with DIRECT.open(urllib.request.Request(f"http://{host}:7402{path}", body, headers), timeout=10) as response:
            return json.load(response)
    return {}


class DeploymentsTest(ProgramTest):
    @classmethod
    def setUpClass(cls):
        if os.geteuid() != 0 or platform.machine() != "x86_64":
            skip("making the virtual machine needs root, on x86-64")
        system_tool("qemu-system-x86_64")
        conda_tool("helm"), conda_tool("kubelet", "kubernetes-node")  # while there is a network to fetch them over
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="ambit-vm-")))
        payload = folder / "mnt"
        payload.mkdir()
        output_of("cpack", "--config", BIN.parent / "CPackConfig.cmake", "-B", folder, cwd=folder)
        package = next(folder.glob("ambit_*.deb")).rename(payload / "ambit.deb")
        root = root_with(output_of("dpkg-deb", "--field", package, "Depends").strip())
        cls.secrets = {"key": known_secret("ambit_dev_key"), "worker-secret": known_secret("ambit_dev_secret"),
                       "http-token": HTTP_TOKEN}

        leave_the_machines_network()
        lay_cable()
        cls.cluster = cls.enterClassContext(Cluster(HOST_IP)).start()
        node.pack(cls.cluster, package, payload, folder)
        cls.guest = cls.enterClassContext(Guest()).boot(root, payload, folder)

    @contextlib.contextmanager
    def showing_on_failure(self, script):
        try:
            yield
        except AssertionError:
            print(self.guest.run(f"{script} || true"), flush=True)
            raise

    def test_a_package_serves_reloads_and_drains_under_systemd(self):
        steps = re.search(r"```sh\n(useradd.*?)```", (ROOT / "docs/deploying.md").read_text(), re.DOTALL)[1]
        preparation, start = steps.strip().rsplit("\n", 1)
        tuning = "".join(f"\\n{key} = {value}" for key, value in SETTINGS.items())
        journal = "journalctl --no-pager --output=cat --unit=ambit-gateway"
        with self.showing_on_failure(journal):
            self.guest.run(f"""dpkg --install /mnt/ambit.deb
                {preparation}
                sed -i 's/127.0.0.1/{GUEST_IP}/; s/^.gateway.$/&{tuning}/' /etc/ambit/gateway.ini
                {start}""")
            self.guest.wait_for_output(journal, "ready: ")

            # Nothing below works unless the reload takes these.
            for name, secret in self.secrets.items():
                self.guest.run(f"echo {secret} >/etc/ambit/{name}")
            self.guest.run("systemctl reload ambit-gateway")
            other = self.gateway({"world.edge": 64, "world.planar": True, "gateway.overload_after": 0})
            game = Game(self, f"{GUEST_IP}:7401,{other.workers}")
            wait_for(lambda: ask_gateway(GUEST_IP, "/stats").get("workers") == WORKERS, "workers", period_s=1)
            game.log_in(f"{GUEST_IP}:7400,{other.clients}")

            with game.unharmed_by("systemctl stop"):
                self.guest.run("systemctl stop ambit-gateway")
            self.assertRegex(self.guest.run(journal), r"(?s)draining [1-9]\d* clients.*with 0 clients left")
            self.assertEqual(self.guest.run("systemctl show --value --property=Result ambit-gateway"), "success\n")

    def deploy(self, tag, replicas, state="ready"):
        """Returns when the pods are as asked, and their containers are "started" or "ready"."""
        values = {
            "image": {"repository": node.IMAGE, "tag": tag}, "replicas": replicas,
            "settleSeconds": 2, "probeTimeoutSeconds": 120,
            "clients": {"services": 2}, "resources": {"requests": {"cpu": "100m"}},
            "settings": {"gateway": SETTINGS, "world": {"planar": True, "tick_rate": 5}},
        }
        output_of(conda_tool("helm"), "upgrade", "--install", "game", CHART, "--values=-", input=json.dumps(values),
                  env=self.cluster.env)
        self.wait_for_pods(tag, replicas, state)

    def wait_for_pods(self, tag, replicas, state):
        def is_done():
            pods = self.cluster.named("/api/v1/namespaces/default/pods").values()
            return [not is_draining(pod) and pod["spec"]["containers"][0]["image"].endswith(tag) and any(
                status[state] for status in pod["status"].get("containerStatuses", [])
            ) for pod in pods] == [True] * replicas

        wait_for(is_done, lambda: f"the pods:\n{self.cluster.kubectl('get', 'pods,events')}", period_s=2)

    def test_players_play_through_a_rolling_upgrade_of_pods_and_a_scaling_down(self):
        logs = "journalctl --no-pager --output=cat --lines=15 --unit='kube*'; tail --lines=15 /var/log/pods/*/*/*"
        with self.showing_on_failure(logs):
            node.join(self.cluster, self.guest)
            self.cluster.kubectl("label", "namespace", "default", "pod-security.kubernetes.io/enforce=restricted")
            self.cluster.call("POST", "/api/v1/namespaces/default/secrets",
                              {"metadata": {"name": "ambit"}, "stringData": self.secrets})
            self.deploy(node.TAGS[0], replicas=2, state="started")
            self.play_on_pods()

    def play_on_pods(self):
        game = Game(self, f"{NAME}:7401")
        self.wait_for_pods(node.TAGS[0], 2, "ready")
        pods = [f"{GUEST_IP}:{port}" for port in (30401, 30400)]
        named = wait_for(lambda: ask_gateway(f"{NAME}-http", "/v1/tokens", b'{"player": 1}').get("gateways"),
                         "a token", period_s=1)
        self.assertLessEqual(set(named), set(pods))
        game.log_in(",".join(pods))

        with game.unharmed_by("a rolling upgrade"):
            self.deploy(node.TAGS[1], replicas=2)
        with game.unharmed_by("scaling down"):
            self.deploy(node.TAGS[1], replicas=1)
