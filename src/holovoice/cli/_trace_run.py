"""`holovoice trace run`."""

import argparse
import json
import logging
from collections.abc import Iterator, Sequence
from dataclasses import fields

import msgspec

from holovoice.cli._shared import make_folder, settings_from
from holovoice.cli._trace import TOO_SLOW, save_reports
from holovoice.reports._reader import read_trace_file
from holovoice.reports._report import LatencyReport
from holovoice.reports._text import as_text
from holovoice.reports._wording import printable
from holovoice.simulator._headset import SimulatedTurn
from holovoice.simulator._run import SimulationPlan, run_simulation

_SERVER_FLAGS = ("model", "provider", "second_opinion", "patience", "threads", "frame_budget", "trace_words", "otlp")

log = logging.getLogger(__name__)


class Accuracy(msgspec.Struct):
    turns: int
    labelled: int
    right: int
    wrong_commands: int


def run(args: argparse.Namespace) -> int:
    settings, plan = (
        settings_from(args),
        SimulationPlan(**{each.name: getattr(args, each.name) for each in fields(SimulationPlan)}),
    )
    for name in _SERVER_FLAGS if plan.url else ():
        if getattr(args, name) is not None:
            log.warning("warning: --%s has no effect on the server at --url", name.replace("_", "-"))
    folder, turns = make_folder(args.output), list[SimulatedTurn]()

    def note(turn: SimulatedTurn) -> None:
        turns.append(turn)
        heard = ", ".join(f"{intent} {slots or ''}".strip() for intent, slots in turn.commands) or "no command"
        verdict = "" if turn.is_right or turn.source.expected is None else "  NOT RIGHT"
        log.info(
            "%d/%d  %s", len(turns), plan.turns * plan.headsets, printable(f"{turn.source.name} -> {heard}{verdict}")
        )

    is_whole = run_simulation(plan, settings, folder / "trace.json", note)
    trace = read_trace_file(folder / "trace.json")
    if (missing := sum(len(turn.commands) for turn in turns) - len(trace.timed)) > 0:
        log.warning("warning: the trace lacks %d of this run's commands", missing)
    figures, accuracy = save_reports(trace, folder / "report.html", folder / "utterances.csv"), _accuracy(turns)
    failures = list(_failures(args, figures, accuracy, sum(bool(each.awaited) for each in trace.timed)))
    if args.json:
        print(
            json.dumps(msgspec.to_builtins(figures) | msgspec.to_builtins({"accuracy": accuracy, "failures": failures}))
        )
    else:
        print(f"{as_text(figures)}\n\n{_describe(accuracy)}")
    log.info("The trace, its page and its table are in %s", folder)
    for failure in failures:
        log.error("failed: %s", failure)
    return 130 if not is_whole else TOO_SLOW if failures else 0


def _accuracy(turns: Sequence[SimulatedTurn]) -> Accuracy:
    labelled = [turn for turn in turns if turn.source.expected is not None]
    wrong = sum(each not in (turn.source.expected or ()) for turn in labelled for each in turn.commands)
    return Accuracy(len(turns), len(labelled), sum(turn.is_right for turn in labelled), wrong)


def _describe(accuracy: Accuracy) -> str:
    if not accuracy.labelled:
        return "Accuracy is unknown, since the recordings have no labels."
    right, labelled, wrong = accuracy.right, accuracy.labelled, accuracy.wrong_commands
    return f"Accuracy: {right} of {labelled} turns right ({right / labelled:.1%}), {wrong} wrong commands."


def _failures(args: argparse.Namespace, figures: LatencyReport, accuracy: Accuracy, awaited: int) -> Iterator[str]:
    if (args.max_p50, args.max_p95) != (None, None) and awaited:
        yield f"{awaited} answers were never seen to end"
    for name in ("p50", "p95"):
        limit, found = getattr(args, f"max_{name}"), getattr(figures.total_ms, name)
        if limit is not None and found is None:
            yield f"no command was timed, so --max-{name} cannot be met"
        elif limit is not None and found > limit:
            yield f"the whole answer's {name} is {found:.1f} ms, past the limit of {limit:g}"
    if args.min_accuracy is not None and not accuracy.labelled:
        yield "--min-accuracy needs labels, or synthesised speech"
    elif args.min_accuracy is not None and 100 * accuracy.right < args.min_accuracy * accuracy.labelled:
        yield f"{accuracy.right / accuracy.labelled:.1%} of turns were right, short of {args.min_accuracy:g}%"
