"""Fails if an #include points against the layers of docs/architecture.md. Run it with the project's root."""

import re
import sys
from pathlib import Path
from typing import Iterator, Optional

CORE = "gateway/core/"
COUNTERS = CORE + "counters.h"  # the one table of metrics
CORE_FACE = [CORE + "gateway.h", COUNTERS]
SHARED = ["base/", "grid/", "proto/"]
PUBLIC = [f"{folder}/include/" for folder in ("base", "grid", "proto", "worker_api", "client_api")]
PROTOBUF = re.compile(r"\.pb-c\.h$|^protobuf-c/")


def core(*modules: str) -> list[str]:
    return [f"{CORE}{module}/" for module in modules]


def stack(parent: str, *folders: str) -> dict[str, list[str]]:
    """Folders that may each use those before them."""
    paths = [f"{parent}/{folder}/" for folder in folders]
    return {path: [*SHARED, f"{parent}/include/", *paths[:place]] for place, path in enumerate(paths)}


# What each layer may include beside itself. A file is in the layer with the longest name that its path starts with.
LAYERS: dict[str, list[str]] = {
    "base/": [],
    "grid/": ["base/"],
    "proto/": ["base/", "grid/"],
    COUNTERS: [],
    CORE + "occlusion/": SHARED,
    CORE + "world/": SHARED + core("occlusion"),
    CORE + "interest/": SHARED + core("occlusion", "world"),
    CORE + "replication/": SHARED + core("world", "interest") + [COUNTERS],
    CORE + "placement/": SHARED + core("world"),
    CORE + "workers/": SHARED + core("world", "placement") + [COUNTERS],
    CORE + "sessions/": SHARED + core("world", "interest", "replication", "placement", "workers") + [COUNTERS],
    CORE + "tick/": SHARED + core("world", "interest", "replication", "workers", "sessions") + [COUNTERS],
    CORE: SHARED,
    "gateway/transport/": SHARED + CORE_FACE,
    "gateway/settings/": SHARED + CORE_FACE,
    "gateway/http/": SHARED + CORE_FACE + [CORE + "report.h", CORE + "inspect/", "gateway/transport/",
                                           "gateway/settings/"],
    "gateway/program/": SHARED + CORE_FACE + [CORE + "report.h", "gateway/transport/", "gateway/settings/",
                                              "gateway/http/"],
    **stack("worker_api", "system", "report", "entities", "rewind", "links", "players", "worlds", "handover",
            "calls"),
    "worker_api/include/": PUBLIC[:3],
    "worker_api/examples/": PUBLIC,
    "client_api/drawing/": SHARED + ["client_api/include/"],
    "client_api/transport/": SHARED + ["client_api/include/"],
    "client_api/view/": SHARED + ["client_api/include/", "client_api/drawing/"],
    "client_api/session/": SHARED + ["client_api/include/", "client_api/drawing/", "client_api/transport/",
                                     "client_api/view/"],
    "client_api/include/": PUBLIC[:3],
    "client_api/examples/": PUBLIC + ["worker_api/examples/"],
    "client_api/": SHARED,
    "tools/": ["base/", *PUBLIC],
}

# Headers, direct or not, that the files under a path may not reach, unless they are under the second path.
CONFINED = [
    (PROTOBUF, "gateway/", CORE + "workers/"),
    (PROTOBUF, "client_api/", None),
    (re.compile(r"^proto/(messages|payload|stream|pose_section)"), CORE + "world/", None),
    (re.compile(r"^proto/netcode/client\.h"), "client_api/", "client_api/transport/"),
]
TOPS = ("base", "grid", "proto", "gateway", "worker_api", "client_api", "tools")

Graph = dict[str, list[str]]


def resolve(root: Path, source: Path, name: str) -> str:
    """The path from the root, or the name itself for a header from outside the source."""
    for folder in (source.parent, root, *(root / public for public in PUBLIC)):
        if (folder / name).is_file():
            return (folder / name).resolve().relative_to(root).as_posix()
    return name


def read_graph(root: Path) -> Graph:
    files = (path for top in TOPS for path in sorted((root / top).rglob("*"))
             if path.suffix in (".c", ".h", ".cpp") and "node_modules" not in path.parts)
    return {path.relative_to(root).as_posix(): [resolve(root, path, name) for name in
            re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE)] for path in files}


def layer_of(path: str) -> Optional[str]:
    layers = sorted((layer for layer in LAYERS if path.startswith(layer)), key=len)
    return layers[-1] if layers else None


def reached(graph: Graph, path: str) -> set[str]:
    found: set[str] = set()
    waiting = list(graph[path])
    while waiting:
        header = waiting.pop()
        if header not in found:
            found.add(header)
            waiting += graph.get(header, [])
    return found


def faults(graph: Graph) -> Iterator[str]:
    for path, headers in graph.items():
        layer = layer_of(path)
        if layer is None:
            yield f"{path} is in no layer"
            continue
        for header in headers:
            if header in graph and not header.startswith((layer, *LAYERS[layer])):
                yield f"{path} includes {header}, which {layer} may not use"
        all_headers = reached(graph, path)
        if path in all_headers:
            yield f"{path} includes itself through other headers"
        for pattern, scope, exception in CONFINED:
            if path.startswith(scope) and not (exception and path.startswith(exception)):
                yield from (f"{path} reaches {header}" for header in sorted(all_headers) if pattern.search(header))


if __name__ == "__main__":
    sys.exit("\n".join(faults(read_graph(Path(sys.argv[1]).resolve()))) or None)
