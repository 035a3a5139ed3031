"""The jobs that the worker process runs for sessions, and the set-up of its models.

Start with `_requests.py`, for what can be asked, and `_job_runner.py`, which does it.
"""
