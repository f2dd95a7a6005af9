"""A real Kubernetes control plane. It has no node unless a test joins one."""

import contextlib
import json
import secrets
import ssl
import subprocess
import tempfile
import urllib.error
import urllib.request
from pathlib import Path

from commands import output_of
from harness import free_address, free_port, wait_for
from outside_tools import conda_tool


class Cluster(contextlib.ExitStack):
    """etcd and the API server. The default namespace warns of any Pod Security breach."""

    SERVICE_RANGE = "198.18.0.0/20"

    def __init__(self, ip="127.0.0.1"):
        super().__init__()
        self.ip, self.port, self.token = ip, free_port(), secrets.token_hex()

    def start(self):
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="ambit-kubernetes-")))
        etcd, peer = f"http://{free_address()}", f"http://{free_address()}"
        output_of("openssl", "genrsa", "-out", self.folder / "accounts.key", 2048)
        (self.folder / "tokens.csv").write_text(f"{self.token},admin,1,system:masters\n")
        self.run("etcd", "--data-dir=etcd", "--unsafe-no-fsync", f"--listen-client-urls={etcd}",
                 f"--advertise-client-urls={etcd}", f"--listen-peer-urls={peer}",
                 f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}")
        self.run("kube-apiserver", f"--etcd-servers={etcd}", f"--bind-address={self.ip}", f"--secure-port={self.port}",
                 f"--advertise-address={self.ip}", "--endpoint-reconciler-type=none", "--cert-dir=certs",
                 "--token-auth-file=tokens.csv", "--service-account-issuer=https://localhost",
                 "--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key",
                 f"--service-cluster-ip-range={self.SERVICE_RANGE}",
                 "--disable-admission-plugins=TaintNodesByCondition")

        def is_ready():
            with contextlib.suppress(OSError, AssertionError):
                trust = ssl.create_default_context(cafile=self.folder / "certs/apiserver.crt")
                self.opener = urllib.request.build_opener(
                    urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust))
                labels = {"pod-security.kubernetes.io/warn": "restricted"}
                return self.call("PATCH", "/api/v1/namespaces/default", {"metadata": {"labels": labels}})

        wait_for(is_ready, lambda: f"the API server, which said:\n{self.log('kube-apiserver')}", 300, period_s=0.5)
        self.kubeconfig = self.folder / "kubeconfig"
        self.write_kubeconfig(self.kubeconfig, self.folder / "certs/apiserver.crt")
        self.env = {"KUBECONFIG": str(self.kubeconfig), "KUBECACHEDIR": str(self.folder / "cache"), "NO_PROXY": "*"}
        return self

    def write_kubeconfig(self, file, certificate):
        server = {"server": f"https://{self.ip}:{self.port}", "certificate-authority": str(certificate)}
        file.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "test", "user": {"token": self.token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        }))
        file.chmod(0o600)

    def run(self, name, *arguments, environment="kubernetes"):
        with open(self.folder / f"{name}.log", "w") as log:
            command = [conda_tool(name, environment), *arguments]
            process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, env={"GOGC": "400"})
        self.callback(process.wait)
        self.callback(process.kill)

    def run_controllers(self, *names):
        """Those that a StatefulSet and its Services need, and the named ones."""
        names = ["statefulset-controller", "serviceaccount-controller", "endpointslice-controller", *names]
        self.run("kube-controller-manager", "--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0",
                 f"--controllers={','.join(names)}", "--kube-api-qps=500", "--kube-api-burst=500")

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()[-2000:]

    def call(self, method, path, body=None):
        kind = "merge-patch+json" if method == "PATCH" else "json"
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": f"application/{kind}"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"https://{self.ip}:{self.port}{path}", data, headers, method=method)
        try:
            with self.opener.open(request, timeout=60) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            with error:
                raise AssertionError(f"{method} {path} gave {error.code}: {error.read().decode()}") from None

    def named(self, path):
        """The objects of a collection, by name."""
        return {item["metadata"]["name"]: item for item in self.call("GET", path)["items"]}

    def kubectl(self, *arguments, **options):
        return output_of(conda_tool("kubectl"), *arguments, env=self.env, **options)
