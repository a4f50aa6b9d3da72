"""A command's parameters, on top of Click.

Options that belong together form a bundle, which reaches the command as one argument:

    @takes(DATA, TARGET, reading=READING)
    def command(data: str, target: str | None, reading: Reading) -> None: ...
"""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import click


def option(names: str, help: str, metavar: str | None = None, **settings: Any) -> click.Option:
    """`names` holds the flags and, if it is not that of the first, the argument's name."""
    return click.Option(names.split(), help=help, metavar=metavar, **settings)


def one_of(*choices: str) -> click.Choice[str]:
    return click.Choice(choices)


class Count(click.IntRange):
    name = "whole number"  # for messages


class Bundle(NamedTuple):
    make: Callable[..., Any]  # is given the options by name
    sections: dict[str, list[click.Option]]  # by their titles in --help

    @property
    def options(self) -> list[click.Option]:
        return [member for section in self.sections.values() for member in section]


def takes(
    *own: click.Parameter, **bundles: Bundle
) -> Callable[[Callable[..., None]], click.Command]:
    return lambda function: _Command(function, own, bundles)


class _Command(click.Command):
    def __init__(
        self,
        function: Callable[..., None],
        own: tuple[click.Parameter, ...],
        bundles: dict[str, Bundle],
    ) -> None:
        text, self._bundles = inspect.getdoc(function) or "", bundles
        bundled = [member for bundle in bundles.values() for member in bundle.options]
        super().__init__(
            name=function.__module__.rpartition(".")[2].replace("_", "-"),
            callback=function,
            params=[*own, *bundled],
            help=text,
            short_help=text.partition("\n")[0],
        )

    def invoke(self, ctx: click.Context) -> Any:
        for name, bundle in self._bundles.items():
            given = {member.name: ctx.params.pop(member.name) for member in bundle.options}
            ctx.params[name] = bundle.make(**given)
        return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        bundles = self._bundles.values()
        sections = [section for bundle in bundles for section in bundle.sections.items()]
        own = [
            member
            for member in self.get_params(ctx)
            if isinstance(member, click.Option) and not any(member in b.options for b in bundles)
        ]
        for title, members in [("Options", own), *sections]:
            with formatter.section(title):
                formatter.write_dl(list(filter(None, (m.get_help_record(ctx) for m in members))))
