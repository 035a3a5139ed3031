"""What the server answers over plain HTTP: its health, its metrics and its latest trace."""

import asyncio
from collections.abc import Callable
from http import HTTPStatus

import msgspec
from websockets.asyncio.server import ServerConnection
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from holovoice.holo_bridge._access import may_read
from holovoice.holo_bridge._allowance import Allowance
from holovoice.holo_bridge._protocol import PATH
from holovoice.runtime._engine import Engine
from holovoice.trace._metrics import CONTENT_TYPE

DUMPS_PER_SECOND, DUMP_BURST = 0.5, 5


class Pages:
    def __init__(self, engine: Engine, clients: Callable[[], int]) -> None:
        assert engine.recorder
        self._engine, self._recorder = engine, engine.recorder
        self._dumps = Allowance(DUMPS_PER_SECOND, DUMP_BURST)
        watch = self._recorder.metrics.watch
        watch("sessions", "Connected clients", clients)
        watch("worker_up", "Whether the worker process is ready", lambda: engine.worker.is_ready)
        watch("worker_jobs", "Jobs that are waiting or running", lambda: engine.worker.unfinished)

    async def answer(self, socket: ServerConnection, request: Request) -> Response | None:
        """None lets the WebSocket's handshake go on."""
        path = request.path.partition("?")[0]
        if path == PATH:
            return None
        if path == "/healthz":
            worker = self._engine.worker
            health = {"status": "ok" if worker.is_ready else "worker_restarting", "jobs": worker.unfinished}
            status = HTTPStatus.OK if worker.is_ready else HTTPStatus.SERVICE_UNAVAILABLE
            return _response(status, msgspec.json.encode(health) + b"\n", "application/json")
        if path not in ("/metrics", "/trace"):
            return _refusal(
                HTTPStatus.NOT_FOUND, f"HoloVoice serves a WebSocket at {PATH}, /healthz, /metrics and /trace"
            )
        if not self._is_allowed(socket, request.headers):
            response = _refusal(
                HTTPStatus.UNAUTHORIZED, "this needs the server's token, as `Authorization: Bearer TOKEN`"
            )
            response.headers["WWW-Authenticate"] = "Bearer"
            return response
        if path == "/metrics":
            self._recorder.flush()
            return _response(HTTPStatus.OK, await asyncio.to_thread(self._recorder.metrics.text), CONTENT_TYPE)
        if not self._dumps.take(asyncio.get_running_loop().time()):
            return _refusal(HTTPStatus.TOO_MANY_REQUESTS, f"a dump can be had every {1 / DUMPS_PER_SECOND:g} s")
        dump = self._recorder.dump(self._engine.tracing.open_utterances())
        return _response(HTTPStatus.OK, await asyncio.to_thread(b"".join, dump), "application/json")

    def _is_allowed(self, socket: ServerConnection, headers: Headers) -> bool:
        scheme, _, offered = "".join(headers.get_all("Authorization")).partition(" ")
        return may_read(
            peer=socket.remote_address[0],
            hosts=headers.get_all("Host"),
            origins=headers.get_all("Origin"),
            offered=offered if scheme.lower() == "bearer" else "",
            token=self._engine.settings.token,
        )


def _refusal(status: HTTPStatus, text: str) -> Response:
    return _response(status, f"{text}\n".encode(), "text/plain; charset=utf-8")


def _response(status: HTTPStatus, body: bytes, content_type: str) -> Response:
    headers = {"Content-Type": content_type, "Content-Length": str(len(body)), "Cache-Control": "no-store"}
    return Response(status, status.phrase, Headers({**headers, "Connection": "close"}), body)
