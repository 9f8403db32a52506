"""Fetching from listed sites only, at the very address that was checked."""

import asyncio
import gzip
import ipaddress
import socket
import zlib
from collections.abc import Awaitable, Callable, Mapping, Sequence, Sized
from dataclasses import dataclass
from io import BytesIO

import httpx

from guards.errors import JarvisError, Refused

Resolver = Callable[[str], Awaitable[list[str]]]
MAX_REDIRECTS = 5
MAX_BYTES = 5_000_000
TIMEOUT_SECONDS = 30
GZIP = b"\x1f\x8b"
KEY_REFUSED = "It refuses the request, or the key that went with it."
NAT64 = ipaddress.ip_network("64:ff9b::/96")


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(each[4][0]) for each in sorted(found)]


@dataclass(frozen=True)
class Page:
    url: str
    content_type: str
    body: bytes
    charset: str = ""


class Unlisted(Refused):
    def __init__(self, url: httpx.URL) -> None:
        super().__init__(f"{url.host} is not an allowed site. Add it to allowed_domains in policy.yaml.")
        self.url = url


class Unwilling(JarvisError):
    def __init__(self, host: str, status: int) -> None:
        remedies = {429: "It is limiting requests. Try again later.", 401: KEY_REFUSED, 403: KEY_REFUSED}
        remedy = remedies.get(status, "Try again later." if status >= 500 else "Check the address.")
        super().__init__(f"{host} answered {status}. {remedy}")
        self.status = status


def parse_address(address: str | httpx.URL) -> httpx.URL:
    try:
        url = httpx.URL(address)
        is_plain = url.scheme in ("http", "https") and url.host and not url.userinfo and (url.port or 0) < 2**16
    except (httpx.InvalidURL, ValueError):
        is_plain = False
    if not is_plain:
        raise Refused("Only plain http and https addresses can be fetched.")
    return url


def site_of(url: httpx.URL) -> str:
    """As the policy would list it."""
    host = url.raw_host.decode().rstrip(".")
    name = f"[{host}]" if ":" in host else host
    return f"{name}:{url.port or _usual_port(url)}" if url.port or is_local(host) else name


def is_local(host: str) -> bool:
    """Whether the name itself says that it is on this machine or its network."""
    try:
        return not _is_public(host)
    except ValueError:
        return host == "localhost"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class NetworkGuard:
    allowed: Sequence[str]
    resolver: Resolver = resolve
    own_host: str = ""
    """A server that the owner has set by name, which may well be on their own network."""
    most_bytes: int = MAX_BYTES
    user_agent: str = "JARVIS"
    seconds: float | None = None
    """For a download that may take longer than a page."""

    @classmethod
    def for_own(cls, address: str, resolver: Resolver) -> "NetworkGuard":
        return cls([site_of(url := parse_address(address))], resolver, own_host=url.host)

    def listed(self, address: str | httpx.URL) -> httpx.URL:
        """Checks the name alone. Even a look-up would tell the outside something."""
        url = parse_address(address)
        labels = url.raw_host.decode().rstrip(".").split(".")
        is_named = any(self._names(".".join(labels[start:]), url) for start in range(len(labels)))
        if not (is_named or ("*" in self.allowed and not is_local(url.host))):
            raise Unlisted(url)
        return url

    async def address_for(self, url: httpx.URL) -> str:
        try:
            addresses = await self.resolver(self.listed(url).raw_host.decode())
        except (OSError, UnicodeError):
            raise JarvisError(f"{url.host} can't be found. Check the address and the connection.") from None
        for address in addresses:
            is_localhost = url.host == "localhost" and ipaddress.ip_address(address).is_loopback
            if not (_is_public(address) or url.host == self.own_host or is_localhost or self._names(address, url)):
                raise Refused(f"{url.host} leads to {address}, a private address. List that number to allow it.")
        return addresses[0]

    async def fetch(self, address: str, headers: Mapping[str, str] | None = None) -> Page:
        url = self.listed(address)
        try:
            async with asyncio.timeout(self.seconds or TIMEOUT_SECONDS):
                for _ in range(MAX_REDIRECTS + 1):
                    if isinstance(found := await self._get(url, headers or {}), Page):
                        return found
                    url, headers = self.listed(found), None  # A key goes no further than it was meant to.
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError, gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise JarvisError(f"{url.host} did not answer ({type(error).__name__}). Try again later.") from None
        raise JarvisError(f"{url.host} redirects more than {MAX_REDIRECTS} times. Try another address.")

    async def _get(self, url: httpx.URL, extra: Mapping[str, str]) -> Page | httpx.URL:
        pinned = url.copy_with(host=await self.address_for(url))
        headers = {"Host": url.netloc.decode(), "User-Agent": self.user_agent, "Accept-Encoding": "gzip", **extra}
        # A client for each hop, so that no cookie follows.
        transport = await asyncio.to_thread(httpx.AsyncHTTPTransport)
        async with (
            httpx.AsyncClient(transport=transport, timeout=TIMEOUT_SECONDS) as client,
            client.stream("GET", pinned, headers=headers, extensions={"sni_hostname": url.raw_host.decode()}) as reply,
        ):
            if reply.has_redirect_location:
                return url.join(reply.headers["location"])
            if not reply.is_success:
                raise Unwilling(url.host, reply.status_code)
            body = bytearray()
            async for chunk in reply.aiter_raw():
                body += chunk
                self._check_size(body)
        unpacked = await asyncio.to_thread(self._unpacked, bytes(body))
        return Page(str(url), reply.headers.get("content-type", ""), unpacked, (reply.charset_encoding or "").lower())

    def _unpacked(self, body: bytes) -> bytes:
        """Here and not by httpx, so that the size limit holds."""
        if body.startswith(GZIP):
            with gzip.open(BytesIO(body)) as file:
                self._check_size(body := file.read(self.most_bytes + 1))
        return body

    def _check_size(self, body: Sized) -> None:
        if len(body) > self.most_bytes:
            raise JarvisError(f"That page is larger than {self.most_bytes:,} bytes. Try another.")

    def _names(self, host: str, url: httpx.URL) -> bool:
        name = f"[{host}]" if ":" in host else host
        return name in self.allowed or f"{name}:{url.port or _usual_port(url)}" in self.allowed


def _usual_port(url: httpx.URL) -> int:
    return 443 if url.scheme == "https" else 80


def _is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        inner = ipaddress.IPv4Address(int(address) % 2**32) if address in NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or inner or address
    return address.is_global and not address.is_multicast and not address.is_reserved
