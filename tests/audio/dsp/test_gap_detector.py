from holovoice.audio.dsp._gap_detector import GapDetector


def test_gaps_repeats_and_restarts():
    detector = GapDetector(1000)
    assert detector.place(500, 0, 10) == 0
    assert detector.place(515, 15_000, 10) == 5
    assert detector.place(520, 20_000, 10) == -5
    assert detector.place(500, 0, 10) == -10
    assert detector.place(530, 30_000, 10) == 0
    assert detector.place(0, 40_000, 10) == 0
    assert detector.place(10, 50_000, 10) == 0


def test_a_stream_that_begins_again_is_heard_and_one_that_slept_has_a_gap():
    detector = GapDetector(1000)
    assert detector.place(0, 0, 9000) == 0
    assert detector.place(0, 0, 10) == 0
    assert detector.place(10, 600_010_000, 10) == 600_000
    assert detector.place(20, 600_020_000, 10) == 0
