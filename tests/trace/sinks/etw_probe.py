"""Run by Windows' Python: write a trace's events to ETW, and print what was handed to the system."""

import json
import struct
import sys
from pathlib import Path

from holovoice.trace._events import TraceEvent
from holovoice.trace.sinks._etw import open_etw
from holovoice.trace.sinks._recorder import TraceRecorder

writer = open_etw()
written = []
write = writer.provider.write


def spy(builder, activity):
    _, _, _, level, opcode, _, keyword = struct.unpack("<HBBBBHQ", bytes(builder._get_event_desc()))
    status = write(builder, activity)
    name = bytes(builder._meta)[3:].partition(b"\0")[0].decode()
    time_us = struct.unpack_from("<q", bytes(builder._data))[0]
    written.append([name, level, opcode, keyword, time_us, activity and activity.hex, status])
    return status


# As if a session listened, since starting one needs an administrator, and Wine has none.
writer.provider.write, writer.provider.is_enabled = spy, lambda *_: True
writer.refresh()
recorder = TraceRecorder(b"", etw=writer)
for event in json.loads(Path(sys.argv[1]).read_bytes()):
    recorder.record(TraceEvent(**event))
recorder.close()
print(json.dumps({"guid": str(writer.provider.id), "is_open": writer.provider.is_open(), "written": written}))
