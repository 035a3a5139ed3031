"""`holovoice devices`: lists the microphones and speakers."""

import argparse
import json

from holovoice.audio.io._devices import DeviceKind, list_devices

_HEADINGS: dict[DeviceKind, str] = {"input": "Microphones (--device)", "output": "Speakers (--output-device)"}


def devices(args: argparse.Namespace) -> None:
    for kind, heading in _HEADINGS.items():
        found = list_devices(kind)
        if args.json:
            for device in found:
                print(json.dumps({"kind": kind, **device._asdict()}))
            continue
        print(heading if found else f"{heading}: none")
        for device in found:
            details = f"{device.system}, {device.channels} channels, {device.rate} Hz"
            if device.is_default:
                details += ", the default"
            print(f"{device.number:4}  {device.name} ({details})")
