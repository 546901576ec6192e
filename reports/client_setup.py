"""What `doctor` finds of Debrief in a client's settings."""

from typing import Literal

from msgspec import Struct

Part = Literal["server", "loops", "review"]
HOOK_PARTS: dict[Part, str] = {"loops": "the loop warning", "review": "the review link"}
PARTS: dict[Part, str] = {"server": "the MCP server", **HOOK_PARTS}


class Installed(Struct, frozen=True):
    """One place that starts one part of Debrief."""

    part: Part
    path: str  # The settings file.
    program: str
    is_plugin: bool = False


class ClientSetup(Struct):
    runtime: str
    installed: list[Installed] = []
    faults: list[str] = []  # Each says what is wrong, and what to do.
