"""Load a vocabulary again whenever its file is saved."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import replace

from holovoice._errors import HoloVoiceError
from holovoice._textfile import read_text
from holovoice.commands._vocabulary import MAX_FILE_BYTES, Vocabulary

EVERY_S = 0.25

log = logging.getLogger(__name__)


async def watch_vocabulary(vocabulary: Vocabulary, on_change: Callable[[Vocabulary], None]) -> None:
    source, tried, last = replace(vocabulary.source, needed_language=vocabulary.language), vocabulary.source.text, ""
    while True:
        await asyncio.sleep(EVERY_S)
        try:
            text, problem = await asyncio.to_thread(read_text, source.path, MAX_FILE_BYTES), None
        except HoloVoiceError as error:
            text, problem = str(error), error
        is_settled, last = text == last, text  # an editor may save in two steps
        if not is_settled or text == tried:
            continue
        tried = text
        try:
            if problem:
                raise problem
            on_change(await asyncio.to_thread(Vocabulary, replace(source, text=text)))
            log.info("Reloaded %s", source.path)
        except HoloVoiceError as error:
            log.warning("%s (the vocabulary stays as it was)", error)
