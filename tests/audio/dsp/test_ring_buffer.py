import numpy as np
import pytest

from holovoice.audio.dsp._ring_buffer import RingBuffer


@pytest.mark.parametrize("seed", range(20))
def test_any_writes_and_reads_agree_with_a_plain_list(seed):
    rng = np.random.default_rng(seed)
    capacity = int(rng.integers(1, 200))
    ring = RingBuffer(capacity, 2, 1000)
    stream = np.zeros((0, 2), np.float32)
    times = []
    lost = 0
    for _ in range(60):
        samples = rng.uniform(1, 2, (rng.integers(0, 2 * capacity + 1), 2)).astype(np.float32)
        time_us = int(rng.integers(-(10**12), 10**12))
        ring.write(samples, time_us)
        stream = np.concatenate([stream, samples])
        times += [time_us + 1000 * i for i in range(len(samples))]
        start, stop = sorted(rng.integers(max(0, len(stream) - 2 * capacity), len(stream) + 1, 2))
        expected = stream[start:stop].copy()
        expected[: max(0, len(stream) - capacity - start)] = 0
        lost += int((expected[:, 0] == 0).sum())
        np.testing.assert_array_equal(ring.read(start, stop), expected)
        assert ring.overwritten == lost
        assert [ring.time_us(i) for i in range(start, stop)] == times[start:stop]


def test_reading_ahead_of_the_writer_is_an_error():
    with pytest.raises(IndexError):
        RingBuffer(8, 1, 1000).read(0, 1)
