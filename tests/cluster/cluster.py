"""A local Ray cluster with the application on it, until standard input closes. It is run by test_ray.py."""

import json
import sys

import ray
from ray import serve

from holovoice.ray_serve import application

folder, port, arguments = sys.argv[1], int(sys.argv[2]), json.loads(sys.argv[3])
ray.init(
    "local",
    num_cpus=8,
    include_dashboard=False,
    object_store_memory=10**8,
    _node_ip_address="127.0.0.1",
    _temp_dir=folder,
)
try:
    serve.start(http_options={"host": "127.0.0.1", "port": port})
    serve.run(application(arguments))
    print("ready", flush=True)
    sys.stdin.read()
finally:
    serve.shutdown()
    ray.shutdown()
