"""With this folder on PYTHONPATH, the patch that BENCHMARK_PATCH names alters each process as it starts."""

import os
import traceback

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

try:
    import benchmark_patches

    benchmark_patches.apply(os.environ["BENCHMARK_PATCH"])
except Exception:  # Python would only warn, and the benchmark would then measure the product unaltered
    traceback.print_exc()
    os._exit(1)
