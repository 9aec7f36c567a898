"""The --classes option of the commands that read labelled text."""

from typing import Annotated

from cyclopts import Parameter

ClassesOption = Annotated[str | None, Parameter(allow_leading_hyphen=True)]


def split_classes(classes: str | None) -> list[str] | None:
    return [name.strip() for name in classes.split(",") if name.strip()] if classes else None
