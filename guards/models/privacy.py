"""What a cloud model may be shown."""

from guards import labels
from guards.errors import ModelError
from guards.labels import Label
from guards.models.calls import Listener
from guards.models.guarded import Messages
from guards.models.messages import OPTIONAL, Part, labels_of, part_of, pictures_in
from guards.models.settings import OnlineSettings

REASONS = {
    Label.VOICE: "speech",
    Label.SCREEN: "the screen",
    Label.CAMERA: "the camera",
    Label.MEMORY: "what I know about you",
    Label.TOOL: "your files or machine",
    Label.PASSAGE: "your files",
}


def for_cloud(settings: OnlineSettings, model: str, messages: Messages, listener: Listener) -> Messages:
    """The prompt without its private parts. Raises if the request itself, or a result for it, is private."""
    choices = {Label.MEMORY: settings.share_memory, Label.TOOL: settings.share_tool_results}
    # The still alone, and not what was later said of it.
    choices[Label.CAMERA] = model == settings.camera_model and any(map(pictures_in, messages))
    shared = {label for label, chosen in choices.items() if chosen}
    # Leave to share tools' results doesn't cover files that no tool was asked to read.
    offered = [each for each in messages if part_of(each) not in (Part.FOLDER, Part.EXCERPT)]
    if blocking := labels.private(labels_of(*(each for each in offered if part_of(each) not in OPTIONAL))) - shared:
        reason = next((text for label, text in REASONS.items() if label in blocking), "private content")
        raise ModelError(f"This request involves {reason}, so it stays on this machine.")
    public = [each for each in offered if labels.private(labels_of(each)) <= shared]
    if len(public) < len(offered):
        listener.notice("Private parts of this conversation are kept from the cloud model.", once=True)
    return public
