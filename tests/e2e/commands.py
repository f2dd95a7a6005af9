"""For Python tests that drive outside tools."""

import os
import shutil
import subprocess
import unittest


def skip(reason):
    print(f"SKIPPED: {reason}", flush=True)
    raise unittest.SkipTest(reason)


def system_tool(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or skip(f"{name} is not installed")


def output_of(*command, env=None, **options):
    """Runs a command, with `env` added to the environment. Fails with its output unless it succeeds."""
    words = list(map(str, command))
    result = subprocess.run(words, env={**os.environ, **(env or {})}, text=True, capture_output=True, **options)
    assert result.returncode == 0, f"`{' '.join(words)}` gave {result.returncode}:\n{result.stdout}\n{result.stderr}"
    return result.stdout
