# Names that C# or .NET has already, or that the generated file uses.
version: 1
types:
  system: {type: enum, values: [equals, to_string, system, value, global]}
  ambit: {type: struct, members: {ambit: system, equals: bool, get_type: bool, finalize: bool, memory: bool, offset: bool}}
  offset: {type: struct, members: {read: ambit, write: {type: list, max: 2, of: {type: bytes, max: 3}}}}
  layout: {type: struct, members: {layouts: offset}}
  dictionary: {type: map, max: 2, key: system, of: layout}
fields:
  fields: {id: 0, type: dictionary}
  protocol: {id: 1, type: bool}
  layouts: {id: 2, type: bool}
  schema: {id: 3, type: bool}
kinds: {kinds: {id: 1, count: 3}, get_hash_code: 9}
inputs: {inputs: 1}
events: {events: 1, event: 2}
