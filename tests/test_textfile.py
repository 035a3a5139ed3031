"""A text file gives the text that was typed, or an error. It is never misread."""

import codecs

import pytest

from holovoice import HoloVoiceError
from holovoice._textfile import read_text

LIMIT_BYTES = 1_000_000
CODE_PAGE_PHRASES = [
    ("windows-1252", "öffne die Tür"),
    ("windows-1252", "5 € œuvre"),
    ("ISO-8859-1", "café"),
    ("ISO-8859-15", "5 € œuvre"),
    ("windows-1250", "otwórz błąd"),
    ("ISO-8859-2", "další"),
    ("windows-1251", "да"),
    ("ISO-8859-7", "άνοιξε"),
    ("windows-1254", "kapıyı aç"),  # noqa: RUF001
    ("ISO-8859-11", "เปิดประตู"),
]


@pytest.fixture
def read(tmp_path):
    def write_and_read(data):
        path = tmp_path / "file"
        path.write_bytes(data)
        return read_text(path, LIMIT_BYTES)

    return write_and_read


def xml(encoding, phrase):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n<grammar><rule id="a">{phrase}</rule></grammar>'


@pytest.mark.parametrize("text", ["stop\n", "café\n", 'wake_word = "Jürgen"\n', '["打开地图"]', "да\nнет\n"])  # noqa: RUF001
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["bare", "bom"])
def test_unicode_is_read_with_or_without_a_byte_order_mark(read, text, encoding, mark):
    assert read((mark + text).encode(encoding)) == text


@pytest.mark.parametrize("text", ["", "a", "C++ +AGE- x", "+/v8 x", "OTTO\nstop", "# coding: latin-1\ncafé", "a\fb"])
def test_utf8_that_resembles_something_else_is_utf8(read, text):
    assert read(text.encode()) == text


@pytest.mark.parametrize(("encoding", "phrase"), CODE_PAGE_PHRASES)
def test_xml_is_read_in_the_code_page_that_it_declares(read, encoding, phrase):
    text = xml(encoding, phrase)
    assert read(text.encode(encoding)) == text


@pytest.mark.parametrize("declared", ["ISO-8859-1", "windows-1251", "utf-16"])
def test_xml_that_an_editor_saved_as_utf8_may_keep_its_old_declaration(read, declared):
    text = xml(declared, "Tür")
    assert read(text.encode()) == text


@pytest.mark.parametrize(("encoding", "phrase"), [*CODE_PAGE_PHRASES, ("gbk", "打开地图"), ("cp932", "開く")])
def test_an_undeclared_code_page_is_refused_with_its_line(read, encoding, phrase):
    for text in (f"stop\n{phrase}\n", xml("utf-8", phrase)):
        with pytest.raises(HoloVoiceError, match="file:2: this is not UTF-8"):
            read(text.encode(encoding))


@pytest.mark.parametrize(
    "data",
    ["Tür\n".encode() + "Tür\n".encode("cp1252"), "Tür\nö".encode()[:-1], codecs.BOM_UTF16_LE + b"g\0o", b"g\0o\0"],
    ids=["mixed", "cut-utf8", "cut-utf16", "too-short-to-tell"],
)
def test_a_damaged_or_ambiguous_file_is_refused(read, data):
    with pytest.raises(HoloVoiceError, match="this is not UTF-8"):
        read(data)


def test_the_end_of_a_long_file_counts(read):
    text = "stop\n" * 100_000 + "Tür\n"
    assert read(text.encode()) == text
    with pytest.raises(HoloVoiceError, match="file:100001: "):
        read(text.encode("cp1252"))


def test_line_ends_and_no_break_spaces_are_normalised(read):
    assert read("go\xa0on\r\nstop\rback\n".encode()) == "go on\nstop\nback\n"


def test_a_missing_or_oversized_file_is_named(read, tmp_path):
    with pytest.raises(HoloVoiceError, match="absent: No such file"):
        read_text(tmp_path / "absent", LIMIT_BYTES)
    with pytest.raises(HoloVoiceError, match="file: larger than the limit of 1,000,000 bytes"):
        read(b"#" * (LIMIT_BYTES + 1))
