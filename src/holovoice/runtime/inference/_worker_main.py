"""The worker process. It starts as a module, so a user's script needs no `__main__` guard."""

from holovoice.runtime.inference._job_runner import JobRunner
from holovoice.runtime.inference._setup import InferenceSetup
from holovoice.sync._os_priority import disable_power_throttling, pin_to_cores
from holovoice.sync.worker._loop import run_worker


def _open(setup: InferenceSetup) -> JobRunner:
    disable_power_throttling()
    # ONNX Runtime's threads inherit the pinning. With none of those, loading may use every core.
    if setup.pins and setup.threads > 1:
        pin_to_cores(setup.threads)
    models = JobRunner(setup)
    if setup.pins:
        pin_to_cores(setup.threads)
    return models


if __name__ == "__main__":
    run_worker(_open)
