import subprocess
import sys
from pathlib import Path

from support import PATIENCE_S


def test_the_maintenance_example_runs_its_whole_script():
    path = Path(__file__).parents[1] / "examples" / "maintenance.py"
    printed = subprocess.run([sys.executable, path], capture_output=True, text=True, timeout=5 * PATIENCE_S).stdout
    lines = iter(printed.splitlines())
    wanted = ["That is the inlet valve.", "close {}, target valve-2", "Purge the fuel pump.", "Which part?"]
    wanted += ["Purge {'part': 'pump-1'}", "Note {'text': 'the seal is worn'}", "no_match"]
    assert [each for each in wanted if not any(each in line for line in lines)] == []
