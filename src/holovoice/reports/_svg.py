"""The few SVG shapes that the HTML page is drawn with. Text is escaped here."""

import math
from collections.abc import Callable, Iterable, Iterator
from html import escape

from holovoice.trace._stages import INFERENCE_STAGES, WORK_STAGES, Stage

_WAIT_COLOUR_CLASSES = {
    "hold": (Stage.HOLD,),
    "network": (Stage.NETWORK_UP, Stage.NETWORK_DOWN),
    "headset": (Stage.BUFFERING, Stage.FRAME_WAIT, Stage.PLAYBACK_WAIT),
}


def colour_class(stage: str) -> str:
    """The CSS class that colours a stage's bars."""
    if stage in WORK_STAGES:
        return "inference" if stage in INFERENCE_STAGES else "work"
    return next((name for name, stages in _WAIT_COLOUR_CLASSES.items() if stage in stages), "wait")


def svg(width: float, height: float, shapes: Iterable[str], label: str, *, stretches: bool = True) -> str:
    """A whole drawing. One that stretches takes the width that the page gives it."""
    size = f'viewBox="0 0 {width:.0f} {height:.0f}"' if stretches else f'width="{width:.0f}" height="{height:.0f}"'
    return f'<svg {size} role="img" aria-label="{escape(label)}">{"".join(shapes)}</svg>'


def rect(x: float, y: float, width: float, height: float, style: str, title: str = "") -> str:
    shape = f'<rect x="{x:.1f}" y="{y:.0f}" width="{max(width, 0):.1f}" height="{height:.0f}" class="{style}"'
    return f"{shape}><title>{escape(title)}</title></rect>" if title else f"{shape}/>"


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{style}">{escape(words)}</text>' if words else ""


def round_step(minimum: float) -> float:
    """The smallest of 1, 2, 5, 10, 20 and so on that reaches this."""
    power = 10.0 ** math.floor(math.log10(max(minimum, 1)))
    return next(power * each for each in (1, 2, 5, 10) if power * each >= minimum)


def axis(first: float, last: float, x: Callable[[float], float], y: float, unit: str) -> Iterator[str]:
    """Labels at round values from `first` to `last`. `x` gives a value's place."""
    step = round_step((last - first) / 10)
    for i in range(math.ceil(first / step), math.floor(last / step) + 1):
        yield text(x(i * step), y, f"{i * step:.0f} {unit}", "faint middle")
