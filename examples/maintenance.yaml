intents:
  Next: {data: [{sentences: ["next step", "what is next"]}]}
  Identify: {data: [{sentences: ["what is (this|that|it)"]}]}
  Locate:
    ask: {part: "Which part?"}
    data: [{sentences: ["where is the {part}", "find a part"]}]
  Put: {data: [{sentences: ["put (this|that|it) there"]}]}
  Note: {data: [{sentences: ["add a note {text}"]}]}
  Report: {dictation: note, data: [{sentences: ["write the report"]}]}
  Purge:
    confirm: "Purge the {{ slots.part }}?"
    data: [{sentences: ["purge the {part}"]}]
lists:
  part: {scene: true}
  text: {wildcard: true}
responses:
  intents:
    Locate: {default: "The {{ slots.part }} is lit up."}
    Put: {default: "Moved."}
    Note: {default: "Noted."}
    Purge: {default: "Purging."}
