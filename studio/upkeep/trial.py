"""Opens the data folder as the daemon would, and does nothing with it. An update runs the new version's on a copy."""

import asyncio

from studio.cli.main import build
from studio.config.home import Home
from studio.config.settings import load_settings
from studio.config.telemetry import silence_telemetry
from studio.gateway.app import create_app
from studio.wiring.opening import open_parts


async def main() -> None:
    build()
    create_app(shut_down=lambda: None)
    async with open_parts(home := Home.locate(), load_settings(home)):
        pass


if __name__ == "__main__":
    silence_telemetry()
    asyncio.run(main())
