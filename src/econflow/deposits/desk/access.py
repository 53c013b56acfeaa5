"""Who may use the desk: whoever has the token of its link, from the desk's own pages."""

import hmac
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode, urlsplit

from starlette.datastructures import ImmutableMultiDict
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from econflow.deposits.storage.book_file import signature

LONGEST_NAME = 200
_HEADERS = {
    "Cache-Control": "no-store",  # also so that Back shows the book as it is now
    "Content-Security-Policy": "frame-ancestors 'none'; form-action 'self'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Access:
    token: str
    port: int
    host_name: str | None  # a proxy's
    user_header: str | None

    @property
    def hosts(self) -> list[str]:
        return ["127.0.0.1", "localhost", *([self.host_name] if self.host_name else [])]

    @property
    def form_key(self) -> str:
        """Each form carries it. A browser sends the cookie from other ports too, which cannot read this."""
        return self._derived("form")

    async def guard(self, answer: Callable[[Request], Awaitable[Response]], request: Request) -> Response:
        cookie, query = f"econflow-desk-{self.port}", request.query_params
        response: Response
        if _same(query.get("token"), self.token) and request.method == "GET":
            rest = urlencode([each for each in query.multi_items() if each[0] != "token"])
            response = RedirectResponse(f".{request.url.path}?{rest}".rstrip("?"), 303)
            response.set_cookie(cookie, self._derived("cookie"), httponly=True, samesite="lax")
        elif not _same(request.cookies.get(cookie), self._derived("cookie")):
            response = PlainTextResponse("Open the link that `econflow deposits desk` has printed.", 403)
        elif not self.user(request):
            response = PlainTextResponse(f"Your proxy has not named you in {self.user_header}.", 403)
        else:
            response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    def user(self, request: Request) -> str:
        if not self.user_header:
            return signature()[0]
        name = request.headers.get(self.user_header, "").encode("latin-1").decode(errors="replace")
        return name.strip().casefold()[:LONGEST_NAME]  # or Ann and ann would be two people

    async def form(self, request: Request) -> ImmutableMultiDict[str, str]:
        """What one of the desk's own pages has sent."""
        fields = ImmutableMultiDict(parse_qsl((await request.body()).decode(errors="replace")))
        origin = urlsplit(request.headers.get("origin", f"//{request.headers['host']}"))
        is_own = origin.netloc == request.headers["host"] or (self.host_name or False) == origin.hostname
        if not (is_own and _same(fields.get("key"), self.form_key)):
            raise HTTPException(403, "This form is not from the desk as it runs now. Open the page again.")
        return fields

    def _derived(self, purpose: str) -> str:
        return hmac.new(self.token.encode(), purpose.encode(), "sha256").hexdigest()


def _same(given: str | None, secret: str) -> bool:
    return hmac.compare_digest((given or "").encode(errors="replace"), secret.encode())
