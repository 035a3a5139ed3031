"""What a session says about its own progress. It has no clock, so whoever listens notes the time."""


class SessionObserver:
    """Ignores everything. Times are microseconds on the clock of the audio's source."""

    def on_audio_written(self) -> None:
        """Audio is in the ring."""

    def on_audio_analysed(self) -> None:
        """The front end is done with it."""

    def on_utterance_started(self, utterance: int, *, typed: bool = False) -> None:
        pass

    def on_recognition_requested(self, utterance: int, job: int, sample_us: int) -> None:
        """Recognition is asked for, on reaching this sample."""

    def on_reply_anticipated(self, utterance: int, job: int) -> None:
        """A reply is begun on speculation."""

    def on_decided(self, utterance: int, job: int, start_us: int, end_us: int, sample_us: int) -> None:
        """The voice ran from `start_us` to `end_us`, and `job` settled it on reaching this sample."""

    def on_diverted(self, utterance: int, outcome: str) -> None:
        """It ends in neither a command nor a rejection, at least for now."""

    def on_answered(self, utterance: int, *, speaks: bool) -> None:
        pass

    def on_reply_synthesis(self, utterance: int, job: int) -> None:
        """The reply's first audio comes from this job, or with 0, from the cache."""
