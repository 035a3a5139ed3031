"""The Python API, the command line and the protocol's schema still hold all that release 0.1.0 had."""

import json
from importlib.metadata import entry_points
from pathlib import Path

import pytest
from compatibility.interfaces import describe_command_line, describe_function, describe_package, differences, released

SCHEMA = Path(__file__).parents[2] / "docs" / "protocol.schema.json"


def test_every_public_name_method_parameter_and_field_remains():
    assert differences(released("python-api.json")["holovoice"], describe_package()) == []


def test_the_ray_serve_application_takes_the_same_arguments():
    pytest.importorskip("ray")
    from holovoice.ray_serve import application

    assert differences(released("python-api.json")["ray_serve.application"], describe_function(application)) == []


def test_every_command_and_flag_remains():
    assert differences(released("command-line.json"), describe_command_line()) == []


def test_a_script_that_the_release_installed_still_finds_its_entry_point(capsys):
    (script,) = entry_points(group="console_scripts", name="holovoice")
    assert script.value == "holovoice.cli._main:main"
    with pytest.raises(SystemExit):
        script.load()(["--version"])
    assert capsys.readouterr().out.startswith("holovoice ")


def comparable(schema):
    """A schema whose alternatives are dictionary keys, so that `differences` allows more of them, in any order."""
    if isinstance(schema, list):
        return [comparable(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    result = {}
    for key, value in schema.items():
        if key in ("anyOf", "enum"):
            result[key] = {json.dumps(each, sort_keys=True): True for each in value}
        elif key == "required":
            result[key] = dict.fromkeys(value, True)
        else:
            result[key] = comparable(value)
    return result


def references(schema):
    """The names of the definitions that a schema refers to directly."""
    if isinstance(schema, dict):
        if "$ref" in schema:
            yield schema["$ref"].rpartition("/")[2]
        yield from references(list(schema.values()))
    elif isinstance(schema, list):
        for each in schema:
            yield from references(each)


@pytest.fixture
def definitions():
    """The published schema's. The protocol's own tests check that it is the server's."""
    return json.loads(SCHEMA.read_text(encoding="utf-8"))["$defs"]


def test_every_definition_of_the_schema_keeps_its_name_properties_and_types(definitions):
    assert differences(comparable(released("schema-definitions.json")), comparable(definitions)) == []


def test_no_client_message_requires_a_new_field(definitions):
    old = released("schema-definitions.json")
    sent_by_clients = ["ClientMessage"]
    for name in sent_by_clients:
        sent_by_clients.extend(set(references(old[name])) - set(sent_by_clients))
    assert {"Hello", "Anchor", "Ray"} <= set(sent_by_clients)
    for name in sent_by_clients:
        assert set(definitions[name].get("required", ())) <= set(old[name].get("required", ())), name


def test_the_comparison_allows_additions_and_reports_removals_and_changes():
    old = {"a": {"b": 1, "c": 2}}
    assert differences(old, {"a": {"b": 1, "c": 2, "d": 3}, "e": 4}) == []
    assert differences(old, {"a": {"b": 5}}) == ["/a/b was 1, and is 5", "/a/c is gone"]
