"""The report as a page."""

from html.parser import HTMLParser

from trace_builders import noisy_run, trace_of, utterance

from holovoice.reports import _html
from holovoice.reports._heat_map import heat_map
from holovoice.reports._html import as_html
from holovoice.reports._reader import TraceMarker
from holovoice.reports._report import build_report
from holovoice.reports._text import as_text


class ParsedPage(HTMLParser):
    """The tags and the text that a browser would find in some HTML."""

    def __init__(self, html):
        super().__init__()
        self.tags = []
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_a_clients_text_stays_text_on_the_page_and_in_the_terminal():
    hostile = '"><script src=x>\x1b[2J'
    fields = dict.fromkeys(("text", "label", "marker", "reply", "reason"), hostile)
    trace = trace_of([utterance(stages={hostile: 50}, **fields)], model=hostile)
    trace.markers.append(TraceMarker(hostile, hostile, hostile))
    page = ParsedPage(as_html(trace, build_report(trace)))
    assert hostile in page.text
    assert not [tag for tag, attributes in page.tags if tag == "script" or attributes.keys() & {"src", "href"}]
    assert "\x1b" not in as_text(build_report(trace))


def test_each_utterance_has_a_waterfall_up_to_a_stated_limit(monkeypatch):
    def page():
        trace = noisy_run(0, 8)
        return ParsedPage(as_html(trace, build_report(trace)))

    assert sum(tag == "details" for tag, _ in page().tags) == 1 + 8
    monkeypatch.setattr(_html, "MAX_WATERFALLS", 3)
    assert sum(tag == "details" for tag, _ in page().tags) == 1 + 3
    assert "the slowest 3 of 8" in page().text


def test_a_late_tick_heats_its_own_cell():
    trace = trace_of([])
    for frame in range(600):
        trace.stages["stall"].add(frame * 16_667, 30.5 if frame == 200 else 0.5)
    page = ParsedPage(heat_map(trace))
    paths = {attributes["class"]: attributes["d"] for tag, attributes in page.tags if tag == "path"}
    assert paths == {"heat0": "M0 0H33v13H0zM34 0H100v13H34z", "heat5": "M33 0H34v13H33z"}
    assert "stall: 30.0 ms above its median, at 0:03.3" in page.text
