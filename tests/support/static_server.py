"""A static file server on the loopback interface, with fault injection."""

import threading
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from inkmath.cli.site import SiteHandler
from tests.support.datasets import ROOT

DIST = ROOT / "dist"
STRICT_POLICY = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'; worker-src 'self'"


class FaultInjectingHandler(SiteHandler):
    def do_GET(self):
        server, path = self.server, urlsplit(self.path).path
        server.request_paths.append(path)
        if server.is_down or not path.startswith(server.prefix):
            self.close_connection = True
            return
        name = path.removeprefix(server.prefix)
        self.path, self.directory = f"/{name}", str(server.site_directory)
        if any(substring in name for substring in server.blocked_names):
            server.unblock_event.wait(60)
        if name in server.extra_files:
            self.send_content(server.extra_files[name], self.guess_type(name))
        elif any(substring in name for substring in server.truncated_names):
            content = Path(server.site_directory, name).read_bytes()
            # A prefix of a script can be valid, so only Content-Length reveals the truncation.
            self.send_content(content[:1000], self.guess_type(name), len(content) if name.endswith(".js") else None)
        else:
            super().do_GET()

    def send_content(self, content, content_type, content_length=None):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        if content_length:
            self.send_header("Content-Length", content_length)
        self.end_headers()
        self.wfile.write(content.encode() if isinstance(content, str) else content)

    def end_headers(self):
        if self.server.content_security_policy:
            self.send_header("Content-Security-Policy", self.server.content_security_policy)
        super().end_headers()


class StaticServer(ThreadingHTTPServer):
    """Serve `site_directory` under the URL path `prefix`.

    Attributes:
        request_paths: The path of every request so far.
        extra_files: Additional content, by path relative to `prefix`.
        truncated_names: A response whose path contains one of these is truncated to 1,000 bytes.
        blocked_names: A request whose path contains one of these waits for `unblock_event`.
        is_down: Whether to close every connection without a response.
    """

    def __init__(self, site_directory=DIST, prefix="/"):
        super().__init__(("127.0.0.1", 0), partial(FaultInjectingHandler, directory=str(site_directory)))
        self.site_directory, self.prefix, self.url = (
            site_directory,
            prefix,
            f"http://127.0.0.1:{self.server_port}{prefix}",
        )
        self.request_paths, self.extra_files, self.truncated_names, self.blocked_names = [], {}, [], []
        self.is_down, self.content_security_policy, self.unblock_event = False, None, threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Ignore errors, because a browser may close a connection at any time."""

    def __exit__(self, *error):
        self.unblock_event.set()
        self.shutdown()
        self.server_close()
