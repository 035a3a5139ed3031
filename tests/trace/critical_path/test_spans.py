import random
from itertools import pairwise

import pytest

from holovoice.trace._stages import Stage
from holovoice.trace.critical_path._spans import StageSpan, carve, tidy
from holovoice.trace.critical_path._timeline import BLAMED_STEPS, Timeline, TracedStep


def random_spans(rng, stages):
    starts = sorted(rng.randrange(200) for _ in range(rng.randrange(12)))
    return [StageSpan(rng.choice(stages), start, start + rng.randrange(30)) for start in starts]


def moments(spans, stage=None):
    return {time for span in spans if stage in (None, span.stage) for time in range(span.start, span.end)}


@pytest.mark.parametrize("seed", range(5))
def test_carving_moves_time_between_stages_and_loses_none(seed):
    rng = random.Random(seed)
    for _ in range(200):
        spans, causes = tidy(random_spans(rng, [Stage.QUEUE, Stage.ENCODER]), 0), random_spans(rng, [Stage.BUDGET])
        carved = carve(spans, Stage.QUEUE, causes)
        assert sum(each.end - each.start for each in carved) == len(moments(carved)) == len(moments(spans))
        assert moments(carved, Stage.BUDGET) == moments(spans, Stage.QUEUE) & moments(causes)


@pytest.mark.parametrize("seed", range(5))
def test_tidying_leaves_no_overlap_and_fills_no_gap(seed):
    rng = random.Random(seed)
    for _ in range(200):
        spans, since = random_spans(rng, [Stage.QUEUE, Stage.ENCODER]), rng.randrange(100)
        kept = tidy(spans, since)
        assert all(a.end <= b.start for a, b in pairwise(kept))
        assert moments(kept) == {time for time in moments(spans) if time >= since}


def test_a_wait_behind_thousands_of_steps_is_explained_in_few_spans():
    timeline = Timeline()
    timeline.steps.extend(TracedStep(100 * i, 100 * i + 50) for i in range(4000))
    spans = timeline.held_up(StageSpan(Stage.SEND, 0, 400_000))
    assert len(spans) <= 2 * BLAMED_STEPS + 1
    assert sum(each.end - each.start for each in spans) == 400_000
