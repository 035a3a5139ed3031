"""The arithmetic on spans, against sets of their moments."""

import random
from itertools import pairwise

import pytest

from holovoice.trace._stages import Stage
from holovoice.trace.critical_path._spans import StageSpan, attribute_waits, clip_and_merge
from holovoice.trace.critical_path._timeline import MAX_BLAMED_STEPS, Timeline, TracedStep


def random_spans(rng, stages):
    starts = sorted(rng.randrange(200) for _ in range(rng.randrange(12)))
    return [StageSpan(rng.choice(stages), start, start + rng.randrange(30)) for start in starts]


def moments(spans, stage=None):
    return {time for span in spans if stage in (None, span.stage) for time in range(span.start, span.end)}


@pytest.mark.parametrize("seed", range(5))
def test_attributing_waits_moves_time_between_stages_and_loses_none(seed):
    rng = random.Random(seed)
    for _ in range(200):
        spans = clip_and_merge(random_spans(rng, [Stage.QUEUE, Stage.ENCODER]), 0)
        causes = random_spans(rng, [Stage.BUDGET])
        attributed = attribute_waits(spans, Stage.QUEUE, causes)
        assert sum(each.duration for each in attributed) == len(moments(attributed)) == len(moments(spans))
        assert moments(attributed, Stage.BUDGET) == moments(spans, Stage.QUEUE) & moments(causes)


@pytest.mark.parametrize("seed", range(5))
def test_clipping_and_merging_leaves_no_overlap_and_fills_no_gap(seed):
    rng = random.Random(seed)
    for _ in range(200):
        spans = random_spans(rng, [Stage.QUEUE, Stage.ENCODER])
        since = rng.randrange(100)
        kept = clip_and_merge(spans, since)
        assert all(a.end <= b.start for a, b in pairwise(kept))
        assert moments(kept) == {time for time in moments(spans) if time >= since}


def test_a_wait_behind_thousands_of_steps_is_explained_in_few_spans():
    timeline = Timeline()
    timeline.steps.extend(TracedStep(100 * i, 100 * i + 50) for i in range(4000))
    spans = timeline.explain_wait(StageSpan(Stage.SEND, 0, 400_000))
    assert len(spans) <= 2 * MAX_BLAMED_STEPS + 1
    assert sum(each.duration for each in spans) == 400_000
