"""Streams an answer from an OpenAI-compatible chat endpoint."""

import asyncio
from collections.abc import AsyncIterator, Callable
from urllib.parse import urlsplit

import httpx2 as httpx
import msgspec

from holovoice._errors import HoloVoiceError
from holovoice.runtime._settings import Settings
from holovoice.runtime.messages._calls import ChatCall

MAX_TOKENS = 512
MAX_BYTES = 1024 * 1024
TOTAL_TIMEOUT_FACTOR = 4  # a whole answer may take so many times `chat_timeout`


class _Content(msgspec.Struct):
    """The text of a chat completion's message, or of one piece of it."""

    content: str | None = None


class _CompletionChoice(msgspec.Struct):
    """One of the alternative answers in a chat completion."""

    delta: _Content | None = None
    message: _Content | None = None  # from a server that does not stream


class _Completion(msgspec.Struct):
    """A chat completion, or one server-sent event of a streamed one."""

    choices: list[_CompletionChoice] = []
    error: object = None


class ChatEndpoint:
    """The HTTP client for the OpenAI-compatible server that `chat_url` names."""

    def __init__(self, settings: Settings) -> None:
        try:
            url = httpx.URL(settings.chat_url or "")
            if url.scheme not in ("http", "https") or not urlsplit(str(url)).hostname or urlsplit(str(url)).port == 0:
                raise ValueError
        except (ValueError, httpx.InvalidURL):
            raise HoloVoiceError("chat_url: give an HTTP address, such as http://localhost:8080/v1") from None
        path = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = url.copy_with(path=f"{path}/chat/completions")
        self._model = settings.chat_model
        self._timeout_s = settings.chat_timeout
        if not ((key := settings.chat_key or "").isascii() and key.isprintable()):
            raise HoloVoiceError("chat_key: it must be printable ASCII")
        # Neither a proxy nor a redirection may take the wearer's words to a host that the user did not name.
        headers = {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {key.strip()}"} if key else {})
        self._client = httpx.AsyncClient(headers=headers, timeout=None, transport=httpx.AsyncHTTPTransport())

    async def close(self) -> None:
        await self._client.aclose()

    async def stream(self, call: ChatCall, on_text: Callable[[str], None]) -> None:
        body = {"messages": call.messages, "stream": True, "max_tokens": MAX_TOKENS}
        if self._model:
            body["model"] = self._model
        clock = asyncio.get_running_loop().time
        total_deadline_s = clock() + TOTAL_TIMEOUT_FACTOR * self._timeout_s
        has_text = False
        try:
            async with (
                asyncio.timeout(self._timeout_s) as deadline,
                self._client.stream("POST", self._url, json=body) as response,
            ):
                if response.status_code != httpx.codes.OK:
                    raise HoloVoiceError(
                        f"it answered with status {response.status_code}{_HINTS.get(response.status_code, '')}"
                    )
                async for text in _texts(response):
                    has_text = True
                    deadline.reschedule(min(clock() + self._timeout_s, total_deadline_s))
                    on_text(text)
        except TimeoutError:
            raise HoloVoiceError(f"it timed out; `chat_timeout` is {self._timeout_s:g} s") from None
        except httpx.HTTPError as error:
            raise HoloVoiceError(f"the connection failed ({type(error).__name__})") from error
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise HoloVoiceError("its answer is not a chat completion") from error
        if not has_text:
            raise HoloVoiceError("its answer is empty")


_HINTS = {400: "; check `chat_model`", 401: "; check `chat_key`", 404: "; check `chat_url` and `chat_model`"}


async def _texts(response: httpx.Response) -> AsyncIterator[str]:
    is_stream = "event-stream" in response.headers.get("content-type", "")
    unread = b""
    async for data in response.aiter_raw():
        if response.num_bytes_downloaded > MAX_BYTES:
            raise HoloVoiceError(f"its answer is longer than the limit of {MAX_BYTES:,} bytes")
        *lines, unread = (unread + data).split(b"\n") if is_stream else [unread + data]
        for payload in (line[5:].strip() for line in lines if line.startswith(b"data:")):
            if payload == b"[DONE]":
                return
            if payload and (text := _text(payload)):
                yield text
    if not is_stream and (text := _text(unread)):
        yield text


def _text(payload: bytes) -> str:
    if (chunk := msgspec.json.decode(payload, type=_Completion)).error:
        raise HoloVoiceError("it reported an error in the middle of its answer")
    return "".join(part.content or "" for each in chunk.choices[:1] if (part := each.delta or each.message))
