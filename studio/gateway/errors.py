"""Every failure as a fitting status and `{"detail": "cause and remedy"}`."""

import errno
import logging

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from guards.errors import BadInput, Conflict, JarvisError, NotFound, TooLarge, file_trouble

log = logging.getLogger(__name__)

STATUSES = ((TooLarge, 413), (BadInput, 422), (NotFound, 404), (Conflict, 409), (JarvisError, 503))
PROBLEMS_SHOWN = 5
# The console's owner typed into a form, and knows nothing of fields.
FOR_THE_OWNER = {"string_too_long": "That is too long. Make it shorter.", "too_long": "That is too much. Give less."}
DISK_TROUBLE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.EFBIG)


def explain(error: Exception) -> tuple[int, str]:
    if isinstance(error, OSError) and error.errno in DISK_TROUBLE:
        return 503, file_trouble(error)
    if isinstance(error, OSError) and error.errno == errno.ENAMETOOLONG:
        return 422, "No file can have so long a name. Give a shorter one."
    for kind, status in STATUSES:
        if isinstance(error, kind):
            return status, str(error)
    log.error("A request failed", exc_info=error)
    return (
        500,
        f"JARVIS met an unexpected {type(error).__name__}. Try again; logs/daemon.log has the details.",
    )


def add_error_handlers(app: FastAPI) -> None:
    for kind in (JarvisError, OSError, Exception):
        app.add_exception_handler(kind, _failed)
    app.exception_handler(RequestValidationError)(_malformed)


def refusal(request: Request, status: int, detail: str) -> JSONResponse:
    if not request.url.path.startswith("/v1/"):
        return JSONResponse({"detail": detail}, status)
    # OpenAI's clients would otherwise send a failed request again, and it may have acted.
    error = {"message": detail, "type": "invalid_request_error" if status < 500 else "server_error"}
    return JSONResponse({"detail": detail, "error": error}, status, {"X-Should-Retry": "false"})


async def _failed(request: Request, error: Exception) -> JSONResponse:
    return refusal(request, *explain(error))


async def _malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    problems = (
        f"{'.'.join(part for part in each['loc'][1:] if isinstance(part, str))[:60] or 'body'}: {each['msg']}"
        for each in error.errors()[:PROBLEMS_SHOWN]
    )
    detail = f"The request is not valid ({'; '.join(problems)}). Send JSON as described at /docs."
    if request.headers.get("x-console"):
        detail = FOR_THE_OWNER.get(error.errors()[0]["type"], "That is blank, or not of the right form. Correct it.")
    return refusal(request, 422, detail.encode(errors="replace").decode())
