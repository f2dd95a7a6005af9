"""Writes the headers' constants as GDScript. Run it after a change to them."""

import re

import headers

PATH = headers.ROOT / "sdk/godot/addons/ambit/ambit.gd"
RENAMED = {"ambit_error_t": "ErrorCode"}  # Error is Godot's
UNUSED = re.compile(r"ambit_(schema_\w+|frames_\w+|coding|float_policy|log_level)_t")


def render() -> str:
    interface = headers.read()
    lines = ["# Written by sdk/bindings/write_godot.py.", "class_name Ambit",
             "## The constants of Ambit's C headers, which say what each means.", ""]
    lines += [f"const {name.removeprefix('AMBIT_')} := {value}" for name, value in interface.constants.items()]
    for enum, values in interface.enums.items():
        if not UNUSED.fullmatch(enum):
            name = RENAMED.get(enum) or "".join(word.title() for word in enum.split("_")[1:-1])
            short = headers.short_names(values)
            lines += ["", f"enum {name} {{", *(f"\t{short[each]} = {value}," for each, value in values.items()), "}"]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PATH.write_text(render())
