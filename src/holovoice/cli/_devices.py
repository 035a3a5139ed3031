"""`holovoice devices`."""

import argparse
import json

from holovoice.audio.io._devices import DeviceKind, list_devices

_HEADINGS: dict[DeviceKind, str] = {"input": "Microphones (--device)", "output": "Speakers (--output-device)"}


def devices(args: argparse.Namespace) -> None:
    for kind, heading in _HEADINGS.items():
        found = list_devices(kind)
        if not args.json:
            print(heading if found else f"{heading}: none")
        for each in found:
            facts = f"{each.system}, {each.channels} channels, {each.rate} Hz{', the default' * each.is_default}"
            print(
                json.dumps({"kind": kind, **each._asdict()}) if args.json else f"{each.number:4}  {each.name} ({facts})"
            )
