"""A web server on loopback, whose pages a test sets."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = {}
        self.requests = []
        self.closing = threading.Event()

    def page(self, path, body=b"", status=200, **headers):
        """`body` is text, bytes, or a function of the request's body."""
        self.pages[path] = status, {"content_type": "text/html", **headers}, body
        return self.url + path


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        status, headers, body = self.server.pages.get(self.path.partition("?")[0], (404, {}, b""))
        if callable(body):
            body = body(self.rfile.read(int(self.headers.get("content-length", 0))))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body.encode() if isinstance(body, str) else body)

    do_POST = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture
def new_site():
    sites = []

    def start():
        sites.append(site := Site())
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        return site

    yield start
    for site in sites:
        site.closing.set()
        site.shutdown()
        site.server_close()


@pytest.fixture
def site(new_site):
    return new_site()
