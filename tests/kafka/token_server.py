"""An OIDC token endpoint on loopback. It knows one client, and issues unsigned tokens."""

import base64
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from tests.kafka.apache_kafka import PASSWORD, USER

LOGIN = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()


def unsigned_token(scope, expires_at):
    parts = {"alg": "none"}, {"sub": USER, "scope": [scope], "exp": expires_at}
    return "".join(
        base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") + "." for part in parts
    )


def provide_token():
    """What --oauth-token-provider names."""
    expires_at = time.time() + 900
    return unsigned_token("kafka", expires_at), expires_at


class TokenServer(ThreadingHTTPServer):
    def __init__(self, lifetime):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.lifetime, self.issued = lifetime, []
        self.url = f"http://127.0.0.1:{self.server_port}/token"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.headers["Authorization"] != LOGIN or form["grant_type"] != "client_credentials":
            self.send_error(401)
            return
        token = unsigned_token(form["scope"], time.time() + self.server.lifetime)
        self.server.issued.append(token)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"access_token": token, "expires_in": self.server.lifetime}).encode())

    def log_message(self, *_):
        pass
