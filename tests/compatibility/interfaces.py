"""Describes the public interfaces as JSON data, so that a release's description can be compared with today's.

The files in `release-0.1.0` were made by that release. Never edit them to make a test pass: a failure means that a
user's script, client or stored file would break.
"""

import argparse
import dataclasses
import inspect
import json
from pathlib import Path

import holovoice
from holovoice.cli._parser import make_parser

RELEASE = Path(__file__).with_name("release-0.1.0")

_PUBLIC_SPECIAL_METHODS = ("__aenter__", "__aexit__", "__aiter__", "__anext__")


def released(name):
    """The content of one of the release's JSON files."""
    return json.loads((RELEASE / name).read_text(encoding="utf-8"))


def differences(old, new, path=""):
    """Where `new` lacks or changes something in `old`. A dictionary may gain keys; all else must be equal."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [] if old == new else [f"{path} was {old!r}, and is {new!r}"]
    found = []
    for key, value in old.items():
        if key in new:
            found += differences(value, new[key], f"{path}/{key}")
        else:
            found.append(f"{path}/{key} is gone")
    return found


def describe_package():
    return {name: _describe_class(getattr(holovoice, name)) for name in holovoice.__all__}


def describe_function(function):
    parameters = {}
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        description = {"kind": parameter.kind.name}
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            description["position"] = position
        if parameter.default is not parameter.empty:
            description["default"] = "a function" if callable(parameter.default) else repr(parameter.default)
        # No caller can spell the name of *args or **kwargs.
        name = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, parameter.name)
        parameters[name] = description
    required = [name for name, each in parameters.items() if "default" not in each and not name.startswith("*")]
    return {"parameters": parameters, "required": sorted(required), "async": inspect.iscoroutinefunction(function)}


def _describe_class(cls):
    if issubclass(cls, Exception):
        return {"exception": True}
    methods = {
        name: describe_function(member)
        for name, member in inspect.getmembers(cls, inspect.isfunction)
        if not name.startswith("_") or name in _PUBLIC_SPECIAL_METHODS
    }
    if dataclasses.is_dataclass(cls):
        fields = [field.name for field in dataclasses.fields(cls)]
    else:
        fields = getattr(cls, "__struct_fields__", None) or inspect.get_annotations(cls)
    public_fields = {name: True for name in fields if not name.startswith("_")}
    return {"constructor": describe_function(cls), "methods": methods, "fields": public_fields}


def describe_command_line(parser=None, command="holovoice"):
    """The flags and positional arguments of each command, by the words that invoke it."""
    arguments = {}
    positionals = []
    required_flags = []
    subcommands = {}
    for action in (parser or make_parser())._actions:
        if isinstance(action, argparse._SubParsersAction):
            arguments["needs a subcommand"] = action.required
            for name, subparser in action.choices.items():
                subcommands |= describe_command_line(subparser, f"{command} {name}")
        elif action.option_strings:
            arguments |= dict.fromkeys(action.option_strings, _describe_argument(action))
            if action.required:
                required_flags.append(action.option_strings[0])
        else:
            positionals.append(_describe_argument(action))
    return {command: {**arguments, "positionals": positionals, "required": required_flags}, **subcommands}


def _describe_argument(action):
    description = {"values": 1 if action.nargs is None else action.nargs, "default": action.default}
    if isinstance(action, argparse._AppendAction):
        description["repeats"] = True
    if action.choices:
        description["choices"] = dict.fromkeys(action.choices, True)
    return description
