"""An empty project outside the checkout, with the two npm packages installed as a user would."""

from pathlib import Path

from commands import output_of, system_tool
from harness import BIN, ROOT

CLIENT = ROOT / "client_api/typescript"


def install(project: Path) -> str:
    """Returns the path of Node."""
    npm = system_tool("npm")
    output_of(npm, "pack", "--pack-destination", project, ".", CLIENT, cwd=ROOT / "sdk/node",
              env={"AMBIT_BUILD": str(BIN.parent)})
    (project / "package.json").write_text('{"type": "module"}')
    output_of(npm, "install", "--offline", "--no-audit", *project.glob("*.tgz"), cwd=project)
    return system_tool("node")
