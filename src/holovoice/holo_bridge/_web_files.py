"""Where the page and the browser's client are installed."""

from pathlib import Path

WEB_FOLDER = Path(__file__).with_name("web")
