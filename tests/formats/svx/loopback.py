"""A web server on this computer that serves a folder, and misbehaves where it is told to."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


class Server(ThreadingHTTPServer):
    """`routes` holds a function of the `Reply` for a file's name, or for "*.glb"."""

    request_queue_size = 64

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Reply)
        self.folder, self.routes, self.asked, self.passwords = folder, {}, [], []
        self.closing = threading.Event()
        self.root = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def url(self, name):
        return f"{self.root}/{name}"

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Reply(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.name = unquote(self.path.partition("?")[0][1:])
        self.server.asked.append(self.name)
        self.server.passwords.append(self.headers["Authorization"])
        routes = self.server.routes
        with suppress(OSError):
            (routes.get(self.name) or routes.get("*." + self.name.rpartition(".")[2]) or Reply.whole)(self)

    @property
    def content(self):
        return (self.server.folder / self.name).read_bytes()

    def send(self, status=200, body=b"", **headers):
        """A header that is None is left out."""
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def whole(self):
        self.send(200, self.content) if (self.server.folder / self.name).is_file() else self.send(404)

    def cut_short(self):
        self.send(200, self.content[:20], Content_Length=len(self.content))

    def silent(self):
        self.server.closing.wait(30)

    def repeat(self, piece, pause=0.0):
        while not self.server.closing.wait(pause):
            self.wfile.write(piece)

    def log_message(self, *parts):
        pass


def status(code, **headers):
    return lambda reply: reply.send(code, **headers)
