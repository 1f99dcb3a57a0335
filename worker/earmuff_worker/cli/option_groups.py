"""Lets a command take a dataclass of settings, whose fields become its options."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from inspect import Parameter
from typing import Annotated, Any, get_args

import typer


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        each.name: each.annotation for each in parameters if is_dataclass(each.annotation)
    }

    @functools.wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in _fields(group)})
        command(**values)

    options = [
        option.replace(kind=Parameter.KEYWORD_ONLY)
        for each in parameters
        for option in (map(_as_option, _fields(each.annotation)) if each.name in groups else [each])
    ]
    run.__annotations__ = {option.name: option.annotation for option in options}
    run.__dict__["__signature__"] = inspect.Signature(options)
    return run


def _fields(group: type) -> list[Parameter]:
    return list(inspect.signature(group).parameters.values())


def _as_option(field: Parameter) -> Parameter:
    """A field annotated with its help alone is named, as option and variable, after itself."""
    value_type, note = get_args(field.annotation)
    if not isinstance(note, str):
        return field
    name = field.name.replace("_", "-")
    option = typer.Option(
        f"--{name}/--no-{name}" if value_type == bool | None else f"--{name}",
        envvar=f"EARMUFF_{field.name.upper()}",
        help=note,
        min=1 if value_type in (int, int | None) else None,
    )
    return field.replace(annotation=Annotated[value_type, option])
