intents:
  Next: {data: [{sentences: ["next step"]}]}
  Photo: {data: [{sentences: ["take a picture"]}]}
  Show: {data: [{sentences: ["show the {part}"]}]}
  Put: {data: [{sentences: ["put this there"]}]}
lists:
  part: {scene: true}
responses:
  intents:
    Next: {default: "Next step."}
