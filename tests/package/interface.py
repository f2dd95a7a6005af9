"""The public headers as a compiled program depends on them: a dictionary of facts, each under a name."""

import re
from pathlib import Path

import headers
from commands import output_of

Facts = dict[str, str]


def spelling_of(kind: headers.Type) -> str:
    if kind.callback:
        return "callback"
    return "const " * kind.is_const + kind.name + "*" * kind.pointers + "[]" * (kind.length is not None)


def printing_program(includes: str, interface: headers.Interface) -> str:
    lines = [f'printf("{name}: %d\\n", (int){name});' for name in sorted(interface.values())]
    for struct, members in interface.structs.items():
        lines.append(f'printf("{struct}: %zu\\n", sizeof({struct}));')
        for name, kind in members.items():
            measures = f"sizeof((({struct} *)0)->{name}), offsetof({struct}, {name})"
            lines.append(f'printf("{struct}.{name}: {spelling_of(kind)} of %zu at %zu\\n", {measures});')
    return "\n".join([includes, "#include <stdio.h>", "int main(void) {", *lines, "}"])


def parse(text: str) -> Facts:
    return dict(line.split(": ", 1) for line in text.splitlines())


def measure(include: Path, scratch: Path) -> Facts:
    """Constants' values, structs' sizes, members' types and places, and functions' types."""
    includes = "\n".join(f"#include <ambit/{header.name}>" for header in sorted((include / "ambit").iterdir()))
    program = printing_program(includes, headers.read([include]))
    output_of("gcc", f"-I{include}", "-xc", "-", "-o", scratch / "interface", "-aux-info", scratch / "functions",
              input=program)
    functions = re.findall(r"\*/ extern (.*?) ?(ambit_\w+) (\(.*\));", (scratch / "functions").read_text())
    signatures = {name: f"{result} {parameters}" for result, name, parameters in functions}
    return parse(output_of(scratch / "interface")) | signatures
