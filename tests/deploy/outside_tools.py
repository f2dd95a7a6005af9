"""Finds the tools that check the deployment files, and fetches into the cache those that can be fetched."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

from commands import output_of, skip, system_tool
from harness import ROOT

CACHE = Path(os.environ.get("AMBIT_CACHE", Path.home() / ".cache/ambit"))
CONDA_PACKAGES = ["kubernetes-server=1.34", "kubernetes-client=1.34", "etcd", "kubernetes-helm", "docker-compose"]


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


def conda_tool(name):
    """Debian 12 has no API server, Helm or current Compose."""
    if not shutil.which("micromamba"):
        return shutil.which(name) or skip(f"{name} is not installed, nor is micromamba, which would fetch it")
    create = ["micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge", *CONDA_PACKAGES]
    return fetched("kubernetes", lambda folder: output_of(*create, "--prefix", folder)) / "bin" / name


def prometheus_tool(name):
    """Unpacked rather than installed, since Debian's package would start a service."""

    def unpack(folder):
        script = "source deploy/setup.sh && ambit_prefix_add prometheus"
        subprocess.run(["bash", "-c", script], cwd=ROOT, env={**os.environ, "AMBIT_CACHE": folder}, check=True)

    if shutil.which(name) or not shutil.which("apt-get"):
        return system_tool(name)
    return fetched("prometheus", unpack) / "prefix/usr/bin" / name
