"""What `serve` prints, so that a person can connect a headset."""

import io
import sys
from dataclasses import dataclass

from holovoice.holo_bridge._address import Address


@dataclass(frozen=True)
class ServerBanner:
    """The addresses, pairing code and QR code that `serve` prints when it is ready."""

    local: Address  # for a client on this machine, where there is one
    remote: tuple[Address, ...] = ()
    code: str | None = None
    token: str | None = None  # for the QR code

    def text(self) -> str:
        lines = [f"Listening on {self.local.socket_url}"]
        if not self.local.is_encrypted:
            lines.append(f"Try it at {self.local.page_url}")
        if self.remote:
            first, *others = self.remote
            lines += ["", f"On a headset, open {first.page_url}"]
            lines += [f"               or {each.page_url}" for each in others]
            if self.code:
                lines.append(f"Pairing code: {self.code[:4]} {self.code[4:]}")
            lines.append(f"For an app, with the certificate's fingerprint: {first.socket_url}")
            if self.token:
                lines += ["Or scan this, which needs no code:", _qr_code(f"{first.page_url}#token={self.token}")]
        return "\n".join(lines)


def _qr_code(text: str) -> str:
    import segno

    code = segno.make(text, error="l", micro=False)
    drawing = io.StringIO()
    code.terminal(drawing, border=2, compact=sys.stdout.encoding.lower().startswith("utf"))
    return drawing.getvalue().rstrip("\n")
