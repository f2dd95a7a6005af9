# The game that every SDK plays in its tests. shop.py says what its worker and its client do.
version: 1

fields:
  name: {id: 0, type: string, max: 32}
  purchases: {id: 1, type: int, max: 100000, audience: owner}
  phase: {id: 2, type: float, min: 0, max: 1, step: 0.125, sampled: true}

kinds:
  shopper: {id: 1, fields: [purchases]}
  stall: {id: 300, fields: [name, phase]}

inputs:
  walk: {id: 1, members: {metres: {type: int, min: -5, max: 5}}}

messages:
  buy: {id: 1, members: {number: {type: int, max: 100000}, item: {type: string, max: 32}}}

events:
  receipt: {id: 1, members: {number: {type: int, max: 100000}, item: {type: string, max: 32}}}
