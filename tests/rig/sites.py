"""Small websites on loopback: pages with a search engine over them, and a shop."""

import html
import ipaddress
import json
import re
import time
from urllib.parse import parse_qsl, urlsplit

from tests.rig.servers import Handler, LoopbackServer


async def on_loopback(host):
    """Stands in for DNS, so that no test looks a name up."""
    if host == "localhost" or host.endswith(".test"):
        return ["127.0.0.1"]
    try:
        return [str(ipaddress.ip_address(host))]
    except ValueError:
        raise OSError(f"{host} is not a test's own host") from None


def allow(home, *servers, names=()):
    """A name that leads to loopback is reached only if that address is listed too."""
    home.policy.write_text(json.dumps({"allowed_domains": [*(f"127.0.0.1:{each.port}" for each in servers), *names]}))


class SiteHandler(Handler):
    def handle_any(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        url = urlsplit(self.path)
        self.server.script.seen.append(f"{self.command} {self.headers['host'].partition(':')[0]}{self.path}")
        self.server.script.serve(self, url.path, dict(parse_qsl(f"{url.query}&{body}")))

    do_GET = do_POST = handle_any

    def page(self, title, body):
        text = f"<!doctype html><meta charset=utf-8><title>{html.escape(title)}</title><body>{body}</body>"
        self.reply(text.encode(), kind="text/html")

    def redirect(self, to):
        self.send_response(303)
        self.send_header("location", to)
        self.send_header("content-length", "0")
        self.end_headers()


class Site(LoopbackServer):
    handler = SiteHandler

    def __init__(self):
        self.seen = []

    def at(self, host, path=""):
        return f"http://{host}:{self.port}{path}"


class Web(Site):
    """It answers searches as SearXNG does, and as Brave does under /brave."""

    def __init__(self):
        super().__init__()
        self.pages, self.files, self.queries = {}, {}, []
        self.fault, self.only_for = None, ""

    @property
    def settings(self):
        return {"enabled": True, "search": "searxng", "searxng_url": self.url}

    def publish(self, host, title, text):
        path = "/" + re.sub(r"\W+", "-", title.lower())
        self.pages[path] = (self.at(host, path), title, text)
        return self.at(host, path)

    def serve(self, http, path, fields):
        if path in ("/search", "/brave"):
            return self._search(http, path, fields["q"])
        if path == "/go":
            return http.redirect(fields["to"])
        if self.only_for not in http.headers["user-agent"]:
            return http.reply({}, 500)
        if path in self.files:
            return http.reply(
                self.files[path], kind="text/html" if path.endswith(".html") else "application/octet-stream"
            )
        if path not in self.pages:
            return http.reply({}, 404)
        _, title, text = self.pages[path]
        paragraphs = "".join(f"<p>{html.escape(each)}</p>" for each in text.split("\n"))
        return http.page(title, f"<nav>Home | Subscribe</nav><article><h1>{title}</h1>{paragraphs}</article>")

    def _search(self, http, path, query):
        self.queries.append(query)
        if self.fault:
            seconds, status, body = self.fault
            time.sleep(seconds)
            return http.reply(body, status)
        wanted = {word[:5] for word in re.findall(r"\w{4,}", query.lower())}
        fit = {page: sum(word in " ".join(page[1:]).lower() for word in wanted) for page in self.pages.values()}
        found = sorted(filter(fit.get, fit), key=lambda page: -fit[page])
        if path == "/search":
            return http.reply({"results": [{"url": u, "title": t, "content": text[:90]} for u, t, text in found]})
        if http.headers.get("x-subscription-token") != "the-key":
            return http.reply({}, 401)
        return http.reply({"web": {"results": [{"url": u, "title": t, "description": x[:90]} for u, t, x in found]}})


class Shop(Site):
    PRODUCTS = (
        ("Blue kettle", "$34.00", "Holds 1.7 litres. In stock.", ()),
        ("Red kettle", "$29.00", "Holds 1 litre. Ships in 2 weeks.", ()),
        ("Desk lamp", "$18.50", "Warm white LED, with a 3 year warranty. In stock.", ()),
        ("Wool socks", "$9.00", "Merino, made in Portugal. In stock.", ("Small", "Medium", "Large")),
        ("Travel mug", "$12.00", "Keeps drinks hot for 6 hours. In stock.", ()),
    )

    def __init__(self):
        super().__init__()
        self.cart, self.orders, self.messages = [], [], []
        self.extra = ""

    def serve(self, http, path, fields):
        if http.command == "POST":
            return self._posted(http, path, fields)
        if path == "/go":
            return http.redirect(fields["to"])
        title, body = self._page(path, fields)
        menu = " ".join(f'<a href="/{name.lower()}">{name}</a>' for name in ("Home", "Cart", "Delivery", "Contact"))
        search = '<form action="/search"><input type=search name=q aria-label=Search><button>Search</button></form>'
        return http.page(title, f"<nav>{menu}</nav>{search}<h1>{title}</h1>{body}{self.extra}")

    def _posted(self, http, path, fields):
        if path == "/add":
            item = " ".join(filter(None, (self.PRODUCTS[int(fields["id"])][0], fields.get("size"))))
            self.cart += [item] * int(fields["quantity"])
            return http.redirect("/cart")
        if path == "/orders":
            self.orders.append({"items": self.cart, **fields})
            self.cart = []
            return http.redirect("/thanks")
        self.messages.append(fields)
        return http.page("Message received", "<h1>Message received</h1><p>We will write back.</p>")

    def _page(self, path, fields):
        def form(action, names, button):
            inputs = "".join(f"<p><label>{name} <input name={name.lower()} required></label>" for name in names)
            return f'<form method=post action="{action}">{inputs}<button>{button}</button></form>'

        if found := re.fullmatch(r"/item/(\d)", path):
            name, price, about, sizes = self.PRODUCTS[int(found[1])]
            size = f"<label>Size <select name=size>{''.join(f'<option>{each}' for each in sizes)}</select></label>"
            return name, (
                f"<p>Price: {price}</p><p>{about}</p><form method=post action=/add>"
                f"<input type=hidden name=id value={found[1]}>{size * bool(sizes)}"
                "<label>Quantity <input type=number name=quantity value=1></label><button>Add to cart</button></form>"
            )
        total = sum(float(each[1][1:]) for item in self.cart for each in self.PRODUCTS if item.startswith(each[0]))
        basket = "".join(f"<li>{item}</li>" for item in self.cart) + f"<p>Total: ${total:.2f}</p>"
        words = fields.get("q", "").lower().split()
        listing = "".join(
            f'<li><a href="/item/{number}">{name}</a> {price}</li>'
            for number, (name, price, *_) in enumerate(self.PRODUCTS)
            if all(word.rstrip("s") in name.lower() for word in words)
        )
        return {
            "/cart": ("Your cart", f"{basket}<a href=/checkout>Checkout</a>"),
            "/checkout": ("Checkout", basket + form("/orders", ("Name", "Address"), "Place order")),
            "/thanks": ("Thank you", f"<p>Order number {4100 + len(self.orders)} is on its way.</p>"),
            "/delivery": ("Delivery", "<p>Delivery costs $4.95 and takes 3 days. Returns are free for 30 days.</p>"),
            "/contact": ("Contact", form("/contact", ("Name", "Email", "Message"), "Send")),
            "/search": ("Search results", listing),
        }.get(path, ("Corner Shop", listing))
