"""`derivekit new`."""

import re
import shlex
from pathlib import Path

import click

from derivekit.building.request import is_file_name
from derivekit.errors import InputError, Source

STARTER = '''\
"""Build this sheet with `derivekit build`, or only check its steps with `derivekit check`."""

from derivekit import (
    Integers,
    Lists,
    Product,
    Sheet,
    Sum,
    derivation,
    exp,
    indices,
    integer,
    log,
    positive,
    sequence,
    solve_for,
)

N = integer("N", at_least=1)
n = indices("n")
x = sequence("x", above=0)
rate = positive("lambda")


@derivation("The rate of an exponential distribution")
def exponential_rate(d):
    d.say("The waiting times are independent, so the log-likelihood is")
    ell = d.define(r"\\ell(\\lambda)", log(Product(rate * exp(-rate * x[n]), (n, 1, N))))
    c = d.calc(ell)
    # State the next line, and it is checked. Try changing the minus to a plus.
    c.equals(N * log(rate) - rate * Sum(x[n], (n, 1, N)), because="laws of logarithms")

    d.say("Set its derivative to zero.")
    e = d.stationary(ell, rate, using=c, gap=True)
    # Or name a rule, and it works out the next line for you.
    return e.by(solve_for(rate))


sheet = Sheet(TITLE, course="Your course", author="Your name")

# Try `--set times=2,7,1`, or `--variants 30` for a class.
sheet.parameter(
    "times",
    default=(1, 2, 5),
    accepts=Lists(Integers(1)),
    draw=Lists(Integers(1, 60), length=6),
)

sheet.question(
    r"Independent waiting times $x_1, \\dots, x_N$ have the density $\\lambda e^{-\\lambda x}$. "
    r"Find the value of $\\lambda$ at which their likelihood is stationary.",
    title="Waiting times",
    points=4,
).hint("Take the logarithm first.").answer(exponential_rate)


@sheet.with_parameters
def with_numbers(times):
    estimate = exponential_rate.at(x=times)
    question = sheet.question(
        rf"The observed waiting times are ${sheet.tex(times)}$. Estimate $\\lambda$.", points=1
    )
    question.answer(estimate)
    question.key(estimate=estimate)
'''


@click.command()
@click.argument("name")
def command(name: str) -> None:
    """Write NAME.py, a starter sheet that builds as it stands. It never overwrites a file."""
    path = Path(name if name.lower().endswith(".py") else f"{name}.py")
    if not is_file_name(path.name[:-3]):
        raise InputError(f"{name!r} cannot name a sheet; try something like week-1")
    title = re.sub(r"[-_]+", " ", path.stem).strip() or "Untitled"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(STARTER.replace("TITLE", f'"{title[0].upper()}{title[1:]}"'))
    except FileExistsError:
        raise InputError("this already exists, and was left as it is", Source(str(path))) from None
    click.echo(f"Wrote {path}. Build it with:\n  derivekit build {shlex.quote(str(path))}")
