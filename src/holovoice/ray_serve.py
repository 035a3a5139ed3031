"""The server as a Ray Serve application: `serve run holovoice.ray_serve:application commands=app.yaml`."""

from collections.abc import Mapping
from contextlib import AsyncExitStack
from typing import Any

import msgspec

from holovoice._errors import HoloVoiceError
from holovoice.holo_bridge.pairing._authenticator import Authenticator
from holovoice.holo_bridge.pairing._token_store import TokenStore
from holovoice.holo_bridge.server import _asgi
from holovoice.holo_bridge.server._connection_manager import ConnectionManager
from holovoice.holo_bridge.server._http import HttpRoutes
from holovoice.runtime._settings import Settings, load_settings
from holovoice.runtime.engine._engine import running_engine
from holovoice.runtime.engine._handlers import HandlerRunner
from holovoice.runtime.inference._setup import load_vocabulary

try:
    from ray import serve
except ImportError as _error:
    raise HoloVoiceError('Ray Serve is not installed; run `pip install ".[ray]"`') from _error

__all__ = ["application"]

_NOT_FOR_REPLICAS = ("host", "port", "lan", "certificate", "certificate_key", "trace")


class _Scale(msgspec.Struct):
    min_replicas: int = 1
    max_replicas: int = 8
    headsets_per_replica: int = 16
    cpus_per_replica: float = 2  # the event loop's, and the worker's


def application(arguments: Mapping[str, Any]) -> Any:
    """The arguments are the server's settings, `config` for a file of them, and those that set the scale."""
    given = {name.replace("-", "_"): value for name, value in arguments.items()}
    try:
        scale = msgspec.convert({k: given.pop(k) for k in _Scale.__struct_fields__ if k in given}, _Scale, strict=False)
    except msgspec.ValidationError as error:
        raise HoloVoiceError(str(error)) from None
    # Replicas may share a machine, and would all keep to the same core.
    settings = load_settings(given.pop("config", None), pin=False).with_texts(**given)
    if unusable := [name for name in _NOT_FOR_REPLICAS if getattr(settings, name) != getattr(Settings(), name)]:
        raise HoloVoiceError(f"a replica takes no {unusable[0]}: Ray's proxy listens, and `otlp` collects traces")
    load_vocabulary(settings)
    autoscaling = {
        "min_replicas": scale.min_replicas,
        "max_replicas": scale.max_replicas,
        "target_ongoing_requests": scale.headsets_per_replica,  # a WebSocket is one request for as long as it lasts
        "upscale_delay_s": 2,
        "look_back_period_s": 12,
    }
    deployment = serve.deployment(
        name="HoloVoice",
        autoscaling_config=autoscaling,
        max_ongoing_requests=min(settings.max_clients, 2 * scale.headsets_per_replica),
        ray_actor_options={"num_cpus": scale.cpus_per_replica},
    )
    return deployment(serve.ingress(lambda: _serve_request)(_Replica)).bind(settings)


async def _serve_request(scope: _asgi.AsgiMessage, receive: _asgi.Receive, send: _asgi.Send) -> None:
    if scope["type"] == "lifespan":
        while True:
            kind = (await receive())["type"]
            await send({"type": f"{kind}.complete"})
            if kind == "lifespan.shutdown":
                return
    replica: Any = serve.get_replica_context().servable_object
    await _asgi.handle_request(replica.door, replica.pages, scope, receive, send)


class _Replica:
    async def __init__(self, settings: Settings) -> None:  # type: ignore[misc]
        self._stack = AsyncExitStack()
        gate = Authenticator(settings.token, TokenStore(), trusts_loopback=not settings.token)
        self.door = ConnectionManager(gate)
        engine = running_engine(settings, load_vocabulary(settings), HandlerRunner())
        self.door.engine = await self._stack.enter_async_context(engine)
        self.pages = HttpRoutes(self.door.engine, gate, lambda: self.door.clients, has_tls=False)
        await self._stack.enter_async_context(self.door.opened())

    async def __del__(self) -> None:
        await self._stack.aclose()
