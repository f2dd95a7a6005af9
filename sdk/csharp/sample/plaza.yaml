version: 1
fields:
  name: {id: 0, type: string, max: 32}
kinds:
  walker: {id: 1, fields: [name]}
messages:
  introduce: {id: 1, members: {name: {type: string, max: 32}}}
