"""Turn-taking: where an utterance begins and ends, when to recognise it, and when its command fires.

Start with `_endpointer.py`, the state machine, and `_timing.py`, its waits. It takes hops and results, and returns the
steps in `_steps.py`. Nothing here knows of jobs, vocabularies or the rest of the session.
"""
