"""Waiting for a condition, and for a port to listen on."""

import random
import socket
import time
from contextlib import suppress

_untried = iter(random.SystemRandom().sample(range(12_000, 32_000), 20_000))


def wait_until(condition, what, seconds=180):
    """Returns the condition's value. The limit only ends a hang; nothing is timed by it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.05)
    return value


def free_ports(count):
    """Below the range that outgoing connections take, so that each stays free while its server is down."""
    ports = []
    while len(ports) < count:
        port = next(_untried)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            ports.append(port)
    return ports
