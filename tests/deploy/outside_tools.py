"""Finds the tools that check the deployment files, and fetches into the cache those that can be fetched."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

from commands import output_of, skip, system_tool
from harness import ROOT

CACHE = Path(os.environ.get("AMBIT_CACHE", Path.home() / ".cache/ambit"))
CONDA_PACKAGES = {
    "kubernetes": ["kubernetes-server=1.34", "kubernetes-client=1.34", "etcd", "kubernetes-helm=4", "docker-compose"],
    "helm3": ["kubernetes-helm=3"],
    "kubernetes-node": ["kubernetes-node=1.34", "coredns"],
}


def fetched(name, fetch):
    """The cache's folder of this name, after fetch(folder) has succeeded once."""
    folder, done = CACHE / name, CACHE / f"{name}.done"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (done.exists() and folder.exists()):
            shutil.rmtree(folder, ignore_errors=True)
            fetch(folder)
            done.touch()
    return folder


def conda_tool(name, environment="kubernetes"):
    """Debian 12 has no API server, Helm or current Compose."""
    if not shutil.which("micromamba"):
        return shutil.which(name) or skip(f"{name} is not installed, nor is micromamba, which would fetch it")
    create = ["micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge", *CONDA_PACKAGES[environment]]
    return fetched(environment, lambda folder: output_of(*create, "--prefix", folder)) / "bin" / name


def helm_tool(major):
    helm = conda_tool("helm", "helm3" if major == 3 else "kubernetes")
    is_right = output_of(helm, "version", "--short").startswith(f"v{major}.")
    return helm if is_right else skip(f"Helm {major} is not installed, nor is micromamba, which would fetch it")


def debian_mirror():
    sources = output_of(system_tool("apt-get"), "indextargets", "--format", "$(RELEASE) $(REPO_URI)").splitlines()
    mirrors = [line.split()[1] for line in sources if line.startswith("bookworm ")]
    return mirrors[0] if mirrors else skip("a Debian 12 root is made from a Debian 12 source, and apt has none")


def prometheus_tool(name):
    """Unpacked rather than installed, since Debian's package would start a service."""

    def unpack(folder):
        script = "source deploy/setup.sh && ambit_prefix_add prometheus"
        subprocess.run(["bash", "-c", script], cwd=ROOT, env={**os.environ, "AMBIT_CACHE": folder}, check=True)

    if shutil.which(name) or not shutil.which("apt-get"):
        return system_tool(name)
    return fetched("prometheus", unpack) / "prefix/usr/bin" / name
