"""The `derivekit` command. Each subcommand is a module here, imported only when it runs."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from typing import Any

import click

from derivekit.errors import InputError, Source
from derivekit.memory import collect_seldom

COMMANDS = {
    "list": "List the shipped sheets and derivations.",
    "new": "Write a starter sheet that builds as it stands.",
    "check": "Check every step of derivations, step files or notes.",
    "build": "Check sheets, then write their handouts and solutions.",
    "solve": "Derive the estimate and the posterior of a model.",
}
BAD_INPUT, INTERRUPTED = 2, 130


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        collect_seldom()
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            raise  # Click ends quietly on this one.
        except OSError as error:
            source = Source(str(error.filename)) if error.filename else None
            click.echo(InputError(error.strerror or str(error), source), err=True)
        except InputError as error:
            click.echo(error, err=True)
        raise SystemExit(BAD_INPUT)


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="derivekit")
def main() -> None:
    """Write a derivation once; have every step checked and printed as a worked solution."""


@contextmanager
def output_to_stderr() -> Iterator[None]:
    """Keep whatever an author's code prints, even from a subprocess, off standard output."""
    sys.stdout.flush()
    original = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(original, 1)
        os.close(original)
