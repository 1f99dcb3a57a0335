"""As much of a Schema Registry as Confluent's serializers and earmuff ask for, on loopback."""

import json
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit


class SmallRegistry:
    """Set `outage` to a status that every request gets, and `authorization` to the required header."""

    def __init__(self, tls=None):
        self.outage = self.authorization = None
        self.read_only = False
        self.requests, self.schemas, self.subjects = [], [], {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.registry = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, query, body):
        if path == "/schemas/types":
            return 200, ["AVRO", "JSON", "PROTOBUF"]
        if found := re.fullmatch(r"/schemas/(id|guid)s/([^/]+)", path):
            return self._shown([each for each in self.schemas if str(each[found[1]]) == found[2]], query)
        found = re.fullmatch(r"/subjects/([^/]+)(/versions)?(?:/(\d+))?", path)
        if not found:
            return 404, {"error_code": 404, "message": "HTTP 404 Not Found"}
        versions = self.subjects.setdefault(unquote(found[1]), [])
        if found[3]:
            return self._shown(versions[int(found[3]) - 1 : int(found[3])], query)
        if found[2]:
            if self.read_only:
                return 403, {"error_code": 40301, "message": "User is denied operation Write"}
            if (stored := self._stored(body)) not in versions:
                versions.append(stored)
        for number, each in enumerate(versions, start=1):
            if each["schema"] == body["schema"]:
                return 200, each | {"subject": unquote(found[1]), "version": number}
        return 404, {"error_code": 40403 if versions else 40401, "message": "Not found"}

    def _stored(self, body):
        for each in self.schemas:
            if each["schema"] == body["schema"]:
                return each
        # Avro is the default, and a real registry leaves it unsaid.
        said = {name: value for name, value in body.items() if value and value != "AVRO"}
        self.schemas.append(said | {"id": len(self.schemas) + 1, "guid": str(uuid.uuid4())})
        return self.schemas[-1]

    def _shown(self, found, query):
        if not found:
            return 404, {"error_code": 40403, "message": "Schema not found"}
        if found[0].get("schemaType") == "PROTOBUF" and query.get("format") != ["serialized"]:
            return 200, found[0] | {"schema": 'syntax = "proto3"; message AsText {}'}
        return 200, found[0]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        registry, address = self.server.registry, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        registry.requests.append(self.path)
        if registry.outage:
            status, reply = registry.outage, "away"
        elif registry.authorization and self.headers.get("Authorization") != registry.authorization:
            status, reply = 401, {"error_code": 401, "message": "Unauthorized"}
        else:
            status, reply = registry.answer(address.path, parse_qs(address.query), body and json.loads(body))
        encoded = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(encoded)))
        self.end_headers()
        self.wfile.write(encoded)

    do_POST = do_GET

    def log_message(self, *_):
        pass
