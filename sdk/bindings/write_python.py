"""Writes the raw layer and the enums of the Python SDK from the public C headers. Run it after changing a header."""

import textwrap

import headers
from headers import Interface, Type

PACKAGE = headers.ROOT / "sdk/python/ambit"
NOTICE = "Written by sdk/bindings/write_python.py from the C headers."
PRIMITIVES = {"void": "None", "char": "c.c_char", "int": "c.c_int", "bool": "c.c_bool", "size_t": "c.c_size_t",
              "float": "c.c_float", "double": "c.c_double"}
ENUM_NAMES = {"ambit_error_t": "ErrorCode"}


def ctype(of: Type, interface: Interface) -> str:
    if of.length is not None:
        return f"{ctype(Type(of.name, of.pointers), interface)} * {of.length}"
    if (of.name, of.pointers, of.is_const) == ("char", 1, True):
        return "c.c_char_p"
    if of.pointers or of.callback:
        return "c.c_void_p"
    if of.name in interface.aliases:
        return ctype(interface.aliases[of.name], interface)
    if of.name in interface.structs:
        return of.name
    return "c.c_int32" if of.name in interface.enums else PRIMITIVES.get(of.name, f"c.c_{of.name.removesuffix('_t')}")


def wrapped(start: str, pairs: list[tuple[str, str]], end: str, indent: int) -> str:
    """Lines break only between the pairs."""
    text = start + ", ".join(f'("{name}", {kind})'.replace(" ", "~") for name, kind in pairs) + end
    return textwrap.fill(text, 120, subsequent_indent=" " * indent, break_long_words=False).replace("~", " ")


def raw_layer(interface: Interface) -> str:
    lines = [f'"""{NOTICE}"""\n\nimport ctypes as c\nfrom typing import Any\n']
    lines += [f"{name} = {value}" for name, value in interface.constants.items()]
    for name, members in interface.structs.items():
        pairs = [(member, ctype(of, interface)) for member, of in members.items()]
        lines += [f"\n\nclass {name}(c.Structure):", wrapped("    _fields_ = [", pairs, "]", 16)]
    lines += ["\n\n# The result, and the parameters.\nFUNCTIONS: dict[str, tuple[Any, list[tuple[str, Any]]]] = {"]
    for name, function in interface.functions.items():
        pairs = [(parameter, "c.c_void_p" if of.length else ctype(of, interface))
                 for parameter, of in function.parameters]
        start = f'    "{name}": ({ctype(function.result, interface)}, ['
        lines += [f"{start}\n{wrapped(' ' * 8, pairs, ']),', 8)}" if pairs else f"{start}]),"]
    return "\n".join([*lines, "}\n"])


def enums(interface: Interface) -> str:
    lines = [f'"""{NOTICE}"""\n\nfrom enum import IntEnum']
    for name, values in interface.enums.items():
        title = ENUM_NAMES.get(name, name.removeprefix("ambit_").removesuffix("_t").title().replace("_", ""))
        lines += [f"\n\nclass {title}(IntEnum):"]
        lines += [f"    {short} = {values[full]}" for full, short in headers.short_names(values).items()]
    return "\n".join(lines) + "\n"


def files() -> dict[str, str]:
    interface = headers.read()
    return {"_c.py": raw_layer(interface), "enums.py": enums(interface)}


if __name__ == "__main__":
    for file_name, content in files().items():
        (PACKAGE / file_name).write_text(content)
