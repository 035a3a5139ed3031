"""A local Ray cluster with the application on it, until standard input closes. on_loopback.py starts it."""

import json
import sys

import ray
from ray import serve

from holovoice.ray_serve import application

folder = sys.argv[1]
port = int(sys.argv[2])
arguments = json.loads(sys.argv[3])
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
