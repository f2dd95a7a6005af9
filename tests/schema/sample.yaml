# Every type, in a field and in a message.
version: 1

types:
  weapon: {type: enum, values: [pistol, rifle, rocket_launcher]}
  slot:
    type: struct
    members:
      item: weapon
      count: {type: int, max: 999}
  everything:
    type: struct
    members:
      is_lit: bool
      level: {type: int, min: -3, max: 12}
      year: {type: int, min: 1900, max: 2100}
      debt: {type: int, min: -4503599627370495, max: 4503599627370495}
      depth: {type: int, min: -50, max: -10, clamp: true}
      weapon: weapon
      side: {type: enum, values: [red, blue], bits: 2}
      share: {type: float, min: 0, max: 1, step: 0.1}
      pitch: {type: float, min: -1.5708, max: 1.5708, step: 0.003, clamp: true}
      stick: {type: vec2, min: -1, max: 1, step: 0.125}
      target: {type: vec3, min: -100000, max: 100000, step: 0.00001}
      yaw: {type: angle, bits: 11}
      turn: quaternion
      fine_turn: {type: quaternion, bits: 16}
      who: entity
      note: {type: string, max: 12}
      blob: {type: bytes, max: 5}
      corners: {type: array, length: 3, of: {type: int, max: 5}}
      carried: {type: list, max: 4, of: slot}
      names: {type: list, max: 2, of: {type: string, max: 3}}
      scores: {type: map, max: 3, key: {type: string, max: 4}, of: {type: int, max: 70000}}
      ammo: {type: map, max: 3, key: weapon, of: bool}

fields:
  health: {id: 0, type: int, max: 100}
  name: {id: 1, type: string, max: 16}
  inventory: {id: 2, type: array, length: 40, of: slot, audience: owner}
  orders: {id: 3, type: map, max: 300, key: entity, of: slot, audience: group}
  all: {id: 4, type: everything}
  phase: {id: 5, type: int, max: 255, sampled: true, draw: angle}
  motion:
    id: 6
    sampled: true
    type: struct
    members:
      velocity: {type: vec3, min: -32, max: 32, step: 0.001}
      heading: angle
      lean: {type: float, min: 0, max: 10, step: 0.5, draw: step}
      cycle: {type: float, min: 0, max: 1, step: 0.01, draw: angle}
      rounds: {type: int, max: 30, draw: linear}
      held: weapon
      turn: quaternion
      wheels: {type: array, length: 2, of: {type: angle, bits: 8, draw: linear}}
      tag: {type: string, max: 3}
  is_open: {id: 0, type: bool}

kinds:
  player: {id: 1, fields: [health, name, inventory, orders, phase, motion]}
  bot: {id: 2, like: player, fields: [all]}
  door: {id: 3, fields: [is_open, name]}
  crate: 4
  rock: {id: 1000, count: 5000}

inputs:
  move:
    id: 1
    members:
      stick: {type: vec2, min: -1, max: 1, step: 0.125}
      yaw: {type: angle, bits: 12}
      jump: bool
      weapon: weapon
  reload: 2

messages:
  chat: {id: 1, members: {text: {type: string, max: 200}, volume: {type: int, min: 1, max: 3}}}
  dump: {id: 255, members: {all: everything}}

events:
  hit: {id: 70000, members: {victim: entity, damage: {type: int, max: 100}, with: weapon}}
  chat: {id: 0, members: {text: {type: string, max: 200}}}
  siren: 2
