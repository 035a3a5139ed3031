"""One try at recognising an utterance, and what its result allows."""

from dataclasses import dataclass

from holovoice.asr._recognition import Candidate, Recognition
from holovoice.runtime.session.turns._steps import Refused
from holovoice.sync.scheduler._job import JobOutput

SURE = 0.8  # the confidence needed to commit at the fade, or where the VAD never heard clear speech


@dataclass
class Attempt:
    stop: int
    appealed: "Attempt | None" = None
    may_ask: bool = False
    job: int = 0
    output: JobOutput | None = None

    @property
    def recognition(self) -> Recognition:
        return self.output.value if self.output and not self.output.error else Recognition("")

    @property
    def rivals(self) -> tuple[Candidate, ...]:
        """Two commands that are too close to choose between, where it surely was one of them."""
        best, rival = self.recognition.candidate, self.recognition.rival
        if not (best and rival and self.may_ask and best.confidence + rival.confidence >= best.match.strictness):
            return ()
        return (
            (best, rival) if all(e.match.intent and e.match.role in ("server", "client") for e in (best, rival)) else ()
        )

    def fires(self, least_confidence: float = 0) -> Candidate | None:
        best = self.recognition.candidate
        if best and self.rivals and not best.match.is_urgent:
            return None
        if best and self.appealed and (first := self.appealed.fires()) and first.match.meaning != best.match.meaning:
            least_confidence = max(least_confidence, SURE)  # one of the two models is wrong
        return best if best and best.confidence >= max(least_confidence, best.match.strictness) else None

    @property
    def fires_early(self) -> Candidate | None:
        """The fade also comes inside words, so a result from there must leave no doubt."""
        return best if (best := self.fires(SURE)) and not best.may_be_cut_short else None

    @property
    def is_doubtful(self) -> bool:
        return not (self.appealed or self.fires(SURE) or self.recognition.is_aside)


def refusal_of(attempt: Attempt) -> Refused:
    recognition, best = attempt.recognition, attempt.recognition.nearest
    if attempt.output and attempt.output.error:
        return Refused("", "failed", str(attempt.output.error))
    if recognition.looped:
        return Refused(recognition.heard, "unintelligible", "the recogniser went round in a loop")
    if not recognition.heard or attempt.fires():
        return Refused(recognition.heard, "no_speech", "it did not sound like speech")
    if rivals := attempt.rivals:
        return Refused(
            recognition.heard, "low_confidence", "it was {!r} or {!r}".format(*(e.text for e in rivals)), "", rivals
        )
    if best:
        detail = f"closest was {best.text!r}, at confidence {best.confidence:.2f} of {best.match.strictness:g} needed"
        return Refused(recognition.heard, "low_confidence", detail)
    if recognition.is_unfinished:
        return Refused(recognition.heard, "incomplete", "it is only the beginning of a command")
    return Refused(recognition.heard, "no_match", "it is not in the vocabulary")
