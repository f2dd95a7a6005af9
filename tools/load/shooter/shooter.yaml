# The schema of `ambit load --scenario shooter`. match.h has the numbers that go with it.
version: 1

types:
  slot:
    type: struct
    members:
      item: {type: int, max: 999}
      count: {type: int, max: 99}

fields:
  phase: {id: 0, type: int, max: 255, sampled: true, draw: angle}
  velocity: {id: 1, type: vec3, min: -8, max: 8, step: 0.00025, sampled: true} # 16 bits each
  health: {id: 2, type: int, max: 100}
  inventory: {id: 3, type: array, length: 40, of: slot, audience: owner}

kinds:
  player: {id: 1, fields: [phase, velocity, health, inventory]}
  projectile: 2
  scenery: {id: 3, count: 600}

inputs:
  controls: # 7 bytes, with its id
    id: 1
    members:
      heading: {type: angle, bits: 16}
      yaw: {type: angle, bits: 16}
      pitch: {type: float, min: -1.6, max: 1.6, step: 0.0001} # 15 bits
      fire: bool
