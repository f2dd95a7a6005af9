# Names that Python, a dataclass or the generated module has a use for.
version: 1
types:
  none: {type: enum, values: [name, value, mro, none]}
  "true": {type: struct, members: {self: bool, list: none, mro: bool, more: {type: list, max: 2, of: bool}}}
  ambit: {type: struct, members: {lambda: "true"}}
fields:
  schema: {id: 0, type: ambit}
  int: {id: 1, type: int, max: 9}
  fields: {id: 2, type: int, max: 9}
kinds: {kinds: {id: 1, fields: [schema, int, fields]}}
messages: {item: {id: 1, members: {encode: bool, decode: bool, item: bool, from: none}}}
