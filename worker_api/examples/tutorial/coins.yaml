# The tutorial's schema. docs/tutorial.md explains it.
version: 1

fields:
  purse: {id: 0, type: int, max: 999, clamp: true, audience: owner}

kinds:
  walker: {id: 1, fields: [purse]}
  coin: 2

inputs:
  walk: {id: 1, members: {east: bool}}
