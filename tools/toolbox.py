"""Every tool, by name: the built-in ones, and the owner's."""

import runpy
import traceback
from dataclasses import replace
from pathlib import Path

from guards.errors import BadInput
from persona.agents import OWN
from tools import (
    assistant,
    brief,
    camera,
    commands,
    forgetting,
    git,
    instructions,
    memory,
    place,
    reminders,
    rescheduling,
    revising,
    routines,
    screen,
    skills,
    steering,
    system,
    undo,
)
from tools.browser import steps as browsing
from tools.calendar import agenda, events, todos
from tools.desktop import steps
from tools.files import arranging, charts, reading, searching, sorting, tables, writing
from tools.jobs import applying, planning
from tools.mail import filing, sending, triage, watching
from tools.mail import reading as mail
from tools.tool import Tool
from tools.web import pages, search

# These were free for the owner's tools in the first release. Theirs wins, or is given a prefix if the loop needs ours.
LATER_NAMES = ("query_table",)
PREFIXED_NAMES = (
    "find_tools hand_over read_result allow_folder apply_to_each sort_files set_plan git_change list_changes "
    "change_reminder snooze_reminder change_routine control_routine add_instruction list_instructions drop_instruction "
    "plot_table reply_mail forward_mail organize_mail delete_mail clear_inbox watch_mail find_free_time add_event "
    "change_event cancel_event list_todos add_todo finish_todo give_brief read_skill_file run_skill_script "
    "undo_request look_through_camera revoke_camera"
).split()


def built_in_tools() -> dict[str, Tool]:
    modules = (
        reading,
        searching,
        tables,
        charts,
        writing,
        arranging,
        commands,
        system,
        pages,
        search,
        browsing,
        mail,
        sending,
        filing,
        triage,
        watching,
        agenda,
        events,
        todos,
        brief,
        skills,
        routines,
        reminders,
        memory,
        forgetting,
        revising,
        assistant,
        screen,
        camera,
        steps,
        steering,
        undo,
        place,
        sorting,
        applying,
        planning,
        git,
        rescheduling,
        instructions,
    )
    return {each.name: each for module in modules for each in vars(module).values() if isinstance(each, Tool)}


def load_tools(owners: Path) -> dict[str, Tool]:
    """`owners` is a Python file in the data folder, which no agent can write to."""
    tools = built_in_tools()
    try:
        defined = runpy.run_path(str(owners)) if owners.exists() else {}
    except Exception as error:
        lines = [
            f", line {each.lineno}"
            for each in traceback.extract_tb(error.__traceback__)
            if each.filename == str(owners)
        ]
        raise BadInput(f"{owners}{''.join(lines[-1:])}: {type(error).__name__}: {error}. Correct it.") from None
    for each in (each for each in defined.values() if isinstance(each, Tool)):
        if each.name in PREFIXED_NAMES:
            tools[OWN + each.name] = replace(each, name=OWN + each.name)
            continue
        if each.name in LATER_NAMES:
            tools[each.name] = each
        if tools.setdefault(each.name, each) is not each or "__" in each.name:
            raise BadInput(f"{owners}: the name {each.name} is taken, or has the form of an MCP tool's. Rename it.")
    return tools
