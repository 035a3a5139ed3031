"""The stages between the end of speech and the answer. Their names are stored in traces."""

from enum import StrEnum


class Stage(StrEnum):
    """A kind of work or waiting that adds to an answer's latency, in the order in which an answer meets them."""

    HOLD = "hold"
    BUFFERING = "buffering"
    NETWORK_UP = "network_up"
    INBOX = "inbox"
    RING_WRITE = "ring_write"
    FRONT_END = "front_end"
    QUEUE = "queue"
    BUDGET = "budget"
    BEAMFORMER = "beamformer"
    LOG_MEL = "log_mel"
    ENCODER = "encoder"
    DECODER = "decoder"
    SCORING = "scoring"
    HANDOFF = "handoff"
    DECISION = "decision"
    HANDLER = "handler"
    EARLIER_REPLY = "earlier_reply"
    SYNTHESIS = "synthesis"
    VOCODER = "vocoder"
    PAUSE = "pause"
    TICK_WAIT = "tick_wait"
    STALL = "stall"
    TICK = "tick"
    SEND = "send"
    NETWORK_DOWN = "network_down"
    FRAME_WAIT = "frame_wait"
    PLAYBACK_WAIT = "playback_wait"


INFERENCE_STAGES = frozenset(
    {Stage.BEAMFORMER, Stage.LOG_MEL, Stage.ENCODER, Stage.DECODER, Stage.SCORING, Stage.SYNTHESIS, Stage.VOCODER}
)
WORK_STAGES = INFERENCE_STAGES | {Stage.RING_WRITE, Stage.FRONT_END, Stage.DECISION, Stage.HANDLER, Stage.TICK}

# These take time in the best of runs, so only what exceeds their usual time is blamed on them.
INHERENT_STAGES = (INFERENCE_STAGES - {Stage.LOG_MEL}) | {
    Stage.HOLD,
    Stage.BUFFERING,
    Stage.TICK_WAIT,
    Stage.FRAME_WAIT,
    Stage.PLAYBACK_WAIT,
}

STAGE_DESCRIPTIONS: dict[str, str] = {
    Stage.HOLD: "Listening on, to be sure that the wearer has finished",
    Stage.BUFFERING: "The headset filling the rest of an audio message",
    Stage.NETWORK_UP: "From capture on the headset to arrival at the server",
    Stage.INBOX: "Audio that has arrived, waiting to be read",
    Stage.RING_WRITE: "Resampling, cancelling echo, and writing to the ring buffer",
    Stage.FRONT_END: "Levels and voice detection",
    Stage.QUEUE: "Waiting for the worker, which may be on another job",
    Stage.BUDGET: "Waiting for the next frame's inference budget",
    Stage.BEAMFORMER: "Fusing several channels, and finding the direction",
    Stage.LOG_MEL: "The spectrogram",
    Stage.ENCODER: "Whisper's encoder",
    Stage.DECODER: "Whisper's decoder, and the search",
    Stage.SCORING: "Weighing the best commands",
    Stage.HANDOFF: "A result on its way from the worker",
    Stage.DECISION: "Deciding whether to try, wait or commit",
    Stage.HANDLER: "The app's Python handler",
    Stage.EARLIER_REPLY: "Waiting for an earlier reply to end",
    Stage.SYNTHESIS: "Phonemes, and the voice up to its vocoder",
    Stage.VOCODER: "The vocoder, up to the first audible chunk",
    Stage.PAUSE: "Waiting for the system's voice, in its own process",
    Stage.TICK_WAIT: "Waiting for a tick. A rejection does; an answer gets an early one",
    Stage.STALL: "A late tick: another thread or process kept the server from running",
    Stage.TICK: "Releasing the frame's events",
    Stage.SEND: "Waiting for the socket",
    Stage.NETWORK_DOWN: "From the server to the headset",
    Stage.FRAME_WAIT: "On the headset, until a frame applied the command",
    Stage.PLAYBACK_WAIT: "On the headset, until the reply began to play",
}


def stage_kind(stage: str) -> str:
    return "work" if stage in WORK_STAGES else "wait"


def sorted_stages(stages: set[str]) -> list[str]:
    """These stages in the order in which an answer meets them. Those of a later release come last."""
    return [stage.value for stage in Stage if stage in stages] + sorted(stages - STAGE_DESCRIPTIONS.keys())
