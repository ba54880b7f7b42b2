"""The notifications of a `Type=notify` unit, as sd_notify(3) describes them."""

import os
import socket
from contextlib import suppress


class Systemd:
    """Does nothing outside systemd."""

    def __init__(self, address: str | None = None) -> None:
        self._address = "\0" + address[1:] if address and address.startswith("@") else address

    @classmethod
    def from_environment(cls) -> "Systemd":
        return cls(os.environ.pop("NOTIFY_SOCKET", None))  # children must not speak for the unit

    def notify(self, message: str) -> None:
        if self._address:
            kind = socket.SOCK_DGRAM | socket.SOCK_NONBLOCK
            with suppress(OSError), socket.socket(socket.AF_UNIX, kind) as link:
                link.sendto(message.encode(), self._address)
