import pytest

from holovoice._errors import HoloVoiceError
from holovoice.runtime._settings import load_settings


def test_arguments_override_the_environment_which_overrides_the_file(tmp_path, monkeypatch):
    (path := tmp_path / "app.toml").write_text(
        'commands = "w.yaml"\nport = 1\nframe-budget = 4\ntoken = "a"\ndevice = 3'
    )
    monkeypatch.setenv("HOLOVOICE_TOKEN", "b")
    settings = load_settings(path, port=2, model=None)
    assert (settings.commands, settings.port, settings.frame_budget) == (str(tmp_path / "w.yaml"), 2, 4)
    assert (settings.token, settings.device, settings.model) == ("b", "3", None)
    assert (settings.model_for("en"), settings.model_for("de")) == ("base.en", "base")
    assert load_settings(path, token="c").token == "c"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('port = 1\nmodle = "tiny"', "app.toml:2: there is no setting 'modle'; did you mean 'model'"),
        ("\n\nport = 70000", "app.toml:3: port: Expected `int` <= 65535"),
        ("frame_budget = nan", "app.toml:1: frame_budget"),
        ("port = 1\nmodel = tiny", "not valid TOML.*line 2"),
        ('commands = "C:\\Users\\w.yaml"', "single quotes"),
    ],
)
def test_a_mistake_is_located(tmp_path, text, cause):
    (path := tmp_path / "app.toml").write_text(text)
    with pytest.raises(HoloVoiceError, match=cause):
        load_settings(path)
