"""Small models from Hugging Face, for machines that can't reach Ollama's library."""

from dataclasses import dataclass, field
from typing import Any

CHATML_WITH_TOOLS = """\
{{- range .Messages }}<|im_start|>{{ if eq .Role "tool" }}user{{ else }}{{ .Role }}{{ end }}
{{ if eq .Role "tool" }}<tool_response>{{ .Content }}</tool_response>
{{- else if .ToolCalls }}<tool_call>[{{ range $i, $call := .ToolCalls }}{{ if $i }}, {{ end -}}
{"name": "{{ $call.Function.Name }}", "arguments": {{ json $call.Function.Arguments }}}{{ end }}]</tool_call>
{{- else }}{{ .Content }}{{ end }}
{{- if and (eq .Role "system") $.Tools }}

You have these tools:
<tools>[{{ range $i, $tool := $.Tools }}{{ if $i }}, {{ end }}{{ json $tool.Function }}{{ end }}]</tools>
To use one, reply with only <tool_call>[{"name": "tool name", "arguments": {"argument": "value"}}]</tool_call>
{{- end }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
# SmolLM3's own template with thinking off. It leaves the system turn open unless there are tools, and so does this.
# For the prompt cache's sake, the dates are left out and a later system message stays in its place.
# Ollama recognises a call by the text that directly follows `if .ToolCalls`, so nothing may come between them.
SMOLLM3_TEMPLATE = """\
<|im_start|>system
## Metadata

Reasoning Mode: /no_think

## Custom Instructions

{{ range $i, $message := .Messages }}{{ if eq $i 0 }}
{{- if eq .Role "system" }}{{ .Content }}{{ else }}You are a helpful AI assistant.{{ end }}

{{ if $.Tools }}### Tools

You may call one or more functions to assist with the user query.
You are provided with function signatures within <tools></tools> XML tags:

<tools>
{{ range $.Tools }}{{ json .Function }}
{{ end }}</tools>

For each function call, return a json object with function name and arguments within <tool_call></tool_call> XML tags:
<tool_call>
{"name": <function-name>, "arguments": <args-json-object>}
</tool_call>

<|im_end|>
{{ end }}{{ end }}
{{- if eq .Role "assistant" }}<|im_start|>assistant
<think>

</think>
{{ .Content }}{{ if .ToolCalls }}<tool_call>
{{ range $j, $call := .ToolCalls }}{{ if $j }}
<tool_call>
{{ end -}}
{"name": "{{ .Function.Name }}", "arguments": {{ json .Function.Arguments }}}
</tool_call>{{ end }}{{ end }}<|im_end|>
{{ else if or $i (ne .Role "system") }}<|im_start|>{{ if eq .Role "tool" }}user{{ else }}{{ .Role }}{{ end }}
{{ .Content }}<|im_end|>
{{ end }}{{ end }}<|im_start|>assistant
<think>

</think>
"""
# Ollama's usual repeat_penalty of 1.1 corrupts paths and text that the model copies.
PARAMETERS = {"stop": ["<|im_end|>", "<|im_start|>"], "temperature": 0.2, "top_p": 0.9, "repeat_penalty": 1.0}
CHAT: dict[str, Any] = {"template": CHATML_WITH_TOOLS, "parameters": PARAMETERS}
SMOLVLM = {
    "template": """\
<|im_start|>{{ range .Messages }}{{ if eq .Role "assistant" }}Assistant: {{ else }}User:{{ end }}
{{- .Content }}<end_of_utterance>
{{ end }}Assistant:""",
    "parameters": {"stop": ["<end_of_utterance>"], "temperature": 0},
}


@dataclass(frozen=True)
class Starter:
    repository: str
    download_gb: float
    disk_gb: float
    """The most that set-up holds at once."""
    recipe: dict[str, Any] = field(default_factory=dict)
    """Arguments of Ollama's `create`."""
    needs_conversion: bool = False


BACKBONE = "jarvis-smollm3:3b"
OLD_BACKBONE = "jarvis-smollm2:1.7b"
TINY_BACKBONE = "jarvis-smollm2:135m"
VISION = "jarvis-smolvlm:256m"
EMBEDDING = "jarvis-minilm:l6"
STARTERS = {
    BACKBONE: Starter(
        "HuggingFaceTB/SmolLM3-3B", 6.2, 10, CHAT | {"template": SMOLLM3_TEMPLATE}, needs_conversion=True
    ),
    OLD_BACKBONE: Starter("HuggingFaceTB/SmolLM2-1.7B-Instruct", 3.4, 12, CHAT | {"quantize": "q8_0"}),
    TINY_BACKBONE: Starter("HuggingFaceTB/SmolLM2-135M-Instruct", 0.3, 1.1, CHAT),
    VISION: Starter("HuggingFaceTB/SmolVLM-256M-Instruct", 0.5, 1.5, SMOLVLM, needs_conversion=True),
    EMBEDDING: Starter("sentence-transformers/all-MiniLM-L6-v2", 0.1, 0.3),
}
UPGRADE_NOTE = f"A better starter model, {BACKBONE}, is available. `jarvis setup` offers it."
