version: 1
messages:
  say: {id: 1, members: {text: {type: string, max: 99}}}
