"""Makes a command's flags from the declarations in `Settings`."""

import argparse
from typing import Any

from holovoice.runtime._settings import SETTING_FIELDS, SettingField


def add_setting_flags(parser: argparse.ArgumentParser, command: str) -> None:
    """Add a flag for each setting that names this command.

    A flag that is not given is None, so that the TOML file's value stands. `load_settings` checks the limits.
    """
    for field in SETTING_FIELDS.values():
        if command in field.setting.commands:
            help_text = field.description.replace("%", "%%")  # argparse takes it for a format string
            parser.add_argument(field.flag, default=None, help=help_text, **_parsing_options(field))


def _parsing_options(field: SettingField) -> dict[str, Any]:
    if field.value_type is bool:
        # Only what is on by default needs a --no- form.
        return {"action": argparse.BooleanOptionalAction if field.default else "store_true"}
    return {"type": field.value_type, "metavar": field.setting.metavar}
