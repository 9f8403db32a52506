"""The FastAPI application. Whoever serves it puts the running JARVIS in `app.state.jarvis`."""

from collections.abc import Callable

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline

from studio.console.tickets import Tickets
from studio.gateway import (
    actions,
    chat,
    console,
    conversations,
    documents,
    feed,
    memory,
    openai,
    presence,
    schedules,
    screen,
    settings,
    setup,
    skills,
    system,
    updates,
    voice,
)
from studio.gateway.access import Access
from studio.gateway.errors import add_error_handlers


def create_app(shut_down: Callable[[], None], *, dev_server: bool = False) -> FastAPI:
    # FastAPI's own docs page loads its script from the internet. This one is served from here.
    app = FastAPIOffline(
        title="JARVIS",
        description="Press Authorize and give the token that `jarvis token` prints.",
        static_url="/docs-assets",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        # `Access` checks the token. This only describes it.
        dependencies=[Depends(HTTPBearer(auto_error=False))],
    )
    app.state.shut_down, app.state.is_dev_server = shut_down, dev_server
    reset_state(app)
    modules = chat, actions, conversations, memory, documents, schedules, voice, screen, skills, settings, setup, system
    for module in (*modules, presence, updates, openai, feed, console):
        app.include_router(module.routes)
    add_error_handlers(app)
    app.add_middleware(Access, dev_server=dev_server)
    return app


def reset_state(app: FastAPI) -> None:
    app.state.tickets, app.state.new_attachments = Tickets(), {}
    app.state.restarts = app.state.needs_restart = False
