"""Node's row in sdks.py. The package has no client, so it only publishes."""

import shutil
from pathlib import Path

import node_project
from sdks import Row


def prepare(folder: Path) -> Row:
    node = node_project.install(folder)
    return Row("Node", [node, shutil.copy(Path(__file__).with_name("sdk_node.mjs"), folder)], jobs=["publish"])
