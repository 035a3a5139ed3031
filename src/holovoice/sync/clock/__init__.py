"""Following a headset's frames and its clock. Private: the public API is what `holovoice` exports.

Start at `_frame_clock`, which says when a session should tick; `_tick_thread` wakes at those times. `_frame_budget`
says how much of a frame inference may use. `_client_clock` maps a client's times onto the server's, and
`_stream_clock` tells how old arriving audio is. Only `_tick_thread` reads a clock: the others are given every time.
"""
