language: en
intents:
  Show:
    data:
      - sentences: ["(show|open) the {part}"]
  Turn:
    data:
      - sentences: ["turn [<it>] {degrees} degrees"]
  Purge:
    strictness: high
    data:
      - sentences: ["purge the line"]
        slots: {confirm: true}
expansion_rules:
  it: "(it|the {part})"
lists:
  part:
    values:
      - fuel pump
      - PLC
      - {in: "(intake|inlet) valve", out: valve_2}
      - Xq7
  degrees:
    range: {from: 1, to: 360}
spoken_forms:
  Xq7: cross cue seven
responses:
  intents:
    Turn: {default: "Turning {{ slots.degrees }} degrees."}
