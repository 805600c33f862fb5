"""Listening for browsers."""

import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Collection
from urllib.parse import urlencode

import uvicorn

from placebrief.errors import InputError
from placebrief.library import Library
from placebrief.web.app import create_app
from placebrief.web.guard import LOOPBACK, Keys, host_name

STOP_SECONDS = 10
"""How long requests get to finish."""
_EVERY_ADDRESS = ("0.0.0.0", "::")


def _listener(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Give another --port or --host."
        ) from error
    # asyncio sets this only on sockets that it has made, and without it each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server:
    """Takes its port at once, so that a mistake shows before any link is printed. Port 0 is any free one.

    Where there is no library, it makes an empty one.
    """

    def __init__(
        self,
        library: Library,
        token: str,
        host: str,
        port: int,
        other_hosts: Collection[str] = (),
        workers: int = 1,
    ) -> None:
        host = host.strip("[] ")
        names = {host_name(name) for name in other_hosts}
        if not host or "" in names or any("*" in name for name in names):
            raise InputError(
                "A host must be a name or an address, such as places.example.org, with no http://."
            )
        Keys(token)  # a mistake in the options leaves no new library behind
        self._listener = _listener(host, port)
        try:
            self.is_new = library.create()
            app = create_app(
                library, token, {host.lower(), *names}, any_address=host in _EVERY_ADDRESS, workers=workers
            )
        except BaseException:
            self._listener.close()
            raise
        self._state = app.state
        self._keys, self.is_local = app.state.keys, host.lower() in LOOPBACK
        # Not this access log: it would hold the sign-in link, and what visitors search for.
        options = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=STOP_SECONDS,
        )
        self._server = uvicorn.Server(options)
        name = "localhost" if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
        self.url = f"http://{name}:{self._listener.getsockname()[1]}"
        self.sign_in_link = f"{self.url}/sign-in?{urlencode({'token': token})}"

    def warm(self) -> None:
        """Otherwise the feed's worker starts with the first post, and drivers are counted for their first visitor."""
        self._state.supervisor.wake()
        self._state.warms_drivers = True

    def open_browser(self) -> None:
        """Signed in, on this machine's desktop if it has one."""
        # Without a display, the choice would be a text browser that takes over the terminal.
        if sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}:
            link = f"{self.url}/sign-in?token={self._keys.new_pass()}"
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    def run(self) -> None:
        with self._listener:
            self._server.run([self._listener])

    def stop(self) -> None:
        self._server.should_exit = True
