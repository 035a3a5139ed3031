"""A sound like speech that says nothing."""

import numpy as np

from holovoice._arrays import SAMPLE_RATE, Floats


def synthetic_vowels() -> Floats:
    """Three synthetic vowels, so that no recording has to ship with the package."""
    time = np.arange(int(0.9 * SAMPLE_RATE)) / SAMPLE_RATE
    pitch = 150 - 50 * time
    phase = 2 * np.pi * np.cumsum(pitch) / SAMPLE_RATE
    vowels = np.array([[730, 1090, 2440], [300, 2200, 3000], [500, 900, 2400]])
    formants = [np.interp(time, [0.15, 0.45, 0.75], track) for track in vowels.T]
    voice = np.zeros_like(time)
    for harmonic in range(1, 50):
        gain = sum(1 / (1 + ((harmonic * pitch - formant) / 80) ** 2) for formant in formants)
        voice += gain / harmonic * np.sin(harmonic * phase)
    breath = np.random.default_rng(0).normal(0, 1e-3, len(time))
    sound: Floats = (voice * np.sin(np.pi * time / 0.3) ** 2 + breath).astype(np.float32)
    return sound
