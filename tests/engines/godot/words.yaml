# Names that are keywords or built in, in GDScript or Godot.
version: 1
types:
  node: {type: enum, values: [pi, tau, inf, nan, ok, os, json, keys, func]}
  timer:
    type: struct
    members: {var: bool, func: bool, script: bool, script_changed: bool, self: bool, signal: node, free: bool, new: bool,
      get: bool, call: bool, float: bool, range: bool, packer: bool, at: bool, match: bool, reference: bool, is: bool}
fields:
  name: {id: 0, type: timer}
  raw: {id: 1, type: list, max: 2, of: {type: array, length: 2, of: {type: map, max: 2, key: node, of: timer}}}
kinds: {pi: {id: 0, fields: [name, raw]}, node: {id: 1, count: 3}}
inputs: {visual_shader_node: 1, input: 2}
messages: {message: 1}
events: {input: 1, event: 2}
