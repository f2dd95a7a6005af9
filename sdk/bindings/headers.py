"""The public C headers as data, for the programs that write bindings and the tests that hold bindings to them."""

import operator
import re
import subprocess
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Iterable, Optional

from pycparser import c_ast, c_parser

ROOT = Path(__file__).resolve().parents[2]
INCLUDE_FOLDERS = [ROOT / folder / "include" for folder in ("base", "grid", "proto", "worker_api", "client_api")]

# The system's headers are left empty, and these types of theirs stand for themselves.
SYSTEM_HEADERS = ("stdbool.h", "stddef.h", "stdint.h")
SYSTEM_TYPES = ("bool", "size_t", *(f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)))
OPERATORS = {"+": operator.add, "*": operator.mul, "<<": operator.lshift}


@dataclass(frozen=True)
class Type:
    name: str  # such as "uint32_t", "void" or "ambit_pose_t"; for a callback, ""
    pointers: int = 0
    is_const: bool = False
    length: Optional[int] = None  # of an array, which as a parameter is a pointer to so many
    callback: Optional["Function"] = None


@dataclass(frozen=True)
class Function:
    result: Type
    parameters: tuple[tuple[str, Type], ...]


@dataclass
class Interface:
    """Each dictionary is by C name, in the order of the headers."""

    constants: dict[str, int] = field(default_factory=dict)  # of the enums that have no name
    enums: dict[str, dict[str, int]] = field(default_factory=dict)
    structs: dict[str, dict[str, Type]] = field(default_factory=dict)
    handles: list[str] = field(default_factory=list)  # structs whose members are hidden
    aliases: dict[str, Type] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)  # exported, so without the inline ones

    def values(self) -> dict[str, int]:
        return {name: value for group in (self.constants, *self.enums.values()) for name, value in group.items()}


def value_of(node: Any, interface: Interface) -> int:
    if isinstance(node, c_ast.Constant):
        return int(node.value, 0)
    if isinstance(node, c_ast.ID):
        return interface.values()[node.name]
    if isinstance(node, c_ast.BinaryOp) and node.op in OPERATORS:
        return int(OPERATORS[node.op](value_of(node.left, interface), value_of(node.right, interface)))
    assert isinstance(node, c_ast.UnaryOp) and node.op == "-", f"{node.coord}: write this value as a plain number"
    return -value_of(node.expr, interface)


def function_of(node: Any, interface: Interface) -> Function:
    assert not any(isinstance(each, c_ast.EllipsisParam) for each in node.args.params), f"{node.coord}: variadic"
    parameters = tuple((each.name, type_of(each.type, interface)) for each in node.args.params if each.name)
    return Function(type_of(node.type, interface), parameters)


def type_of(node: Any, interface: Interface) -> Type:
    if isinstance(node, c_ast.ArrayDecl):
        item = type_of(node.type, interface)
        assert item.length is None, f"{node.coord}: an array of arrays"
        return replace(item, length=value_of(node.dim, interface))
    if isinstance(node, c_ast.PtrDecl):
        if isinstance(node.type, c_ast.FuncDecl):
            return Type("", callback=function_of(node.type, interface))
        target = type_of(node.type, interface)
        return replace(target, pointers=target.pointers + 1)
    assert isinstance(node.type, c_ast.IdentifierType), f"{node.coord}: a union, or a type without a name"
    return Type(" ".join(node.type.names), is_const="const" in node.quals)


def add_typedef(node: Any, interface: Interface) -> None:
    defined = node.type.type
    if isinstance(defined, c_ast.Enum):
        add_values(defined, interface.enums.setdefault(node.name, {}), interface)
    elif isinstance(defined, c_ast.Struct) and defined.decls is None:
        interface.handles.append(node.name)
    elif isinstance(defined, c_ast.Struct):
        assert not any(member.bitsize for member in defined.decls), f"{node.coord}: a bit field"
        interface.structs[node.name] = {member.name: type_of(member.type, interface) for member in defined.decls}
    else:
        interface.aliases[node.name] = type_of(node.type, interface)


def add_values(enum: Any, group: dict[str, int], interface: Interface) -> None:
    for each in enum.values.enumerators:
        assert each.value is not None, f"{each.coord}: {each.name} needs a value of its own"
        group[each.name] = value_of(each.value, interface)


def preprocess(folders: list[Path]) -> str:
    names = [header.name for folder in folders for header in sorted((folder / "ambit").glob("*.h"))]
    with tempfile.TemporaryDirectory() as empty:
        for name in SYSTEM_HEADERS:
            Path(empty, name).touch()
        command = ["cc", "-E", "-undef", "-nostdinc", *(f"-I{folder}" for folder in (empty, *folders)), "-xc", "-"]
        includes = "".join(f"#include <ambit/{name}>\n" for name in names)
        return subprocess.run(command, input=includes, text=True, stdout=subprocess.PIPE, check=True).stdout


def read(folders: Iterable[Path] = INCLUDE_FOLDERS) -> Interface:
    """Fails, with the file and line, on whatever another language could not follow."""
    prelude = "".join(f"typedef int {name};\n" for name in SYSTEM_TYPES)
    interface = Interface()
    for node in c_parser.CParser().parse(prelude + preprocess(list(folders))).ext[len(SYSTEM_TYPES):]:
        if isinstance(node, c_ast.Typedef):
            add_typedef(node, interface)
        elif isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.Enum):
            add_values(node.type, interface.constants, interface)
        elif isinstance(node, c_ast.Decl):
            interface.functions[node.name] = function_of(node.type, interface)
    return interface


def short_names(values: Iterable[str]) -> dict[str, str]:
    """An enum's values without the words that they all start with: AMBIT_PROFILE_LARGE is LARGE."""
    names = list(values)
    prefix = names[0]
    while not all(name.startswith(prefix) and name != prefix for name in names):
        prefix = re.sub(r"[^_]+_?$", "", prefix)
    return {name: name.removeprefix(prefix) for name in names}
