"""Telling the time and the date."""

import unicodedata
from datetime import datetime
from functools import lru_cache
from zoneinfo import ZoneInfo, available_timezones

from nodes.assistant.command_table import Command

HINDI_DAYS = "सोमवार मंगलवार बुधवार गुरुवार शुक्रवार शनिवार रविवार"
HINDI_MONTHS = "जनवरी फ़रवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर अक्टूबर नवंबर दिसंबर"
SAME_ZONE = {
    "kolkata": "india, delhi, new delhi, mumbai, bangalore, bengaluru, chennai, hyderabad, pune",
    "los angeles": "san francisco, seattle, california, las vegas",
    "new york": "boston, washington, miami, atlanta, new york city, nyc",
    "shanghai": "china, beijing",
    "london": "uk, england, scotland, edinburgh, manchester",
    "berlin": "germany, munich, frankfurt",
    "paris": "france",
}
CLOCK_COMMANDS = ("time", "date")


@lru_cache(maxsize=64)
def zone_of(place: str) -> ZoneInfo | None:
    """The zone of a city that the time-zone database names. This reads files."""
    plain = unicodedata.normalize("NFKD", place).encode("ascii", "ignore").decode().removeprefix("the ")
    city = next((zone for zone, places in SAME_ZONE.items() if plain in places.split(", ")), plain)
    wanted = city.replace(" ", "_")
    names = sorted(name for name in available_timezones() if name.lower().rsplit("/", 1)[-1] == wanted)
    return ZoneInfo(names[0]) if names else None


def tell(command: Command, now: datetime, vocative: str) -> str:
    if place := command.arguments.get("place"):
        now = now.astimezone(zone_of(place))
        return f"It is {now:%H:%M} on {now:%A}, {now.day} {now:%B} in {place.title()}{vocative}."
    if command.in_hindi:
        day, month = HINDI_DAYS.split()[now.weekday()], HINDI_MONTHS.split()[now.month - 1]
        return f"अभी {now:%H:%M} बजे हैं।" if command.name == "time" else f"आज {day}, {now.day} {month} {now.year} है।"
    told = f"{now:%H:%M}" if command.name == "time" else f"{now:%A}, {now.day} {now:%B %Y}"
    return f"It is {told}{vocative}."
