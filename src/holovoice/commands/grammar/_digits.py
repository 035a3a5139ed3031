"""The subnetwork that reads a number's digits. It depends only on how many there are, never on the range."""

from holovoice.commands.definition._expressions import Digits
from holovoice.commands.definition.slots._numbers import MAX_DECIMALS
from holovoice.commands.grammar._network import NO_JOIN, SAME_NUMBER, Link, Node
from holovoice.commands.language._lexicon import lexicon
from holovoice.commands.language._numerals import MAX_DIGITS, ORDINAL_MARK


def digits_network(digits: Digits, language: str) -> Node:
    """Return its entry. It writes down all that it reads."""
    entry = Node()
    end = Node(is_end=True)
    if digits.form == "padded":
        _exactly(entry, digits.width).link(end)
    elif digits.form == "whole":
        _whole(entry, digits.width).link(end)
    elif digits.form == "ordinal":
        whole = _whole(entry, digits.width)
        whole.read(ORDINAL_MARK, *lexicon(language).ordinal_suffixes).link(end)
        if language != "en":  # as in German, where it is written with only a full stop
            whole.link(end)
    else:
        _real(entry, digits.width, language).link(end)
    return entry


def _real(start: Node, width: int, language: str) -> Node:
    """Any number takes a sign and decimals, so that the search has no reason to leave them out."""
    signed = start.link()
    for sign in "-+":
        start.read(sign).link(signed, effect=("write", sign))
    end = _whole(signed, width)
    before_point = Node()
    signed.link(before_point)
    end.links.append(Link(before_point, border=SAME_NUMBER))
    fraction = Node()
    for mark in {".", lexicon(language).decimal_mark}:
        before_point.read(mark).link(fraction, effect=("write", mark))
    after = end.link()
    _up_to(fraction, MAX_DECIMALS).link(after)
    return after


def _whole(start: Node, width: int) -> Node:
    """Only at its full width may it end a longer run of digits: "905" is 9 and 05, but "13" is not 1 and 3."""
    end = Node()
    _exactly(start, width).link(end)
    if width > 1:
        shorter = Node()
        start.links.append(Link(shorter, border=NO_JOIN))
        _up_to(shorter, width - 1).link(end)
    too_long = Node()
    start.links.append(Link(too_long, border=NO_JOIN, is_lenient=True))
    _up_to(too_long, MAX_DIGITS).link(end)
    return end


def _exactly(start: Node, count: int) -> Node:
    node = start.link()
    for _ in range(count):
        node = _after_digit(node)
    return node


def _up_to(start: Node, count: int) -> Node:
    end = Node()
    node = start.link()
    for _ in range(count):
        node = _after_digit(node)
        node.link(end)
    return end


def _after_digit(node: Node) -> Node:
    reader = Node(digit=Node())
    node.links.append(Link(reader, border=SAME_NUMBER))
    assert reader.digit
    return reader.digit
