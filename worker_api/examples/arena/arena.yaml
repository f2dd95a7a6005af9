# What the arena's workers and its clients in C and TypeScript say to each other. The floor is y = 0, and yaw 0 faces -Z.
version: 1

types:
  # A team's number is also its Ambit group. A token may name one as its first group.
  team: {type: enum, values: [none, red, blue]}
  point: {type: vec2, min: -80, max: 80, step: 0.01} # on the floor: its y is the arena's z

fields:
  badge: {id: 0, type: struct, members: {team: team, name: {type: string, max: 15}}}
  health: {id: 1, type: int, max: 100, audience: group}
  inventory:
    id: 2
    type: struct
    members: {ammo: {type: int, max: 20}, medkits: {type: int, max: 3, clamp: true}}
    audience: owner
  # How far the legs are through their swing. It changes with every step, so it travels with the pose.
  gait: {id: 3, type: angle, bits: 8, sampled: true}

kinds:
  fighter: {id: 1, fields: [badge, health, inventory, gait]} # a player's fighter has the player's id
  vehicle: 2 # its driver is its child, and owns it
  crate: 3

inputs:
  # One every 50 ms, to the vehicle while driving and otherwise to the fighter.
  step:
    id: 1
    members:
      x: {type: int, min: -127, max: 127} # where to go
      z: {type: int, min: -127, max: 127}
      aim: {type: angle, bits: 14}
      fire: bool
      use: bool # boards or leaves a vehicle: set it for one input

messages: # to a fighter
  heal: {id: 1} # its sender uses a medkit
  hit: {id: 2, members: {shooter: entity}} # from another worker

events:
  shot: {id: 1, members: {from: point, to: point, victim: entity}} # the victim of a miss is 0
  kill: {id: 2, members: {shooter: entity, victim: entity}}
