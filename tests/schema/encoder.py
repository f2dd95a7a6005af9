"""An encoder of descriptors and values that follows docs/schema-format.md and shares nothing with the product."""

import math
import struct

FORMS = "bool int enum float vec2 vec3 angle quaternion entity string bytes struct array list map".split()
SECTIONS = ["field", "input", "message", "event"]
DEFAULT_BITS = {"enum": 8, "angle": 16, "quaternion": 10}
DEFAULT_DRAWS = {"float": "linear", "vec2": "linear", "vec3": "linear", "angle": "angle", "quaternion": "angle"}
AXES = {"vec2": "xy", "vec3": "xyz"}


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def sized(name):
    return bytes([len(name)]) + name.encode()


class Schema:
    def __init__(self, document):
        self.types, self.declared, self.items, self.document = [], {}, {}, document
        for name in document.get("types", {}):
            self.resolve(name)
        for section in SECTIONS:
            for name, item in document.get(section + "s", {}).items():
                item = item if isinstance(item, dict) else {"id": item}
                spec = item if section == "field" else {"type": "struct", "members": item.get("members", {})}
                self.items[section, name] = {**item, "type": self.resolve(spec)}

    def resolve(self, spec):
        spec = spec if isinstance(spec, dict) else {"type": spec}
        form = spec["type"]
        if form not in FORMS:
            if form not in self.declared:
                self.declared[form] = self.resolve(self.document["types"][form])
            return self.declared[form]
        made = {"bits": DEFAULT_BITS.get(form), "min": 0, **spec}
        if form == "struct":
            made["members"] = {name: self.resolve(member) for name, member in spec["members"].items()}
        elif form == "map":
            made["of"] = self.resolve({"type": "struct", "members": {"key": spec["key"], "value": spec["of"]}})
        elif "of" in spec:
            made["of"] = self.resolve(spec["of"])
        made["place"] = len(self.types)
        self.types.append(made)
        return made

    def descriptor(self):
        places = {name: place for place, (section, name) in enumerate(self.items) if section == "field"}
        kinds, sets, records = {}, [], b""
        for name, kind in self.document.get("kinds", {}).items():
            kind = kind if isinstance(kind, dict) else {"id": kind}
            inherited = kinds[kind["like"]]["fields"] if "like" in kind else []
            kinds[name] = {**kind, "fields": sorted(inherited + [places[field] for field in kind.get("fields", [])])}
        for name, kind in sorted(kinds.items(), key=lambda pair: pair[1]["id"]):
            sets += [] if kind["fields"] in sets else [kind["fields"]]
            numbers = (kind["id"], kind.get("count", 1), sets.index(kind["fields"]))
            records += sized(name) + b"".join(map(varint, numbers))
        out = b"\1" + b"".join(varint(len(table)) for table in (self.types, self.items, sets, kinds))
        out += b"".join(map(type_record, self.types))
        for (section, name), item in self.items.items():
            flags = ["everyone", "group", "owner"].index(item.get("audience", "everyone")) + 4 * ("sampled" in item)
            out += bytes([SECTIONS.index(section), flags]) + sized(name) + varint(item["id"])
            out += varint(item["type"]["place"])
        return out + b"".join(b"".join(map(varint, [len(fields), *fields])) for fields in sets) + records

    def encode(self, section, name, value):
        """Returns the bytes, and the value that they decode to."""
        item = self.items[section, name]
        out = Bits(fixed=section == "field")
        if section in ("input", "message"):
            out.put(item["id"], 8)
        decoded = put(out, item["type"], value)
        return out.number.to_bytes(((out.at if "sampled" in item else out.end) + 7) // 8, "little"), decoded


def type_record(spec):
    form = spec["type"]
    draw = ["step", "linear", "angle"].index(spec.get("draw", DEFAULT_DRAWS.get(form, "step")))
    out = bytes([FORMS.index(form), draw + 4 * spec.get("clamp", False)])
    if form == "int":
        return out + b"".join(varint(2 * n if n >= 0 else -2 * n - 1) for n in (spec["min"], spec["max"]))
    if "step" in spec:
        return out + struct.pack("<3d", spec["min"], spec["max"], spec["step"])
    if form in DEFAULT_BITS:
        out += varint(spec["bits"])
    if form == "enum":
        out += varint(len(spec["values"])) + b"".join(map(sized, spec["values"]))
    if form == "struct":
        out += varint(len(spec["members"]))
        out += b"".join(sized(name) + varint(member["place"]) for name, member in spec["members"].items())
    if form in ("string", "bytes", "array", "list", "map"):
        out += varint(spec.get("length") or spec["max"])
    return out + (varint(spec["of"]["place"]) if "of" in spec else b"")


class Bits:
    """`end` is where the last code ends, and `at` is past any unused room after it."""

    def __init__(self, fixed):
        self.fixed, self.number, self.at, self.end = fixed, 0, 0, 0

    def put(self, code, bits):
        assert 0 <= code < 2**bits
        self.number |= code << self.at
        self.end = self.at = self.at + (-(-bits // 8) * 8 if self.fixed else bits)

    def skip(self, size):
        self.at += 8 * size * self.fixed


def code_of(steps, least, most):
    return (steps - min(max(0, least), most)) % (most - least + 1)


def put_steps(out, steps, least, most):
    steps = min(max(steps, least), most)
    out.put(code_of(steps, least, most), max(1, (most - least).bit_length()))
    return steps


def put_float(out, spec, value):
    step = spec["step"]
    least, most = math.ceil(spec["min"] / step - 2**-10), math.floor(spec["max"] / step + 2**-10)
    steps = put_steps(out, math.floor(value / step + 0.5), least, most)
    per_unit = math.floor(1 / step + 0.5)
    return min(max(steps / per_unit if per_unit and 1 / per_unit == step else steps * step, spec["min"]), spec["max"])


def put_quaternion(out, bits, value):
    q = [value[axis] for axis in "xyzw"]
    largest = max((3, 0, 1, 2), key=lambda place: abs(q[place]))
    length = math.copysign(math.sqrt(sum(each * each for each in q)), q[largest]) or 1
    most = 2**(bits - 1) - 1
    steps = [math.floor(each / length * math.sqrt(2) * most + 0.5) for place, each in enumerate(q) if place != largest]
    codes = sum(code_of(each, -most, most) << (2 + place * bits) for place, each in enumerate(steps))
    out.put(3 - largest + codes, 2 + 3 * bits)
    rest = [each / (math.sqrt(2) * most) for each in steps]
    rest.insert(largest, math.sqrt(1 - (rest[0] * rest[0] + rest[1] * rest[1] + rest[2] * rest[2])))
    return dict(zip("xyzw", rest))


def default_of(spec):
    form = spec["type"]
    if form == "struct":
        return {name: default_of(member) for name, member in spec["members"].items()}
    if form == "array":
        return [default_of(spec["of"])] * spec["length"]
    if form in AXES or form == "quaternion":
        return dict.fromkeys(AXES.get(form, "xyzw"), 0)
    return {"enum": spec.get("values", [0])[0], "entity": "0", "string": "", "bytes": "", "list": [], "map": [],
            "bool": False}.get(form, 0)


def fixed_size(spec):
    out = Bits(fixed=True)
    put(out, spec, default_of(spec))
    return out.at // 8


def put(out, spec, value):
    form = spec["type"]
    if form == "int":
        return put_steps(out, value, spec["min"], spec["max"])
    if form == "float":
        return put_float(out, spec, value)
    if form in AXES:
        return {axis: put_float(out, spec, value[axis]) for axis in AXES[form]}
    if form == "angle":
        code = math.floor(value / math.tau % 1 * 2**spec["bits"] + 0.5) % 2**spec["bits"]
        out.put(code, spec["bits"])
        return ((code / 2**spec["bits"] + 0.5) % 1 - 0.5) * math.tau
    if form == "quaternion":
        return put_quaternion(out, spec["bits"], value)
    if form == "struct":
        return {name: put(out, member, value[name]) for name, member in spec["members"].items()}
    if "of" in spec:
        if form != "array":
            out.put(len(value), spec["max"].bit_length())
        elements = [put(out, spec["of"], element) for element in value]
        out.skip((spec.get("max", len(value)) - len(value)) * fixed_size(spec["of"]))
        return elements
    put_exactly(out, spec, value)
    return value


def put_exactly(out, spec, value):
    form = spec["type"]
    if form == "bool":
        out.put(value, 1)
    elif form == "enum":
        out.put(spec["values"].index(value), spec["bits"])
    elif form == "entity":
        for byte in struct.pack("<Q", int(value)) if out.fixed else varint(int(value)):
            out.put(byte, 8)
    else:
        content = value.encode() if form == "string" else bytes.fromhex(value)
        out.put(len(content), spec["max"].bit_length())
        out.at += -out.at % 8
        for byte in content:
            out.put(byte, 8)
        out.skip(spec["max"] - len(content))
