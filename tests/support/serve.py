"""`kflow serve`, on a port of its own."""

import contextlib
import signal


@contextlib.contextmanager
def serving(kflow, *args):
    """Gives the URL that the server prints."""
    with kflow.start("serve", "--port", 0, *args) as server:
        try:
            url = server.stdout.readline().strip()
            assert url, server.stderr.read()
            yield url
        finally:
            server.send_signal(signal.SIGINT)
        assert server.wait() == 0, server.stderr.read()
