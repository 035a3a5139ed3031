import os
import tempfile

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command line does, before NumPy loads
os.environ.pop("HOLOVOICE_TOKEN", None)
os.environ["HOLOVOICE_PAIRING"] = (_pairing := tempfile.TemporaryDirectory()).name  # never the user's own

import pytest
from support import VOCABULARY, running_server


@pytest.fixture(scope="session")
def vocabulary_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("vocabulary") / "workshop.yaml"
    path.write_text(VOCABULARY)
    return path


@pytest.fixture(scope="session")
def server(vocabulary_file):
    with running_server("--commands", vocabulary_file, "--token", "open-sesame") as running:
        yield running


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where everything is meant to be installed, a skip would hide a test."""
    report = yield
    if report.skipped and os.environ.get("HOLOVOICE_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report
