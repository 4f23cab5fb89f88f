"""The web server, and its guards. Every request needs the token, and there are no cookies."""

import asyncio
import json
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy.exc import DBAPIError
from tornado import httpserver, netutil, web

from teaching.course.errors import CourseError
from teaching.marking import pdf
from teaching.marking.changes import Conflict
from teaching.marking.desk import Desk, Place
from teaching.submission import markup

STATIC = Path(__file__).with_name("static")
TYPES = {".js": "text/javascript", ".css": "text/css"}
# Should the sanitiser ever let something through, the browser neither runs it nor fetches for it.
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; font-src data:; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
MOST_REQUEST_BYTES = 1_000_000
Settle = Callable[..., dict[str, Any]]  # It may grade, so it runs beside the marking.


class Guarded(web.RequestHandler):
    def set_default_headers(self) -> None:
        for name, value in HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        given = self.request.query_arguments.get("token", [b""])[0]
        if not secrets.compare_digest(given, self.settings["token"].encode()):
            raise web.HTTPError(403, reason="Use the whole link that `course mark` printed")
        if self.request.method != "GET" and self._is_from_another_site():
            raise web.HTTPError(403, reason="Another site may not write here")

    def _is_from_another_site(self) -> bool:
        headers = self.request.headers
        origin = urlsplit(headers["Origin"]).netloc if "Origin" in headers else self.request.host
        return (
            origin != self.request.host
            or headers.get("Sec-Fetch-Site", "same-origin") != "same-origin"
            or not headers.get("Content-Type", "").startswith("application/json")
        )


class Page(Guarded):
    def get(self, name: str) -> None:
        if not name:
            self.render("page.html", token=self.settings["token"], title=self.settings["desk"].name)
        elif name == "maths.css":
            self.set_header("Content-Type", TYPES[".css"])
            self.write(markup.maths_style())
        elif name in (path.name for path in STATIC.iterdir() if path.suffix in TYPES):
            self.set_header("Content-Type", f"{TYPES[Path(name).suffix]}; charset=utf-8")
            self.write((STATIC / name).read_bytes())
        else:
            raise web.HTTPError(404)


class Request(Guarded):
    async def post(self, kind: str) -> None:
        desk: Desk = self.settings["desk"]
        try:
            given = json.loads(self.request.body)
            place = Place(**given.pop("place"))
            desk.catch_up()
            self.write(await self._reply(desk, kind, place, given))
        except CourseError as error:
            self._refuse(409 if isinstance(error, Conflict) else 400, str(error))
        except DBAPIError as error:
            self._refuse(503, f"Not saved, because the gradebook is busy or full ({error.orig}).")
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            self._refuse(400, f"The request makes no sense ({error!r:.100}). Reload the page.")
        finally:
            desk.store.db.rollback()

    async def _reply(self, desk: Desk, kind: str, place: Place, given: dict[str, Any]) -> Any:
        loop = asyncio.get_running_loop()
        if kind == "settle":
            return await loop.run_in_executor(
                self.settings["one_at_a_time"], lambda: self.settings["settle"](**given)
            )
        if kind == "pdf":
            return await loop.run_in_executor(None, pdf.pages, desk.document(place, **given))
        if kind == "document":
            self.set_header("Content-Type", "application/octet-stream")
            return desk.document(place, **given).read_bytes()
        return getattr(desk, kind)(place, **given)

    def _refuse(self, status: int, message: str) -> None:
        self.set_status(status)
        self.write({"error": message})


async def serve(
    desk: Desk, settle: Settle, host: str, port: int, ready: Callable[[str], None]
) -> None:
    """Until it is cancelled. `ready` is given the link."""
    token = secrets.token_urlsafe(24)
    application = web.Application(
        [(r"/(go|mark|item|undo|find|reveal|settle|pdf|document)", Request), (r"/(.*)", Page)],
        template_path=STATIC,
        log_function=lambda handler: None,  # The log would hold the token.
        token=token,
        desk=desk,
        settle=settle,
        one_at_a_time=ThreadPoolExecutor(1),
    )
    try:
        sockets = netutil.bind_sockets(port, host)
    except OSError as error:
        raise CourseError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    server = httpserver.HTTPServer(application, max_body_size=MOST_REQUEST_BYTES)
    server.add_sockets(sockets)
    address = f"[{host}]" if ":" in host else host
    ready(f"http://{address}:{sockets[0].getsockname()[1]}/?token={token}")
    try:
        await asyncio.Event().wait()
    finally:
        server.stop()
