"""The sentences that the terminal's report and the page have in common."""

from collections.abc import Iterator

from holovoice.reports._report import GOAL_MS, Blame, Distribution, LatencyReport
from holovoice.trace._stages import INHERENT_STAGES

SPREAD_COLUMNS = ("count", "p50", "p95", "p99", "jitter")
NOTHING_TO_TIME = "There is no spoken command to time."


def printable(text: object) -> str:
    """A client chose some of this text, and must not get to send the terminal escape codes."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in str(text))


def cells(spread: Distribution) -> list[str]:
    return [str(spread.count), *(f"{ms:.1f}" for ms in (spread.p50, spread.p95, spread.p99, spread.jitter))]


def setting(figures: LatencyReport) -> str:
    machine, model = figures.machine, figures.settings.get("model")
    return f"Whisper {model} on {machine.get('provider')}, {machine.get('cpu')}, {machine.get('cores')} cores"


def outcomes(figures: LatencyReport) -> str:
    names = {"command": "fired a command"}
    counts = ", ".join(f"{count} {names.get(outcome, outcome)}" for outcome, count in figures.outcomes.items())
    return f"Utterances: {counts or 'none'}"


def within_goal(figures: LatencyReport) -> str:
    return f"{figures.within_200_ms:.1%} of answers came within {GOAL_MS} ms."


def blamed(blame: Blame) -> str:
    if blame.excess_ms:
        return f"{blame.stage} took {blame.excess_ms:.0f} ms{' longer than usual' * (blame.stage in INHERENT_STAGES)}"
    return f"nothing unusual; the longest stage is {blame.stage}"


def remarks(figures: LatencyReport) -> Iterator[str]:
    if (late := figures.tick_lateness_ms).count:
        yield f"Ticks were {late.p50:.1f} ms late at p50, and {late.p99:.1f} ms at p99."
    if (used := figures.budget_used_percent).count:
        yield f"Frames with inference used {used.p50:.0f}% of their budget at p50, and {used.p99:.0f}% at p99."
    if figures.tries:
        yield f"Recognition was tried {figures.tries} times, and {figures.discarded_ms:.0f} ms of work was thrown away."
    if figures.most_unexplained is not None:
        yield f"At most {figures.most_unexplained:.1%} of any utterance's latency is unexplained."
    if figures.clock_error_ms:
        yield f"The headsets' clocks are known to within {figures.clock_error_ms:.1f} ms."
    if figures.unsynchronised:
        yield (
            f"For {figures.unsynchronised} commands the client's clock was not measured (see `clock_sync`), "
            "so its quickest audio is taken to have needed half of a round trip."
        )
