"""A tracing run: warm a server up, have headsets speak to it, and keep their part of its trace."""

import asyncio
import json
import logging
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import msgspec

from holovoice._errors import HoloVoiceError
from holovoice.commands._vocabulary import Vocabulary
from holovoice.holo_bridge._address import Address
from holovoice.holo_bridge._client import Client
from holovoice.reports._session_filter import keep_sessions
from holovoice.runtime._settings import Settings
from holovoice.runtime.inference._setup import load_vocabulary, prepare_inference
from holovoice.simulator import _clips as clips
from holovoice.simulator._clips import ClipAudio, ClipSource
from holovoice.simulator._headset import SimulatedHeadset, SimulatedTurn
from holovoice.simulator._network import LinkDelay, relay
from holovoice.simulator._server import own_server
from holovoice.trace._wpr import find_wpr, recording_etw
from holovoice.trace.sinks._file import check_trace_path, save_trace

IDLE_POLLS, IDLE_POLL_S = 300, 0.2

log = logging.getLogger(__name__)

Script = list[tuple[ClipSource, ClipAudio]]


@dataclass(frozen=True)
class SimulationPlan:
    recordings: Sequence[str]
    say: Sequence[str]
    turns: int  # for each headset
    warmup: int
    seed: int
    headsets: int
    frame_rate: float
    delay: float  # milliseconds, each way
    jitter: float
    url: str | None
    etw: bool


def run_simulation(
    plan: SimulationPlan, settings: Settings, trace: Path, on_turn: Callable[[SimulatedTurn], None]
) -> bool:
    """Return whether it ran to its end. After Ctrl-C, the trace has the turns so far."""
    check_trace_path(trace)
    wpr = find_wpr() if plan.etw else None
    if address := Address.parse(plan.url) if plan.url else None:
        address.fetch("/metrics", settings.token)  # so that a wrong address or token costs no run
    vocabulary = load_vocabulary(settings)
    warmup, *scripts = _scripts(plan, vocabulary, settings.voice)
    whole, sessions, is_whole = trace.with_name("recording.json"), list[str](), False
    with ExitStack() as stack:
        if not address:
            prepare_inference(settings, vocabulary)  # here, where its progress shows
            own = msgspec.structs.replace(settings, host="127.0.0.1", port=0, trace=str(whole))
            address = stack.enter_context(own_server(own))
        if warmup:
            log.info("Warming up")
            asyncio.run(_warm_up(plan, address, settings.token, warmup))
        if wpr:
            stack.enter_context(recording_etw(wpr, trace.with_suffix(".etl")))
        try:
            asyncio.run(_perform(plan, address, settings.token, scripts, on_turn, sessions))
            is_whole = True
        except KeyboardInterrupt:
            log.warning("Interrupted, so this covers the turns so far")
        if plan.url:
            save_trace(whole, address.fetch("/trace", settings.token))
    facts = {name: getattr(plan, name) for name in ("turns", "seed", "headsets", "frame_rate", "delay", "jitter")}
    said = [*(Path(each).name for each in plan.recordings), *([f"{len(plan.say)} texts"] if plan.say else [])]
    keep_sessions(whole, trace, sessions, facts | {"speech": ", ".join(said)[:200] or "the vocabulary's sentences"})
    whole.unlink()
    return is_whole


def _scripts(plan: SimulationPlan, vocabulary: Vocabulary, voice: str | None) -> list[Script]:
    """The warm-up's, and then each headset's."""
    rng = random.Random(plan.seed)
    texts = plan.say if plan.say or plan.recordings else clips.sentences_to_say(vocabulary, rng)
    if not (sources := [*clips.recordings(plan.recordings), *clips.spoken(texts, vocabulary)]):
        raise HoloVoiceError("the vocabulary has no sentence to speak; give recordings, or --say")
    labelled = {intent for source in sources for intent, _ in source.expected or ()}
    if not plan.url and (unknown := sorted(labelled - set(vocabulary.intents))):
        raise HoloVoiceError(f"the labels have the intent {unknown[0]!r}, which the vocabulary lacks; see --commands")

    def shuffled() -> Iterator[ClipSource]:
        while True:
            yield from rng.sample(sources, len(sources))

    deck = shuffled()
    hands = [list(islice(deck, plan.turns)) for _ in range(plan.headsets)]
    hands.insert(0, list(islice(deck, plan.warmup)))
    used = list(dict.fromkeys(source for hand in hands for source in hand))
    sounds = clips.load(used, voice, vocabulary.language)
    return [[(source, sounds[source]) for source in hand] for hand in hands]


async def _warm_up(plan: SimulationPlan, address: Address, token: str | None, script: Script) -> None:
    await _perform(plan, address, token, [script], lambda turn: None, [], "warm-up")
    for _ in range(IDLE_POLLS):  # a new server is still making its prepared replies
        if not json.loads(await asyncio.to_thread(address.fetch, "/healthz"))["jobs"]:
            return
        await asyncio.sleep(IDLE_POLL_S)


async def _perform(
    plan: SimulationPlan,
    address: Address,
    token: str | None,
    scripts: Sequence[Script],
    on_turn: Callable[[SimulatedTurn], None],
    sessions: list[str],
    name: str = "headset",
) -> None:
    lag, like = LinkDelay(plan.delay, plan.jitter), scripts[0][0][1]

    async def wear(number: int, script: Script) -> None:
        label, seed = f"{name} {number}", f"{plan.seed} {number}"
        async with AsyncExitStack() as stack:
            near = (
                await stack.enter_async_context(relay(address, lag, lag, random.Random(seed))) if any(lag) else address
            )
            audio = {"rate": like.rate, "channels": like.samples.shape[1]}
            client = Client(near.socket_url, **audio, frame_rate=plan.frame_rate, token=token, label=label)
            await stack.enter_async_context(client)
            sessions.append(client.welcome["session"])
            await SimulatedHeadset(client, like, plan.frame_rate, 2 * sum(lag) / 1000, seed).perform(script, on_turn)

    await asyncio.gather(*(wear(number, script) for number, script in enumerate(scripts, 1)))
