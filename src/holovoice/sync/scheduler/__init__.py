"""Jobs, and the choice of which runs next. Private: the public API is what `holovoice` exports.

Start at `_job`, which says what a job is; `_slicing` makes one from a plain function. `_edf` is the scheduler. It
takes each job's deadline from `_deadlines`, and runs slices only within the frame budget that `_budget_window` tracks.
"""
