"""A guided-maintenance assistant. It tries itself with a scripted headset; with --serve, it waits for a real one."""

import asyncio
import sys
from collections import Counter
from pathlib import Path

from holovoice import Assistant, Client, Command, Intent, Reply, Unmatched

STEPS = ["Close the inlet valve.", "Purge the fuel pump.", "That was the last step."]
PARTS = {
    "valve-2": {"name": "inlet valve", "position": [-0.4, 1.1, -1.0]},
    "pump-1": {"name": "fuel pump", "position": [0.5, 0.9, -1.2], "context": "Its bolts take 24 newton metres."},
}

assistant = Assistant(Path(__file__).with_suffix(".yaml"))  # with chat_url=..., it also answers open questions
steps_done: Counter[str] = Counter()  # by session


@assistant.on("Next")
def next_step(command: Command) -> str:
    steps_done[command.session] += 1
    return STEPS[min(steps_done[command.session], len(STEPS)) - 1]


@assistant.on("Identify")
def identify(command: Command) -> str | Reply:
    part = PARTS.get(command.target)
    return Reply(f"That is the {part['name']}.", position=part["position"]) if part else "Look at a part."


@assistant.on_unmatched
def next_step_when_finished(speech: Unmatched) -> Intent | None:
    return Intent("Next") if "finished" in speech.text.lower() else None


async def say(headset: Client, text: str, until: str = "reply_start") -> None:
    """Send a text, and print events up to one of the type `until`. A real headset would stream its microphone."""
    print(f"> {text}")
    await headset.send_text(text)
    async for event in headset:
        if event["type"] == "command":
            print(f"  {event['intent']} {event['slots']}, target {event.get('target')}")
        elif event["type"] in ("reply_start", "rejected"):
            print(f"  {event.get('reason') or event['text']}")
        if event["type"] == until:
            break
    await headset.hush()


async def run_scripted_headset() -> None:
    async with assistant.serving(port=0) as address, Client(address) as headset:
        objects = [{"id": id, "anchor": "bay-7", **part} for id, part in PARTS.items()]
        await headset.scene(anchors=[{"id": "bay-7", "ttl_ms": 600_000}], objects=objects)
        await headset.vocabulary("valve", keywords=["close"], object="valve-2")
        await headset.send_frame(1, gaze="valve-2")
        await say(headset, "next step")
        await say(headset, "what is this")
        await say(headset, "close", until="command")
        for text in ("I have finished", "find a part", "the fuel pump", "purge the fuel pump", "yes"):
            await say(headset, text)
        await say(headset, "add a note the seal is worn")
        await headset.scene(anchors=[{"id": "bay-7", "tracked": False}])
        await say(headset, "where is the fuel pump", until="rejected")


if "--serve" in sys.argv:
    assistant.serve()
else:
    asyncio.run(run_scripted_headset())
