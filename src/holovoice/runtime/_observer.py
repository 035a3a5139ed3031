"""What a session says about its own progress. It has no clock, so whoever listens notes the time."""


class Observer:
    """Ignores everything. Times are microseconds on the clock of the audio's source."""

    def wrote(self) -> None:
        """Audio is in the ring."""

    def analysed(self) -> None:
        """The front end is done with it."""

    def began(self, utterance: int, *, typed: bool = False) -> None:
        pass

    def tried(self, utterance: int, job: int, sample_us: int) -> None:
        """Recognition is asked for, on reaching this sample."""

    def expected(self, utterance: int, job: int) -> None:
        """A reply is begun on speculation."""

    def decided(self, utterance: int, job: int, start_us: int, end_us: int, sample_us: int) -> None:
        """The voice ran from `start_us` to `end_us`, and `job` settled it on reaching this sample."""

    def diverted(self, utterance: int, outcome: str) -> None:
        """It ends in neither a command nor a rejection, at least for now."""

    def answered(self, utterance: int, *, speaks: bool) -> None:
        pass

    def voiced(self, utterance: int, job: int) -> None:
        """The reply's first audio comes from this job, or with 0, from the cache."""
