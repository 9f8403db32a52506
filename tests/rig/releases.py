"""A release feed on loopback."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from studio.packaging.signing import public_half, signed_feed
from tests.rig.servers import LoopbackServer
from tests.rig.shell import CHECKOUT


class ReleaseFeed(LoopbackServer):
    def __init__(self):
        self.key, self.files, self.asked, self.cuts = Ed25519PrivateKey.generate(), {}, [], False

    @property
    def settings(self):
        return {"feed": f"{self.url}/feed.jws", "key": public_half(self.key)}

    def publish(self, wheel, notes="It is faster.", key=None):
        feed = signed_feed(wheel, (CHECKOUT / "constraints.txt").read_text(), notes, key or self.key)
        self.files = {"/feed.jws": feed.encode(), f"/{wheel.name}": wheel.read_bytes()}

    def serve(self, http, _):
        self.asked.append(http.path)
        if self.cuts and http.path.endswith(".whl"):
            http.begin_stream()
            http.chunk("PK")
            return http.drop()
        return http.reply(self.files[http.path]) if http.path in self.files else http.reply({}, 404)
