"""The kinds of text that Debrief keeps, and what becomes of each when it is shared.

Every stored column and every field of a report that holds text is declared as one of these. There is no default, so
nothing is shared by omission.
"""

from enum import Enum
from typing import Annotated, NamedTuple


class Share(Enum):
    """The value says what an anonymized bundle or report holds instead."""

    PUBLIC = "itself"
    PRIVATE = "nothing"
    COMMAND = "nothing; other bundles hold it only if asked"
    ID = "itself if it holds no name, or else a pseudonym"
    VERSION = "the release, without a build's suffix"
    RUNTIME = "itself if it is a public agent's name, or else a pseudonym"
    MODEL = "its public name, or else a pseudonym"
    TOOL = "itself if it is built in, or else a pseudonym"
    PROJECT = "a project's pseudonym"
    FOLDER = "a folder's pseudonym"
    REPOSITORY = "a repository's pseudonym"
    NAME = "a name's pseudonym"
    PRINTED_NAME = "a name's pseudonym; with `keep_commands = false`, it is not even stored"
    LABEL = "a label's pseudonym"
    JOB_TYPE = "a job type's pseudonym"


class Instead(NamedTuple):
    """Marks a field of a record that is shared as the shared value of another field."""

    field: str


Public = Annotated[str, Share.PUBLIC]
Private = Annotated[str, Share.PRIVATE]
CommandText = Annotated[str, Share.COMMAND]
Id = Annotated[str, Share.ID]
Version = Annotated[str, Share.VERSION]
RuntimeName = Annotated[str, Share.RUNTIME]
Model = Annotated[str, Share.MODEL]
Tool = Annotated[str, Share.TOOL]
Project = Annotated[str, Share.PROJECT]
Repository = Annotated[str, Share.REPOSITORY]
Name = Annotated[str, Share.NAME]
PrintedName = Annotated[str, Share.PRINTED_NAME]
Label = Annotated[str, Share.LABEL]
