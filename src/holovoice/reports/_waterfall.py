"""The page's drawings of one utterance: its critical path as a strip, and its stages as a waterfall chart."""

import math
from collections.abc import Iterator

from holovoice.reports._svg import axis, colour_class, rect, svg, text
from holovoice.trace._format import StoredSpan, UtteranceSummary
from holovoice.trace._stages import sorted_stages

_SPEECH_SHOWN_MS = 400  # at most, where work began during the speech

# In pixels.
_STRIP_WIDTH = 400
_STRIP_HEIGHT = 12
_WIDTH = 1080
_LEFT = 110
_RIGHT_MARGIN = 60
_TOP = 30
_ROW_HEIGHT = 15
_MIN_FRAME_WIDTH = 4
_FRAME_LABEL_WIDTH = 44


def path_strip(utterance: UtteranceSummary, longest_ms: float) -> str:
    """The critical path alone, on the scale that all the page's strips share."""
    scale = _STRIP_WIDTH / max(longest_ms, 1)
    bars = [
        rect(span.start_ms * scale, 0, span.ms * scale, _STRIP_HEIGHT, colour_class(span.stage))
        for span in utterance.path
    ]
    return svg(_STRIP_WIDTH, _STRIP_HEIGHT, bars, "The critical path")


def waterfall(utterance: UtteranceSummary) -> str:
    return _Waterfall(utterance).as_svg()


class _Waterfall:
    """The layout of one utterance's waterfall chart: a row for each stage, against the headset's frames."""

    def __init__(self, utterance: UtteranceSummary) -> None:
        self._utterance = utterance
        self._beside = [span for span in utterance.beside if span.end_ms > -_SPEECH_SHOWN_MS]
        spans = [*self._beside, *utterance.path]
        self._first_ms = max(-_SPEECH_SHOWN_MS, min([-20, *(span.start_ms for span in spans)]))
        self._last_ms = max([1, utterance.total_ms or 0, *(span.end_ms for span in spans)])
        self._pixels_per_ms = (_WIDTH - _LEFT - _RIGHT_MARGIN) / (self._last_ms - self._first_ms)
        stages = sorted_stages({span.stage for span in spans})
        self._tops = {stage: _TOP + index * _ROW_HEIGHT for index, stage in enumerate(stages)}
        self._bottom = _TOP + len(stages) * _ROW_HEIGHT

    def as_svg(self) -> str:
        return svg(_WIDTH, self._bottom + 20, self._shapes(), f"The stages of utterance {self._utterance.utterance}")

    def _x(self, ms: float) -> float:
        return _LEFT + (max(ms, self._first_ms) - self._first_ms) * self._pixels_per_ms

    def _shapes(self) -> Iterator[str]:
        speech_end_x = self._x(0)
        yield rect(_LEFT, _TOP, speech_end_x - _LEFT, self._bottom - _TOP, "speech")
        yield from self._frame_lines()
        yield rect(speech_end_x, 2, 1, self._bottom - 2, "ink")
        yield text(speech_end_x + 4, 11, "speech ends")
        path_ms = self._utterance.on_path()
        for stage, top in self._tops.items():
            yield text(0, top + 11, stage)
            if stage in path_ms:
                yield text(_WIDTH, top + 11, f"{path_ms[stage]:.1f}", "end")
        yield text(_WIDTH, _TOP - 5, "on path", "faint end")
        for span in self._beside:
            yield self._bar(span, is_critical=False)
        for span in self._utterance.path:
            yield self._bar(span, is_critical=True)
        yield from axis(self._first_ms, self._last_ms, self._x, self._bottom + 14, "ms")

    def _frame_lines(self) -> Iterator[str]:
        period_ms = self._utterance.frame_ms
        frame_width = period_ms * self._pixels_per_ms
        if frame_width < _MIN_FRAME_WIDTH:
            return
        origin_ms = self._utterance.first_frame_ms
        label_every = math.ceil(_FRAME_LABEL_WIDTH / frame_width)
        first = math.ceil((self._first_ms - origin_ms) / period_ms)
        last = math.floor((self._last_ms - origin_ms) / period_ms)
        for index in range(first, last + 1):
            x = self._x(origin_ms + index * period_ms)
            frame = self._utterance.first_frame + index
            yield rect(x, _TOP - 2, 1, self._bottom - _TOP + 2, "grid")
            if frame % label_every == 0:
                yield text(x, _TOP - 5, str(frame), "faint middle")
        yield text(0, _TOP - 5, "frame", "faint")

    def _bar(self, span: StoredSpan, *, is_critical: bool) -> str:
        style = colour_class(span.stage)
        title = f"{span.stage}: {span.ms:.2f} ms"
        if span.discarded:
            style = "discarded"
            title += ", thrown away"
        elif not is_critical:
            style += " beside"
            title += ", off the critical path"
        left = self._x(span.start_ms)
        width = max(1, self._x(span.end_ms) - left)
        return rect(left, self._tops[span.stage] + 2, width, _ROW_HEIGHT - 4, style, title)
