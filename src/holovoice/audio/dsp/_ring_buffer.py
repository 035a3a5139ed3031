"""A preallocated ring buffer of samples, addressed by their index in the stream."""

import numpy as np

from holovoice._arrays import Floats

_MAX_TIMESTAMPS = 4096  # samples older than this many writes are timed from the oldest timestamp kept


class RingBuffer:
    """Keeps a stream's latest samples, and the times at which they were captured.

    One thread writes and never waits. One thread reads, and gets silence for what was overwritten.
    """

    def __init__(self, capacity: int, channels: int, rate: int) -> None:
        self.capacity = capacity
        self.rate = rate
        self.written = 0
        self.overwritten = 0  # samples that were gone when the reader asked for them
        self._samples = np.zeros((capacity, channels), np.float32)
        self._timestamps = [(0, 0)] * _MAX_TIMESTAMPS  # each write's first index, and its time
        self._writes = 0
        self._claimed = 0  # runs ahead of `written` during a write, so a reader can tell what was torn

    def write(self, samples: Floats, time_us: int) -> None:
        """Append (samples, channels) whose first was captured at `time_us`."""
        self._timestamps[self._writes % _MAX_TIMESTAMPS] = (self.written, time_us)
        self._writes += 1
        self._claimed = self.written + len(samples)
        kept = samples[-self.capacity :]
        for slots, part in self._spans(self._claimed - len(kept), self._claimed):
            self._samples[slots] = kept[part]
        self.written = self._claimed

    def read(self, start: int, stop: int) -> Floats:
        if not 0 <= start <= stop <= self.written:
            raise IndexError(f"samples {start} to {stop} are outside the {self.written} written")
        samples = np.zeros((stop - start, self._samples.shape[1]), np.float32)
        first = max(start, stop - self.capacity)
        for slots, part in self._spans(first, stop):
            samples[first - start :][part] = self._samples[slots]
        gone = min(max(0, self._claimed - self.capacity - start), stop - start)
        samples[:gone] = 0
        self.overwritten += gone
        return samples

    def time_us(self, index: int) -> int:
        """When a sample was captured, by the time given with the write that brought it."""
        first = time_us = 0
        for write in reversed(range(max(0, self._writes - _MAX_TIMESTAMPS), self._writes)):
            first, time_us = self._timestamps[write % _MAX_TIMESTAMPS]
            if first <= index:
                break
        return time_us + round((index - first) * 1_000_000 / self.rate)

    def _spans(self, start: int, stop: int) -> list[tuple[slice, slice]]:
        """The one or two runs in which these samples lie, each as slots of the buffer and as offsets from `start`."""
        slot = start % self.capacity
        count = stop - start
        head = min(count, self.capacity - slot)
        spans = [(slice(slot, slot + head), slice(0, head)), (slice(0, count - head), slice(head, count))]
        return spans if head < count else spans[:1]
