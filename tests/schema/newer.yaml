# Part of sample.yaml after an update, with every change that is safe.
version: 1
types:
  weapon: {type: enum, values: [pistol, rifle, rocket_launcher, laser]}
  slot: {type: struct, members: {item: weapon, count: {type: int, max: 999}}}
fields:
  shield: {id: 7, type: int, max: 50}
  cargo: {id: 7, type: int, max: 9}
  title: {id: 8, type: int, max: 9}
  health: {id: 0, type: int, max: 100}
  inventory: {id: 2, type: array, length: 40, of: slot, audience: owner}
  phase: {id: 5, type: int, max: 255, sampled: true, draw: angle}
  charge: {id: 5, type: int, max: 255, sampled: true, draw: linear}
kinds:
  drone: {id: 5, fields: [shield, charge]}
  player: {id: 1, fields: [health, inventory, shield, phase, title]}
  bot: {id: 2, fields: [health, title]}
  crate: {id: 4, fields: [cargo]}
  rock: {id: 1000, count: 6000}
inputs:
  dance: 3
  move:
    id: 1
    members:
      stick: {type: vec2, min: -1, max: 1, step: 0.125}
      yaw: {type: angle, bits: 12}
      jump: bool
      weapon: weapon
      lean: {type: int, min: -1, max: 1}
      speed: {type: int, min: 2, max: 9}
messages:
  chat: {id: 1, members: {text: {type: string, max: 200}, volume: {type: int, min: 1, max: 3}}}
  trade: {id: 2, members: {with: entity}}
events:
  hit: {id: 70000, members: {victim: entity, damage: {type: int, max: 100}, with: weapon, is_fatal: bool}}
  storm: 3
