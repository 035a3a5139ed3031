"""Turn-taking: when to try recognition, when to cancel it, and when to commit.

Every decision falls at a sample index. Where one needs a result that is not in yet, reading stops until it
is, so a slow worker changes when the answer comes and never what it is.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from holovoice._arrays import samples_in
from holovoice.asr._recognition import Candidate, Recognition
from holovoice.audio._front_end import HOP, Hop
from holovoice.audio.dsp._vad import SPEECH_THRESHOLD
from holovoice.commands._selection import GrammarSelection
from holovoice.commands.grammar._wake_word import after_wake_word
from holovoice.runtime.inference._requests import Recognize
from holovoice.runtime.messages._endpointing import EndpointingOptions
from holovoice.runtime.messages._listening import ListeningOptions
from holovoice.runtime.session.queues._inputs import InputQueue
from holovoice.runtime.session.queues._jobs import JobKind, JobQueue
from holovoice.runtime.session.turns._activation import ActivationGate
from holovoice.runtime.session.turns._attempt import SURE, Attempt, refusal_of
from holovoice.runtime.session.turns._conditions import Restraint
from holovoice.runtime.session.turns._excerpts import CONTEXT, ExcerptReader
from holovoice.runtime.session.turns._steps import (
    Accepted,
    Began,
    Changed,
    Ended,
    Ignored,
    Interjected,
    Likely,
    Refused,
    Step,
    Tried,
)
from holovoice.runtime.session.turns._utterance import PRE_ROLL, VAD_LAG, Utterance
from holovoice.sync.scheduler._job import JobOutput

# The fast path, in time since the voice faded.
TRY_AT_FADE = samples_in(32)
COMMIT_AT_FADE = samples_in(96)  # outlasts the closure of a stop consonant
# A syllable is shorter when more follow it, so a short sound may be the "up" of "update", and is held.
SHORTEST_TURN = samples_in(400)

# The sure path, in time since the VAD fell silent.
TRY_AT_SILENCE = samples_in(64)
COMMIT_AT_SILENCE = samples_in(128)
COMMIT_OPEN_PHRASE = samples_in(352)  # "move left" may yet become "move left ten centimeters"
COMMIT_FREE_TEXT = samples_in(800)
GIVE_UP = samples_in(480)
GIVE_UP_UNFINISHED = samples_in(960)  # the wearer is looking for the part's name

LONGEST_TURN = samples_in(15_000)
LONG_ENOUGH_TO_JUDGE = samples_in(2_000)
BRIEF = samples_in(1_000)  # a word or two
SHORTEST_WORD = samples_in(120)  # a shorter hole in the quiet after speech can hide nothing
CLEAR_SPEECH = 0.5

# After a commit, the release of a last consonant is no new utterance. A voice back at strength is.
AFTERMATH = samples_in(400)
RESUMED_POWER = 10 ** (-15 / 10)
RESUMED_HOPS = 8
TRAILING = samples_in(1000)

# Speech cuts a reply short after this much of it is clear, or the longer time where it may be a trailing "please".
INTERJECTION, TRAILING_INTERJECTION = samples_in(128), samples_in(640)
SOMEONE_ELSES = samples_in(640)  # after so much of a bystander, the wearer's voice is a new utterance

_BYSTANDER = Refused("", "bystander", "it did not come from the wearer's mouth")
_CUT_OFF = Refused("", "cut_off", "listening stopped in the middle of it")


class Context(NamedTuple):
    """What a try needs to know of its session."""

    owner: str
    language: str
    selection: Callable[[range], GrammarSelection]  # for a voice in these samples
    has_aims: Callable[[], bool]
    restraint: Restraint


class Endpointer:
    def __init__(
        self,
        context: Context,
        excerpts: ExcerptReader,
        desk: JobQueue,
        line: InputQueue,
        on_step: Callable[[Step], None],
        endpointing: EndpointingOptions,
        listening: ListeningOptions,
    ) -> None:
        self._can_appeal, self._patience = endpointing.has_second_opinion, endpointing.patience
        self._context, self._excerpts, self._desk, self._line, self._on_step = context, excerpts, desk, line, on_step
        self._restraint = context.restraint
        self._attention, self.state = ActivationGate(listening), Changed(listening, listening.mode != "wake_word", ())
        self._recent: deque[Hop] = deque(maxlen=(PRE_ROLL + CONTEXT) // HOP)
        self._losses: deque[range] = deque()
        self.takes_commands = True
        self.is_beside_dictation = False  # the rest of a word that a command fired in would be dictated
        self._utterance: Utterance | None = None
        self._at_fade: Attempt | None = None
        self._at_silence: Attempt | None = None
        self._is_chatter = False  # it began as no command does, so nothing is tried until it ends
        self._is_overlong = self._has_interjected = False
        self._heard = ""
        self._not_before = 0
        self._committed: Utterance | None = None

    @property
    def is_open(self) -> bool:
        return self._utterance is not None

    @property
    def hears_wearer(self) -> bool:
        return bool(self._utterance and self._utterance.is_wearers and not self._utterance.silent)

    @property
    def now(self) -> int:
        return self._recent[-1].end if self._recent else 0

    def note_loss(self, samples: range) -> None:
        self._losses.append(samples)

    def wake(self) -> None:
        self._attention.wake(self.now)

    def abandon(self) -> None:
        if self._utterance:
            self._end(self._utterance, Ignored())

    def reconsider(self) -> None:
        """What can be said has changed, so an utterance that is under way is tried afresh."""
        tried, utterance = [each for each in (self._at_fade, self._at_silence) if each], self._utterance
        self._at_fade = self._at_silence = None
        self._is_chatter = False
        for attempt in tried:
            self._drop(attempt)
        if utterance and any(each.job == self._line.awaited_job for each in tried):
            self._line.resume(lambda: self._decide(utterance))

    def tell(self) -> None:
        faults = self._recent[-1].faults if self._recent and any(self._recent[-1].faults) else ()
        is_awake = self._attention.is_awake(self._utterance.onset if self._utterance else self.now)
        if (state := Changed(self._attention.listening, is_awake, faults)) != self.state:
            self.state = state
            self._on_step(state)

    def choose(self, listening: ListeningOptions) -> None:
        if self._attention.listening.muted:
            self._not_before = self.now
        self._attention.choose(listening)
        if self._utterance and listening.muted:
            self._end(self._utterance, _CUT_OFF)
        elif self._utterance and not listening.takes_speech:
            self._decide(self._utterance)

    def take(self, hop: Hop) -> None:
        self._recent.append(hop)
        if (old := self._utterance) and hop.is_wearer and not old.is_wearers and old.now - old.onset >= SOMEONE_ELSES:
            self._end(old, _BYSTANDER)
            self._not_before = 0
            self._begin(hop)
        elif self._utterance:
            self._utterance.add(hop)
        elif self._is_onset(hop) and self._attention.listening.takes_speech and not self._restraint.is_winding_down:
            self._begin(hop)
        earliest_voice = (self._utterance.onset if self._utterance else hop.end) - VAD_LAG
        while self._losses and self._losses[0].stop <= earliest_voice:
            self._losses.popleft()
        if self._utterance:
            self._notice_interjection(self._utterance)
            self._decide(self._utterance)

    def _begin(self, hop: Hop) -> None:
        self._utterance = Utterance(hop.end, self._recent, self._not_before)
        self._on_step(Began())

    def _notice_interjection(self, utterance: Utterance) -> None:
        is_enough = utterance.clear >= (TRAILING_INTERJECTION if self._trails(utterance) else INTERJECTION)
        if (
            is_enough
            and utterance.is_wearers
            and not self._has_interjected
            and self._attention.is_awake(utterance.onset)
        ):
            self._has_interjected = True
            self._on_step(Interjected())

    def _trails(self, utterance: Utterance) -> bool:
        return bool(self._committed and utterance.onset < self._committed.now + TRAILING)

    def _is_onset(self, hop: Hop) -> bool:
        last = self._committed
        if hop.speech < SPEECH_THRESHOLD or last is None or hop.end > last.voice_end + AFTERMATH:
            return hop.speech >= SPEECH_THRESHOLD
        recent = list(self._recent)[-RESUMED_HOPS:]
        return all(each.end > last.now and each.powers[last.channel] > last.peak * RESUMED_POWER for each in recent)

    def _decide(self, utterance: Utterance) -> None:
        if self._at_fade and utterance.last_loud > self._at_fade.stop:
            self._drop(self._at_fade)
            self._at_fade = None
        if self._at_silence and utterance.last_speech > self._at_silence.stop:
            self._drop(self._at_silence)
            self._at_silence = None
        is_spoiled = self._is_overlong or any(
            loss.start < (utterance.now if len(loss) > SHORTEST_WORD else utterance.last_speech)
            for loss in self._losses
        )
        is_too_long = utterance.now - utterance.start >= LONGEST_TURN
        is_released = not self._attention.listening.takes_speech
        if not utterance.is_wearers:
            if is_too_long or is_released or utterance.silent >= GIVE_UP:
                self._end(utterance, Ignored() if self._trails(utterance) and _is_brief(utterance) else _BYSTANDER)
        elif not self.takes_commands:
            if is_too_long or is_released or utterance.silent >= GIVE_UP:
                self._end(utterance, Ignored())
        elif is_released and is_spoiled:
            self._end(utterance, _CUT_OFF)
        elif not (is_spoiled or is_too_long or self._is_tried) and (
            refusal := self._restraint.against_trying(utterance)
        ):
            if is_released or utterance.silent >= GIVE_UP:  # until then, there may yet be room for it
                self._end(utterance, refusal)
        elif is_released:
            self._follow_release(utterance)
        elif is_too_long or (is_spoiled and utterance.silent >= GIVE_UP):
            self._end_spoiled(utterance)
        elif not is_spoiled and not self._follow_fade(utterance):
            self._follow_silence(utterance)

    @property
    def _is_tried(self) -> bool:
        return bool(self._at_fade or self._at_silence)

    def _hold(self, samples: int) -> int:
        return round(samples * self._patience)

    def _has_faded(self, utterance: Utterance) -> bool:
        return utterance.quiet >= self._hold(COMMIT_AT_FADE) and utterance.now - utterance.voice_start >= SHORTEST_TURN

    def _follow_fade(self, utterance: Utterance) -> bool:
        """Return whether this hop is settled: by a commit, or by having to wait."""
        if self._is_chatter or utterance.quiet < TRY_AT_FADE:
            return False
        if not (self._at_fade or self._restraint.speculates or self._has_faded(utterance)):
            return False
        attempt = self._at_fade = self._at_fade or self._try(utterance)
        if not self._has_faded(utterance):
            return False
        if self._must_wait_for(attempt):
            return True
        best = attempt.fires_early
        may_hurry = best and (best.match.is_urgent or not self.is_beside_dictation)
        if best and may_hurry and not best.match.can_go_on and utterance.clearest >= CLEAR_SPEECH:
            self._commit(utterance, best, attempt)
            return True
        self._note(utterance, attempt.recognition)
        return False

    def _follow_silence(self, utterance: Utterance) -> None:
        soonest = TRY_AT_SILENCE if self._restraint.speculates else max(TRY_AT_SILENCE, self._hold(COMMIT_AT_SILENCE))
        if self._at_silence is None and utterance.silent < (GIVE_UP if self._is_chatter else soonest):
            return
        attempt = self._at_silence or self._settled_at_fade(utterance) or self._try(utterance)
        self._at_silence = None if attempt is self._at_fade else attempt
        # An appeal is slow, so a pause inside a sentence must not have to wait for it.
        hold = COMMIT_OPEN_PHRASE if attempt.appealed and not _is_brief(utterance) else COMMIT_AT_SILENCE
        if utterance.silent < self._hold(hold) or utterance.now - utterance.voice_start < SHORTEST_TURN:
            return
        if self._must_wait_for(attempt):
            return
        if self._is_worth_appeal(utterance, attempt):
            self._at_silence = self._try(utterance, attempt)
            return
        self._note(utterance, attempt.recognition)
        if best := attempt.fires(0 if utterance.clearest >= CLEAR_SPEECH else SURE):
            hold = COMMIT_FREE_TEXT if best.match.free_text else COMMIT_OPEN_PHRASE
            if utterance.silent >= self._hold(hold) or not best.match.can_go_on:
                self._commit(utterance, best, attempt)
        elif utterance.silent >= self._hold(GIVE_UP_UNFINISHED if attempt.recognition.is_unfinished else GIVE_UP):
            self._refuse(utterance, attempt)

    def _follow_release(self, utterance: Utterance) -> None:
        """The talk button is up, so nothing more is coming. It may have gone up in the middle of a word."""
        attempt = self._at_silence = self._at_silence or self._at_fade or self._try(utterance)
        if self._must_wait_for(attempt):
            return
        has_ended = utterance.silent > 0 or utterance.quiet >= COMMIT_AT_FADE
        if best := attempt.fires() if has_ended and utterance.clearest >= CLEAR_SPEECH else attempt.fires_early:
            self._commit(utterance, best, attempt)
        elif attempt.fires():
            self._end(utterance, replace(_CUT_OFF, heard=attempt.recognition.heard), attempt.job)
        else:
            self._refuse(utterance, attempt)

    def _refuse(self, utterance: Utterance, attempt: Attempt) -> None:
        refusal = refusal_of(attempt)
        is_nothing = refusal.reason == "no_speech" or attempt.recognition.is_aside
        refusal = refusal if is_nothing else self._addressed(utterance, refusal)
        self._end(utterance, Ignored() if self._trails(utterance) and is_nothing else refusal, attempt.job)

    def _addressed(self, utterance: Utterance, refusal: Refused) -> Refused:
        """Only what was said to the assistant is asked about, or passed on."""
        word = self._attention.listening.wake_word
        rest = after_wake_word(refusal.heard, word, self._context.language) if word else None
        if rest is None and not self._attention.is_awake(utterance.onset):
            return replace(refusal, rivals=())
        if refusal.reason not in ("no_match", "low_confidence", "incomplete"):
            return refusal
        return replace(refusal, words=refusal.heard if rest is None else rest)

    def _settled_at_fade(self, utterance: Utterance) -> Attempt | None:
        """A sure command needs no second try, unless the VAD went on hearing a voice too faint to count as loud."""
        attempt = self._at_fade
        if not attempt or self._is_chatter or not self._has_faded(utterance):  # its result may not be in yet
            return None
        return attempt if utterance.last_speech <= attempt.stop + VAD_LAG and attempt.fires_early else None

    def _is_worth_appeal(self, utterance: Utterance, attempt: Attempt) -> bool:
        """Long talk that comes near no command is not."""
        is_near = attempt.recognition.nearest or attempt.recognition.is_unfinished
        return (
            self._can_appeal
            and not self._restraint.is_narrow
            and attempt.is_doubtful
            and bool(is_near or _is_brief(utterance))
        )

    def _try(self, utterance: Utterance, appealed: Attempt | None = None) -> Attempt:
        def receive(output: JobOutput) -> None:
            attempt.output = appealed.output if appealed and output.error else output
            if (best := attempt.fires()) and self._attention.admits(best.match, utterance.onset):
                self._on_step(Likely(best))
            if self._line.awaited_job == attempt.job:
                self._line.resume(lambda: self._decide(utterance))

        # What lies far into the silence is only noise.
        stop = min(utterance.now, utterance.last_speech + GIVE_UP // 2)
        owner, _, selection, has_aims, restraint = self._context
        voice, audio = range(utterance.voice_start, utterance.voice_end), self._excerpts.of(utterance, stop)
        request = Recognize(owner, selection(voice), audio, bool(appealed), has_aims(), restraint.is_narrow)
        attempt = Attempt(utterance.now, appealed, self._attention.listening.did_you_mean)
        attempt.job = self._desk.submit(request, JobKind.RECOGNITION, receive)
        self._on_step(Tried(attempt.job, utterance.now))
        return attempt

    def _must_wait_for(self, attempt: Attempt) -> bool:
        if attempt.output is None:
            self._line.awaited_job = attempt.job
        return attempt.output is None

    def _note(self, utterance: Utterance, recognition: Recognition) -> None:
        self._heard = recognition.heard
        if utterance.last_speech - utterance.onset >= LONG_ENOUGH_TO_JUDGE:
            self._is_chatter |= not (recognition.nearest or recognition.is_unfinished)

    def _drop(self, attempt: Attempt | None) -> None:
        if attempt:
            self._desk.cancel(attempt.job)

    def _commit(self, utterance: Utterance, best: Candidate, attempt: Attempt) -> None:
        self._committed = utterance
        if late := self._restraint.too_late(utterance.now, best.text):
            self._end(utterance, late, attempt.job)
        elif self._attention.admits(best.match, utterance.onset):
            self._attention.wake(utterance.now)
            self._end(utterance, Accepted(best, attempt.recognition.direction), attempt.job)
        else:
            detail = f"say {self._attention.listening.wake_word!r} first"
            self._end(utterance, Refused(attempt.recognition.heard, "no_wake_word", detail), attempt.job)

    def _end_spoiled(self, utterance: Utterance) -> None:
        goes_on = utterance.silent < GIVE_UP
        if self._is_overlong or goes_on or not self._losses:
            refusal = Refused(self._heard, "too_long", "speech went on for 15 s with no pause")
        else:
            refusal = Refused(self._heard, "audio_lost", "part of its audio is missing")
        self._end(utterance, refusal)
        if goes_on:  # the rest of a long sentence must not pass for a command
            self._utterance, self._is_overlong = Utterance(utterance.now, self._recent, utterance.now - HOP), True
            self._utterance.last_speech = utterance.last_speech
            self._on_step(Began())

    def _end(self, utterance: Utterance, outcome: Accepted | Refused | Ignored, job: int = 0) -> None:
        self._drop(self._at_fade)
        self._drop(self._at_silence)
        self._utterance = self._at_fade = self._at_silence = None
        self._is_chatter = self._is_overlong = self._has_interjected = False
        self._heard, self._not_before = "", utterance.now - HOP
        self._on_step(Ended(outcome, job, utterance.start, utterance.voice_start, utterance.voice_end, utterance.now))


def _is_brief(utterance: Utterance) -> bool:
    return utterance.last_speech - utterance.onset < BRIEF
