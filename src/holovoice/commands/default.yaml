# The vocabulary that HoloVoice uses when it is given none. Copy it to start your own.
language: en

intents:
  Select:
    data:
      - sentences: ["(select|grab) <thing>"]
  Place:
    data:
      - sentences: ["(place|drop) <thing> [here]"]
  Put:
    data:
      - sentences: ["(put|place|move) <thing> [over] there"]
  Show:
    data:
      - sentences: ["(show [me]|open) the {object}"]
  Hide:
    data:
      - sentences: ["(hide|close) the {object}"]
  Move:
    data:
      - sentences: ["move [<thing>] {direction} [[by] {centimeters} centimeters]"]
  Rotate:
    data:
      - sentences: ["(rotate|turn) [<thing>] [by] {degrees} degrees"]
  Resize:
    data:
      - sentences: ["make <thing> {size}"]
  Paint:
    data:
      - sentences: ["(make|paint) <thing> {color}"]
  Undo:
    data:
      - sentences: ["undo that"]
  Reset:
    strictness: high
    data:
      - sentences: ["reset the scene"]

expansion_rules:
  thing: "(it|this|that|the {object})"

lists:
  object:
    scene: true  # also whatever a client names in its scene
    values: [cube, sphere, engine, menu, 3D map]
  direction:
    values: [left, right, up, down, closer, away]
  size:
    values:
      - {in: "(bigger|larger)", out: bigger}
      - smaller
  color:
    values: [red, green, blue, yellow, white]
  centimeters:
    range: {from: 1, to: 200}
  degrees:
    range: {from: 1, to: 360}

responses:
  intents:
    Select: {default: "Selected."}
    Place: {default: "Placed."}
    Put: {default: "Done."}
    Show: {default: "Here is the {{ slots.object }}."}
    Hide: {default: "The {{ slots.object }} is hidden."}
    Move: {default: "Moving {{ slots.direction }}."}
    Rotate: {default: "Turned by {{ slots.degrees }} degrees."}
    Resize: {default: "It is {{ slots.size }} now."}
    Paint: {default: "It is {{ slots.color }} now."}
    Undo: {default: "Undone."}
    Reset: {default: "Everything is back in place."}
