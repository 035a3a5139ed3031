"""Degrades synthesised speech as accents, rooms and poor microphones do, and makes sounds that are no speech."""

import numpy as np
import soxr

from holovoice._arrays import SAMPLE_RATE

# What learners of English put in place of a phoneme. Each accent has some of these, and keeps to them.
SUBSTITUTIONS = [
    {"θ": "s", "ð": "z"},
    {"θ": "t", "ð": "d"},
    {"ɹ": "l"},
    {"v": "w"},
    {"w": "v"},
    {"z": "s", "ʒ": "ʃ"},
    {"ɪ": "i"},  # noqa: RUF001
    {"æ": "ɛ"},
    {"æ": "a", "ʌ": "a"},
    {"ə": "a", "ɚ": "a"},
    {"ʊ": "u"},
    {"ŋ": "n"},
    {"h": "x"},
    {"ɾ": "t"},
]
CONSONANTS = "ptkbdɡfvsz"  # noqa: RUF001


def accented(phonemes: str, rng: np.random.Generator) -> str:
    """Other phonemes, and after a word's last consonant either a vowel or no consonant."""
    table = {old: new for each in SUBSTITUTIONS if rng.random() < 0.35 for old, new in each.items()}
    words = phonemes.translate(str.maketrans(table)).split()
    vowel_share, drop_share = rng.uniform(0, 0.5, 2) if len(words) > 2 else (0, 0)
    for i, word in enumerate(words):
        if word[-1] in CONSONANTS and rng.random() < vowel_share:
            words[i] = word + "ə"
        elif word[-1] in CONSONANTS and rng.random() < drop_share:
            words[i] = word[:-1]
    return " ".join(words)


def through_a_poor_microphone(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Now and then, at 8 kHz or clipped."""
    if rng.random() < 0.2:
        speech = soxr.resample(soxr.resample(speech, SAMPLE_RATE, 8000), 8000, SAMPLE_RATE)
    if rng.random() < 0.2:
        limit = np.abs(speech).max() * rng.uniform(0.15, 0.5)
        speech = speech.clip(-limit, limit)
    return speech.astype(np.float32)


def garble(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A sound with no words: the speech backwards, or noise that rises and falls as it does."""
    if rng.random() < 0.5:
        return speech[::-1]
    return rng.normal(size=len(speech)) * np.convolve(np.abs(speech), np.hanning(2000), "same")


def racket(rng: np.random.Generator) -> np.ndarray:
    """A few cries, rings or knocks: each a gliding tone and some hiss, which swell and die away."""
    sounds = []
    for _ in range(rng.integers(1, 4)):
        time = np.linspace(0, 1, int(rng.uniform(0.1, 0.7) * SAMPLE_RATE))
        pitch = np.interp(time, [0, rng.random(), 1], 10 ** rng.uniform(2.1, 3) * rng.uniform(0.7, 1.3, 3))
        phase = 2 * np.pi * np.cumsum(pitch * rng.normal(1, rng.uniform(0, 0.3), len(time))) / SAMPLE_RATE
        tone = sum(rng.random() ** 3 * np.sin(harmonic * phase) for harmonic in range(1, int(6000 / pitch.max())))
        hiss = rng.normal(0, rng.random() ** 3 * 3, len(time))
        sounds += [
            (tone + hiss) * time ** rng.random() * (1 - time) ** rng.uniform(0.3, 5),
            np.zeros(rng.integers(3000)),
        ]
    return np.concatenate(sounds)


def degrade(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    speech = np.pad(
        soxr.resample(speech, SAMPLE_RATE * rng.uniform(0.85, 1.15), SAMPLE_RATE), (SAMPLE_RATE // 4, SAMPLE_RATE // 8)
    )
    room = rng.normal(size=SAMPLE_RATE // 4) * np.exp(
        -np.arange(SAMPLE_RATE // 4) / SAMPLE_RATE / rng.uniform(0.01, 0.06)
    )
    room *= rng.uniform(0, 0.5) / np.linalg.norm(room)
    room[0] = 1
    hertz = np.fft.rfftfreq(len(speech), 1 / SAMPLE_RATE)
    muffle = 1 / (1 + (hertz / rng.uniform(3000, 9000)) ** 4)
    speech = np.fft.irfft(np.fft.rfft(speech) * np.fft.rfft(room, len(speech)) * muffle, len(speech))
    noise = np.fft.irfft(np.fft.rfft(rng.normal(size=len(speech))) / (50 + hertz) ** rng.uniform(0, 1), len(speech))
    noisy = speech + noise * speech.std() / noise.std() * 10 ** (-rng.uniform(5, 40) / 20)
    return through_a_poor_microphone(noisy, rng)
