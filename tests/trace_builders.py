"""Made-up utterances and traces, for the tests of the reports."""

import numpy as np

from holovoice.reports._reader import Trace
from holovoice.trace._format import StoredSpan, TraceHeader, UtteranceSummary


def utterance(number=1, outcome="command", stages=None, **fields):
    """An utterance whose critical path has these stages, for these milliseconds."""
    stages = stages or {"hold": 96}
    path = []
    total = 0
    for stage, ms in stages.items():
        path.append(StoredSpan(stage, total, total + ms))
        total += ms
    known = {"activity": "", "session": "s", "utc": "2030-01-02T03:04:05.678Z", "speech_end_us": number * 3_000_000}
    times = {"command_ms": total, "total_ms": total, "path": path, "spent_ms": stages, "frame_ms": 16.667}
    return UtteranceSummary(**known | times | fields, utterance=number, outcome=outcome)


def trace_of(utterances, **settings):
    return Trace("a.json", TraceHeader(settings=settings), 0, list(utterances), is_closed=True)


def noisy_run(seed, count=30, encoder=0.0, slow_share=0.0):
    """Like a real one: a third are held, and the machine's speed differs from run to run."""
    rng = np.random.default_rng(seed)
    speed = rng.uniform(0.95, 1.05)

    def stages(number):
        return {
            "hold": rng.choice([96, 96, 450]) + rng.uniform(0, 16),
            "encoder": speed * rng.lognormal(3.5, 0.2) + encoder,
            "decoder": speed * rng.lognormal(4, 0.3),
            "stall": rng.exponential(0.5) + 150 * (number < slow_share * count),
            "tick_wait": rng.uniform(0, 16.7),
        }

    return trace_of(utterance(number, stages=stages(number)) for number in range(count))
