version: 1

fields:
  health: {id: 0, type: int, max: 100}
  frags: {id: 1, type: int, max: 100000, clamp: true}

kinds:
  astronaut: {id: 1, fields: [health, frags]}
  crate: 2

inputs:
  move: {id: 1, members: {stick: {type: vec2, min: -1, max: 1, step: 0.1}, yaw: angle}}
  fire: {id: 2, members: {yaw: angle}}

events:
  beam: {id: 1, members: {yaw: angle, length: {type: float, min: 0, max: 100, step: 0.05}, victim: entity}}
