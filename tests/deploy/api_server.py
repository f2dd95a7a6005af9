"""A real Kubernetes API server on loopback. It has no nodes, so it judges objects but runs no pod."""

import contextlib
import secrets
import subprocess
import tempfile
from pathlib import Path

from commands import output_of
from harness import free_address, free_port, wait_for
from outside_tools import conda_tool


@contextlib.contextmanager
def running(folder, name, *arguments):
    with open(folder / f"{name}.log", "w") as log:
        process = subprocess.Popen([conda_tool(name), *arguments], cwd=folder, stdout=log, stderr=log)
    try:
        yield
    finally:
        process.kill()
        process.wait()


@contextlib.contextmanager
def api_server():
    """Yields the start of a kubectl command line. The default namespace warns of any Pod Security breach."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ambit-kubernetes-")))
        etcd, peer = f"http://{free_address()}", f"http://{free_address()}"
        port, token = free_port(), secrets.token_hex()
        output_of("openssl", "genrsa", "-out", folder / "accounts.key", 2048)
        (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")

        stack.enter_context(running(
            folder, "etcd", "--data-dir=etcd", f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}",
            f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}",
        ))
        stack.enter_context(running(
            folder, "kube-apiserver", f"--etcd-servers={etcd}", "--bind-address=127.0.0.1", f"--secure-port={port}",
            "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--cert-dir=certs",
            "--token-auth-file=tokens.csv", "--service-account-issuer=https://localhost",
            "--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key",
            "--service-cluster-ip-range=10.0.0.0/24",
        ))
        kubectl = [
            conda_tool("kubectl"), "--kubeconfig=/dev/null", f"--server=https://127.0.0.1:{port}", f"--token={token}",
            f"--certificate-authority={folder}/certs/apiserver.crt", f"--cache-dir={folder}/cache",
        ]
        label = [*kubectl, "label", "namespace", "default", "pod-security.kubernetes.io/warn=restricted"]
        for command in ([*kubectl, "get", "--raw", "/readyz"], label):
            wait_for(
                lambda: subprocess.run(command, capture_output=True).returncode == 0,
                lambda: f"the API server, which said:\n{(folder / 'kube-apiserver.log').read_text()[-2000:]}",
                timeout_s=300,
            )
        yield kubectl
