import pytest
from langchain_core.messages import AIMessage, ToolMessage

from guards.models.messages import Part, human, with_record
from nodes.agent.weak.day_forms import form_step
from nodes.agent.weak.intent import Intent
from nodes.agent.weak.job_choice import day_jobs_for
from persona.structured import DAY_JOBS
from tools.toolbox import built_in_tools

CANCEL = next(job for job, (tool, _) in DAY_JOBS.items() if tool == "cancel_event")


async def step_for(job, request, filled, *more):
    async def ask(_, schema):
        assert filled.keys() <= schema["properties"].keys()
        return dict.fromkeys(schema["properties"]) | filled

    function = built_in_tools()[DAY_JOBS[job][0]].for_model()["function"]
    return await form_step(function, job, [human(request, Part.REQUEST), *more], ask)


@pytest.mark.parametrize("job", DAY_JOBS)
async def test_every_form_fits_its_tool(job):
    assert (await step_for(job, "do it", {}))["calls"][0]["name"] == DAY_JOBS[job][0]


@pytest.mark.parametrize(
    ("filled", "given"),
    [
        ({"with_person": "Ravi", "topic": "budget", "date": "2027-04-09"}, {"person", "title", "period"}),
        ({"with_person": "none", "topic": "next meeting", "date": "tomorrow"}, set()),
    ],
)
async def test_only_what_the_owner_said_narrows_the_search(filled, given):
    step = await step_for(CANCEL, "drop my next budget meeting with Ravi on the 9th", filled | {"which": "all of them"})
    assert step["calls"][0]["arguments"].keys() == given | {"pick"} and step["calls"][0]["arguments"]["pick"] == "all"


def failed(tool, **arguments):
    calling = AIMessage("", tool_calls=[{"name": tool, "args": arguments, "id": "1"}])
    result = ToolMessage("That failed.", tool_call_id="1", name=tool, status="error")
    return [with_record(each, part="step") for each in (calling, result)]


async def test_a_failure_is_told_and_not_tried_again():
    assert await step_for(CANCEL, "drop it", {}, *failed("cancel_event")) == {"reply": "That failed."}


async def test_an_event_with_someone_who_cannot_be_invited_is_added_under_their_name():
    step = await step_for(next(iter(DAY_JOBS)), "lunch", {}, *failed("add_event", title="Lunch", guests="Sam"))
    assert step["calls"] == [{"name": "add_event", "arguments": {"title": "Lunch (Sam)"}}]


@pytest.mark.parametrize("is_in_doubt", [True, False])
def test_a_borrowed_calendar_tool_brings_up_the_jobs_if_the_agent_is_in_doubt(is_in_doubt):
    jobs = day_jobs_for(Intent(actions=["add"]), ["find_free_time"], ["add_event"], is_in_doubt=is_in_doubt)
    assert [each.job_tools for each in jobs.values()] == [["add_event"]] * is_in_doubt
