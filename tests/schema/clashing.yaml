# Conflicts with sample.yaml and newer.yaml in the range of health.
version: 1
fields:
  health: {id: 0, type: int, min: -100, max: 100}
kinds:
  player: {id: 1, fields: [health]}
messages:
  chat: {id: 1, members: {text: {type: string, max: 200}}}
