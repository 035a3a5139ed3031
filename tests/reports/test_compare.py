"""Telling a regression between two traces from noise."""

from trace_builders import noisy_run, trace_of, utterance

from holovoice.reports._compare import compare


def test_noise_is_seldom_taken_for_a_regression():
    assert sum(compare(noisy_run(seed), noisy_run(seed + 1000), 10).regressed for seed in range(200)) <= 6


def test_a_slower_stage_is_named_through_the_noise():
    found = [compare(noisy_run(seed), noisy_run(seed + 1000, encoder=50), 10).stage for seed in range(100)]
    assert found.count("encoder") >= 97


def test_a_stall_in_one_answer_of_ten_is_a_regression_of_the_tail():
    comparison = compare(noisy_run(0, 200), noisy_run(1, 200, slow_share=0.1), 10)
    assert (comparison.stage, comparison.stages["stall"].verdict) == ("stall", "slower_tail")


def test_a_slower_stage_that_buys_a_faster_answer_passes():
    before = trace_of(utterance(i, stages={"hold": 300 + i, "encoder": 30}) for i in range(10))
    after = trace_of(utterance(i, stages={"hold": 100 + i, "encoder": 60}) for i in range(10))
    assert not compare(before, after, 10).regressed
    assert compare(after, before, 10).stage == "hold"
    assert not compare(after, before, 250).regressed


def test_comparison_warns_of_other_settings_and_of_few_commands():
    before = trace_of([utterance()], model="base")
    after = trace_of([utterance(stages={"hold": 150})], model="small")
    comparison = compare(before, after, 10)
    assert comparison.stage == "hold"
    assert "differ in model: base in A, and small in B" in comparison.warnings[0]
    assert "only 1 commands" in comparison.warnings[1]
