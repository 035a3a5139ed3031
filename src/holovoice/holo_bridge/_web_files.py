"""Split from another module."""

from pathlib import Path

WEB_FOLDER = Path(__file__).with_name("web")
