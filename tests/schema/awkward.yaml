# Names that are keywords, macros or built in, in C, C++, TypeScript or YAML.
version: 1
types:
  record: {type: enum, values: [class, default, int, new, delete, this, template, namespace, operator, errno,
      linux, unix, stdin, assert, EOF, constructor, prototype, toString, hasOwnProperty, then, no, on, yes,
      null, true, Map, Record, Uint8Array, uint32_t, size_t, game_name_t, value, id, worker]}
  uint8_array: {type: bytes, max: 3}
  name: {type: string, max: 3}
  object:
    type: struct
    members: {class: name, default: name, int: name, new: name, delete: name, this: name, template: name,
      namespace: name, operator: name, errno: name, linux: name, unix: name, stdin: name, assert: name,
      NULL: name, EOF: name, constructor: name, prototype: name, toString: name, hasOwnProperty: name,
      then: name, no: name, on: name, yes: name, true: name, Map: name, Record: name, Uint8Array: name,
      uint32_t: name, size_t: name, game_name_t: name, value: name, id: name, worker: name, last: uint8_array}
fields:
  class: {id: 0, type: object}
  constructor: {id: 1, type: map, max: 2, key: record, of: name}
  new: {id: 2, type: name, sampled: on, audience: group}
kinds: {default: {id: 0, fields: [class, constructor, new]}, toString: 1, No: 2}
inputs: {delete: {id: 1, members: {this: object}}}
messages: {void: 1}
events: {toString: 2147483647, void: {id: 1, members: {void: bool}}}
