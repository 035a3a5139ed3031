"""Markdown as plain text.

Blocks are told apart line by line, since a chat answer is spoken before it is whole, and since a CommonMark parser
would take the sign of "> 5 mm" for a quotation and drop a table's surplus cells.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_NO_NUMBER = r"(?! ?[-+=$€£.]?[0-9=])"
_QUOTATION = re.compile(rf"(?:>{_NO_NUMBER} ?)+")
_MARKER = re.compile(rf"(?P<heading>#{{1,6}}) |(?:[-*•]|\+{_NO_NUMBER}) |(?P<number>[0-9]{{1,3}})(?:[.)] |\.$)")
_DECORATION = re.compile(r"[-=*_|: ]{3,}|(?:`{3,}|~{3,}) ?[A-Za-z+#]*")  # a rule, a table's line or a fence
_INLINE_MARK = re.compile(r"[*_`\\]|\]\(|~~|&#?\w+;|<\w+[:@]")
_PRODUCT = re.compile(r"(?<=[0-9])\*(?=[0-9])")
_STRAY_MARKS = re.compile(
    r"(?P<product>(?<=[0-9])\*(?=[0-9])|(?<=\w )\*(?= \w))|[*`]+|~~|(?<!\w)_+|(?<=[\w.!?])_{1,3}(?!\w)"
)
_LINE_BREAK = re.compile(r"<br ?/?>")
_ENDS_IN_PAUSE = re.compile(r"[.!?:;,…\u3002\uff01\uff1f\uff1a][\"')\u201d]?$")


def plain_blocks(text: str) -> list[str]:
    """Each paragraph, heading, list item and row of a table, with a full stop where it needs one for a pause."""
    blocks = []
    for source, needs_pause in _blocks(text):
        if block := _plain(source):
            blocks.append(f"{block}." if needs_pause and not _ENDS_IN_PAUSE.search(block[-2:]) else block)
    return blocks


def begins_block(line: str) -> bool:
    """Any other line is the rest of a sentence that was wrapped."""
    return bool(_MARKER.match(line)) or line.startswith(("|", ">", "```")) or line.lstrip("*_")[:1].isupper()


def _blocks(text: str) -> Iterator[tuple[str, bool]]:
    lines: list[str] = []
    is_item = False
    for raw_line in text.split("\n"):
        line = raw_line.replace("\t", " ").strip()
        if quotation := _QUOTATION.match(line):
            line = line[quotation.end() :]
        if _DECORATION.fullmatch(line):
            line = ""
        if lines and (not line or begins_block(line) or " | " in line):
            yield " ".join(lines), True
            lines = []
        marker = _MARKER.match(line)
        if marker:
            line = f"{marker['number']}. {line[marker.end() :]}" if marker["number"] else line[marker.end() :]
        if marker and marker["heading"]:
            yield line.rstrip("#") if line.rstrip("#").endswith(" ") else line, True
        elif line.startswith("|") or line.endswith("|") or " | " in line:
            yield ", ".join(filter(None, map(str.strip, line.split("|")))), True
        elif line:
            is_item = is_item if lines else bool(marker)
            lines.append(line)
    if lines:
        yield " ".join(lines), is_item


def _plain(source: str) -> str:
    source = _LINE_BREAK.sub(", ", source)
    if _INLINE_MARK.search(source):
        # CommonMark would take the middle of 2*3*4 for emphasis.
        tokens = _parser().parseInline(_PRODUCT.sub("\N{MULTIPLICATION SIGN}", source))
        # Marks are left over where a text was cut between the two of a pair.
        source = _STRAY_MARKS.sub(lambda match: match["product"] or "", "".join(map(_text_of, tokens)))
    return re.sub(r"[^\S\u00a0\u2009\u202f]+", " ", source).strip()


def _text_of(token: "Token") -> str:
    return "".join(map(_text_of, token.children)) if token.children else token.content


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import, and most replies have no marks

    return MarkdownIt("commonmark", {"html": False, "maxNesting": 5})
