"""`holovoice trace report`, `compare` and `dump`. None of them loads a model."""

import argparse
import io
import json
import logging
import os
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from holovoice._errors import HoloVoiceError
from holovoice.holo_bridge._address import Address
from holovoice.reports import _compare
from holovoice.reports._csv import as_csv
from holovoice.reports._html import as_html
from holovoice.reports._reader import Trace, read_trace, read_trace_file
from holovoice.reports._report import LatencyReport, build_report
from holovoice.reports._save import save_report
from holovoice.reports._text import as_text
from holovoice.reports._wording import printable
from holovoice.trace.sinks._file import save_trace

TOO_SLOW = 3  # an exit status of its own, so that a CI job can tell it from an error

log = logging.getLogger(__name__)


def report(args: argparse.Namespace) -> None:
    if args.html and args.csv and Path(args.html).resolve() == Path(args.csv).resolve():
        raise HoloVoiceError("--html and --csv name the same file")
    trace = _load(args.file, args)
    figures = save_reports(trace, args.html and Path(args.html), args.csv and Path(args.csv))
    print(json.dumps(msgspec.to_builtins(figures)) if args.json else as_text(figures))


def compare(args: argparse.Namespace) -> int:
    comparison = _compare.compare(_load(args.before, args), _load(args.after, args), args.tolerance)
    _warn(comparison.warnings)
    print(json.dumps(msgspec.to_builtins(comparison)) if args.json else _compare.as_text(comparison))
    return TOO_SLOW if comparison.regressed else 0


def dump(args: argparse.Namespace) -> None:
    data = _fetch(args.url, args)
    count = len(read_trace(io.BytesIO(data), f"what {args.url} sent").utterances)
    path = Path(args.output or f"holovoice-{datetime.now(UTC):%Y%m%d-%H%M%S}.json")
    save_trace(path, data)
    log.info("Saved %d utterances. Next: holovoice trace report %s", count, path)
    print(path)


def save_reports(trace: Trace, page: Path | None, table: Path | None) -> LatencyReport:
    figures = build_report(trace)
    _warn(figures.warnings)
    if page:
        save_report(page, as_html(trace, figures))
    if table:
        save_report(table, as_csv(trace))
    return figures


def _load(source: str, args: argparse.Namespace) -> Trace:
    return read_trace(io.BytesIO(_fetch(source, args)), source) if "://" in source else read_trace_file(Path(source))


def _fetch(url: str, args: argparse.Namespace) -> bytes:
    return Address.parse(url).fetch("/trace", args.token or os.environ.get("HOLOVOICE_TOKEN"))


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        log.warning("warning: %s", printable(warning))
