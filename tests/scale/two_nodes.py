"""Builds on a Ray cluster of two nodes, and kills one of them mid-build. Run it in a network of its own."""

import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

assert [name for _, name in socket.if_nameindex()] == ["lo"]
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
private, *arguments = sys.argv[1:]
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex(32)
notes, address = (
    Path(os.environ["FAULTS"]),
    "127.0.0.2:6379",
)  # Ray would swap 127.0.0.1 for an outside address
ray = str(Path(sys.executable).with_name("ray"))


def end(node):
    with suppress(psutil.NoSuchProcess):
        for process in (*node.children(recursive=True), node):
            with suppress(psutil.NoSuchProcess):
                process.kill()


def start_node(stack, *options):
    """The driver's folder is hidden from it."""
    hidden = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', private]
    command = [*hidden, ray, "start", "--block", "--num-cpus=1", "--object-store-memory=200000000", *options]
    node = psutil.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"PYTHONUNBUFFERED": "1"}
    )
    stack.callback(end, node)
    assert any("Ray runtime started" in line for line in node.stdout)
    return node


with ExitStack() as stack:
    os.environ["RAY_TMPDIR"] = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
    start_node(
        stack,
        "--head",
        "--node-ip-address=127.0.0.2",
        "--port=6379",
        "--include-dashboard=false",
        "--disable-usage-stats",
    )
    worker = start_node(stack, f"--address={address}", "--node-ip-address=127.0.0.3")
    build = subprocess.Popen([sys.executable, "-m", "placebrief", "build", *arguments, "--ray", address])
    stack.callback(build.kill)
    while not any((notes / f"reading-{process.pid}").exists() for process in worker.children(recursive=True)):
        assert build.poll() is None, "the worker node never read a review"
        time.sleep(0.02)
    end(worker)
    sys.exit(build.wait())
