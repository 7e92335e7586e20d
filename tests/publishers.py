"""Servers on loopback that publish what feeds read."""

import math
import ssl
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from PIL import Image

from stream.demo import drawings
from tests import samples


@dataclass
class Answer:
    body: object = b""
    """Bytes, text, or an iterator of bytes for a body of no stated length."""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    query: dict
    headers: object


@dataclass
class Website:
    url: str = ""
    pages: dict = field(default_factory=dict)
    """For each path an Answer, its body, or a function from a Request to either."""
    requests: list = field(default_factory=list)

    def answer(self, request):
        self.requests.append(request)
        page = self.pages.get(request.path, Answer(status=404))
        page = page(request) if callable(page) else page
        return page if isinstance(page, Answer) else Answer(page)


@contextmanager
def website(host="127.0.0.1", tls=None):
    site = Website()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            parts = urlsplit(self.path)
            answer = site.answer(Request(parts.path, dict(parse_qsl(parts.query)), self.headers))
            body = answer.body.encode() if isinstance(answer.body, str) else answer.body
            length = {"Content-Length": len(body)} if isinstance(body, bytes) else {}
            self.send_response(answer.status)
            for name, value in (length | answer.headers).items():
                self.send_header(name, str(value))
            with suppress(ConnectionError):
                self.end_headers()
                for block in [body] if length else body:
                    self.wfile.write(block)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((host, 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        site.url = f"{'https' if tls else 'http'}://{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()


def self_signed(file, host):
    """TLS for a website. Clients must trust the file."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={host}")
    now, pem = datetime.now(UTC), serialization.Encoding.PEM
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(secret + certificate.public_bytes(pem))
    serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(file)
    return serving


class Channel:
    """A live HLS stream, whose playlist shows its last few segments as RFC 8216 has it."""

    def __init__(self, site, name="live", window=3):
        self.url = f"{site.url}/{name}/index.m3u8"
        self.number = 0
        self.is_down = False
        self._site, self._name, self._window, self._listed = site, name, window, []
        site.pages[f"/{name}/index.m3u8"] = self._playlist

    def publish(self, content, seconds, at: datetime | None = None):
        self._site.pages[f"/{self._name}/{self.number}.ts"] = content
        dated = f"#EXT-X-PROGRAM-DATE-TIME:{at.isoformat(timespec='milliseconds')}\n" if at else ""
        self._site.pages.pop(f"/{self._name}/{self.number - 2 * self._window}.ts", None)
        entry = (self.number, seconds, f"{dated}#EXTINF:{seconds:.3f},\n{self.number}.ts\n")
        self._listed = [*self._listed, entry][-self._window :]
        self.number += 1

    def go_on_from(self, number):
        """As a server that has lost its playlist."""
        self.number, self._listed = number, []

    def _playlist(self, _):
        listed = self._listed
        if self.is_down or not listed:
            return Answer(status=503)
        target_s = math.ceil(max(seconds for _, seconds, _ in listed))
        head = f"#EXTM3U\n#EXT-X-TARGETDURATION:{target_s}\n#EXT-X-MEDIA-SEQUENCE:{listed[0][0]}\n"
        return head + "".join(text for _, _, text in listed)


def drawn_segment(path, smoking, size=(640, 480), rate=5):
    """A transport stream that shows a drawn cigarette in each second for which `smoking` is true."""
    pictures = []
    for second, smokes in enumerate(smoking):
        scene = Image.new("RGB", size, "#2b2622" if smokes else "#8fcdf2")
        subject = (drawings.cigarette if smokes else drawings.sailing_boat)(second).resize((size[1], size[1]))
        scene.paste(subject, ((size[0] - size[1]) // 2, 0), subject)
        pictures.append(scene)
    fast = {"preset": "veryfast"}
    return samples.write_video(path, pictures, rate=rate, keyframe_every=2 * rate, encoder=fast).read_bytes()
