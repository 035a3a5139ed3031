"""`trace run`: warms a server up, has simulated headsets speak to it, and keeps their part of its trace."""

import asyncio
import json
import logging
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack, ExitStack
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import msgspec

from holovoice._errors import HoloVoiceError
from holovoice.commands._vocabulary import Vocabulary
from holovoice.holo_bridge._address import Address
from holovoice.holo_bridge._client import Client
from holovoice.reports._session_filter import copy_sessions
from holovoice.runtime._settings import Settings
from holovoice.runtime.inference._setup import load_vocabulary, prepare_inference
from holovoice.simulator import _clips as clips
from holovoice.simulator._clips import ClipSource, Playlist
from holovoice.simulator._headset import SimulatedHeadset, SimulatedTurn
from holovoice.simulator._network import LinkDelay, relay
from holovoice.simulator._server import server_subprocess
from holovoice.trace._wpr import find_wpr, recording_etw
from holovoice.trace.sinks._file import check_trace_path, save_trace

MAX_IDLE_POLLS = 300
IDLE_POLL_EVERY_S = 0.2

_RECORDED_OPTIONS = ("turns", "seed", "headsets", "frame_rate", "delay", "jitter")
_MAX_DESCRIPTION_LENGTH = 200

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SimulationPlan:
    """The options of `trace run`: what is said, by how many headsets, over what network, and to which server."""

    recordings: Sequence[str]
    say: Sequence[str]
    turns: int  # for each headset
    warmup: int
    seed: int
    headsets: int
    frame_rate: float
    delay: float  # milliseconds, each way
    jitter: float
    url: str | None  # of a running server; without it, one is started
    etw: bool


def run_simulation(
    plan: SimulationPlan, settings: Settings, trace: Path, on_turn: Callable[[SimulatedTurn], None]
) -> bool:
    """Run the plan and write its trace. Return False after Ctrl-C, when the trace has only the turns so far."""
    check_trace_path(trace)
    wpr = find_wpr() if plan.etw else None
    address = Address.parse(plan.url) if plan.url else None
    if address:
        address.fetch("/metrics", settings.token)  # so that a wrong address or token costs no run
    vocabulary = load_vocabulary(settings)
    warmup, playlists = _make_playlists(plan, vocabulary, settings.voice)
    server_trace = trace.with_name("recording.json")  # with the warm-up, and any other clients
    ran_to_end = False
    with ExitStack() as stack:
        if not address:
            prepare_inference(settings, vocabulary)  # here, where its progress shows
            server_settings = msgspec.structs.replace(settings, host="127.0.0.1", port=0, trace=str(server_trace))
            address = stack.enter_context(server_subprocess(server_settings))
        if warmup:
            log.info("Warming up")
            asyncio.run(_warm_up(plan, address, settings.token, warmup))
        if wpr:
            stack.enter_context(recording_etw(wpr, trace.with_suffix(".etl")))
        headsets = _HeadsetGroup(plan, address, settings.token, "headset")
        try:
            asyncio.run(headsets.play(playlists, on_turn))
            ran_to_end = True
        except KeyboardInterrupt:
            log.warning("Interrupted, so this covers the turns so far")
        if plan.url:
            save_trace(server_trace, address.fetch("/trace", settings.token))
    copy_sessions(server_trace, trace, headsets.sessions, _describe(plan))
    server_trace.unlink()
    return ran_to_end


class _HeadsetGroup:
    """Simulated headsets that speak to one server at the same time, each over a connection of its own."""

    def __init__(self, plan: SimulationPlan, server: Address, token: str | None, name: str) -> None:
        self._plan = plan
        self._server = server
        self._token = token
        self._name = name
        self.sessions: list[str] = []  # the ids of those that have connected

    async def play(self, playlists: Sequence[Playlist], on_turn: Callable[[SimulatedTurn], None]) -> None:
        """Have one headset play each playlist."""
        numbered = enumerate(playlists, 1)
        await asyncio.gather(*(self._run_headset(number, playlist, on_turn) for number, playlist in numbered))

    async def _run_headset(self, number: int, playlist: Playlist, on_turn: Callable[[SimulatedTurn], None]) -> None:
        plan = self._plan
        seed = f"{plan.seed} {number}"
        delay = LinkDelay(plan.delay, plan.jitter)
        _, audio = playlist[0]  # all clips have the same rate and channels
        async with AsyncExitStack() as stack:
            address = self._server
            if delay.longest_ms:
                address = await stack.enter_async_context(relay(self._server, delay, delay, random.Random(seed)))
            client = Client(
                address.socket_url,
                rate=audio.rate,
                channels=audio.channels,
                frame_rate=plan.frame_rate,
                token=self._token,
                label=f"{self._name} {number}",
            )
            await stack.enter_async_context(client)
            self.sessions.append(client.welcome["session"])
            round_trip_s = 2 * delay.longest_ms / 1000
            headset = SimulatedHeadset(client, audio.rate, audio.channels, plan.frame_rate, round_trip_s, seed)
            await headset.play(playlist, on_turn)


async def _warm_up(plan: SimulationPlan, server: Address, token: str | None, playlist: Playlist) -> None:
    await _HeadsetGroup(plan, server, token, "warm-up").play([playlist], lambda turn: None)
    for _ in range(MAX_IDLE_POLLS):  # a new server is still making its prepared replies
        health = json.loads(await asyncio.to_thread(server.fetch, "/healthz"))
        if not health["jobs"]:
            return
        await asyncio.sleep(IDLE_POLL_EVERY_S)


def _make_playlists(plan: SimulationPlan, vocabulary: Vocabulary, voice: str | None) -> tuple[Playlist, list[Playlist]]:
    """The warm-up's playlist, and each headset's."""
    rng = random.Random(plan.seed)
    sources = _shuffled_forever(_find_sources(plan, vocabulary, rng), rng)
    by_headset = [list(islice(sources, plan.turns)) for _ in range(plan.headsets)]
    warmup = list(islice(sources, plan.warmup))  # drawn last, so that its length does not change the headsets' clips
    used = list(dict.fromkeys(chain(warmup, *by_headset)))
    audio = clips.load_clips(used, voice, vocabulary.language)

    def playlist_of(drawn: list[ClipSource]) -> Playlist:
        return [(source, audio[source]) for source in drawn]

    return playlist_of(warmup), [playlist_of(drawn) for drawn in by_headset]


def _find_sources(plan: SimulationPlan, vocabulary: Vocabulary, rng: random.Random) -> list[ClipSource]:
    texts = plan.say if plan.say or plan.recordings else clips.sentences_to_say(vocabulary, rng)
    sources = [*clips.recorded_sources(plan.recordings), *clips.synthesised_sources(texts, vocabulary)]
    if not sources:
        raise HoloVoiceError("the vocabulary has no sentence to speak; give recordings, or --say")
    expected_intents = {intent for source in sources for intent, _ in source.expected or ()}
    unknown = sorted(expected_intents - set(vocabulary.intents))
    if unknown and not plan.url:  # a running server has a vocabulary of its own
        raise HoloVoiceError(f"the labels have the intent {unknown[0]!r}, which the vocabulary lacks; see --commands")
    return sources


def _shuffled_forever(sources: list[ClipSource], rng: random.Random) -> Iterator[ClipSource]:
    while True:
        yield from rng.sample(sources, len(sources))


def _describe(plan: SimulationPlan) -> dict[str, object]:
    """What the trace's header says of the plan, so that `trace compare` can warn of a difference."""
    speech = [Path(path).name for path in plan.recordings]
    if plan.say:
        speech.append(f"{len(plan.say)} texts")
    options = {name: getattr(plan, name) for name in _RECORDED_OPTIONS}
    return options | {"speech": ", ".join(speech)[:_MAX_DESCRIPTION_LENGTH] or "the vocabulary's sentences"}
