"""The public items. A later release may add to their list, and may not take away."""

import dataclasses
import inspect
import os
import typing
from pathlib import Path

import warpsweep as ws

PINNED = Path(__file__).parents[2] / "tests/pinned/python.txt"


def call(name, function):
    own = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in own.parameters.values() if p.name != "self"]
    return f"{name}{own.replace(parameters=bare, return_annotation=own.empty)}"


def describe(name, item):
    if inspect.isfunction(item):
        yield call(name, item)
        return
    bases = [base.__name__ for base in item.__bases__ if "warpsweep._" not in base.__module__]
    yield f"class {name}({', '.join(bases)})"
    if item is ws.Engine:
        yield call(name, item)
    if typing.is_typeddict(item):
        yield from (f"{name}[{key!r}]" for key in item.__annotations__)
        return
    fields = dataclasses.fields(item) if dataclasses.is_dataclass(item) else ()
    members = dict.fromkeys(field.name for field in fields)
    for own in item.__mro__:
        members |= vars(own) if own.__module__.startswith("warpsweep") else {}
    for member, value in sorted(members.items()):
        if not member.startswith("_") or member in ("__dlpack__", "__getitem__", "__len__"):
            path = f"{name}.{member}"
            yield call(path, value) if inspect.isfunction(value) else path


def test_the_public_items_are_those_that_are_pinned():
    assert {name for name in vars(ws) if not name.startswith("_")} == set(ws.__all__)
    lines = [line for name in ws.__all__ for line in describe(name, getattr(ws, name))]
    if os.environ.get("UPDATE_EXPECT"):
        PINNED.write_text("\n".join(lines) + "\n")
    assert lines == PINNED.read_text().splitlines()
