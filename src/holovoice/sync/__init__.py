"""Timing: when a session ticks, and when inference runs. Private: the public API is what `holovoice` exports.

- `worker` is the inference process, and the parent's handle on it.
- `scheduler` defines a job, and picks the job whose slice runs next. Start there, at `_job`.
- `clock` follows a headset's frames and its clock.
- `_os_priority` asks the operating system for cores and thread priorities.

Each imports only what stands below it in this list.
"""
