"""`derivekit check`."""

import json
import os
from pathlib import Path

import click

from derivekit.checking import Findings, check_files
from derivekit.checking.terminal import annotations, describe, describe_briefly
from derivekit.cli import output_to_stderr
from derivekit.errors import InputError


@click.command("check")
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@click.option("--step", metavar="TEX", help="Check this one step, such as 'x + x = 2x'.")
@click.option("--assume", metavar="TEX", multiple=True, help="An assumption for --step.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
@click.option(
    "--strict", is_flag=True, help="Also fail on checked, unchecked, and undecided in notes."
)
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a report with the steps coloured by verdict.",
)
@click.option("-v", "--verbose", is_flag=True, help="List the steps that pass, too.")
@click.option("-q", "--quiet", is_flag=True, help="List only the steps that fail the run.")
def command(
    targets: tuple[str, ...],
    step: str | None,
    assume: tuple[str, ...],
    as_json: bool,
    strict: bool,
    html: Path | None,
    verbose: bool,
    quiet: bool,
) -> None:
    """Check every step of derivations (.py), step files (.jsonl) or notes (.tex, .md, .qmd, .Rmd,
    .ipynb).

    A TARGET is a shipped name, a file or a folder; none means everything shipped.

    Exits with 0 if all is well; 1 if a step is refuted, or is undecided in a script or step file,
    or if nothing was checked; and 2 on bad input.
    """
    if step is not None and targets:
        raise click.UsageError("give either --step or targets, not both")
    if step is None and assume:
        raise click.UsageError("--assume goes with --step; a file states its own assumptions")
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError(f"--html names the report to write, which {html} cannot be")
    with output_to_stderr():
        findings = check_files(*targets, jobs=None) if step is None else _check_step(step, assume)
    findings.strict = strict
    for error in findings.errors:
        click.echo(error, err=True)
    if as_json:
        click.echo(json.dumps(findings.as_json(), indent=2))
    else:
        _print(findings, verbose or step is not None, quiet)
    if html:
        from derivekit.checking.report import write_report

        write_report(findings, html)
    raise SystemExit(findings.exit_status)


def _check_step(latex: str, assume: tuple[str, ...]) -> Findings:
    from derivekit.checking.steps import check_step
    from derivekit_verify.latex import ReadError

    try:
        return Findings([check_step("step", None, latex, assume)])
    except ReadError as error:
        option = "--assume" if error.text in assume else "--step"
        return Findings(errors=[InputError(f"cannot read {option}, {error}")])


def _print(findings: Findings, verbose: bool, quiet: bool) -> None:
    """Failures come last, where they are still on the screen at the end."""
    for step in findings.steps:
        is_open = step.verdict in ("undecided", "unread", "unchecked")
        if not step.fails(findings.strict) and not quiet and (verbose or is_open):
            click.echo(describe_briefly(step))
    for step in findings.failures:
        click.echo(describe(step))
    if os.environ.get("GITHUB_ACTIONS") == "true":
        for annotation in annotations(findings):
            click.echo(annotation)
    click.secho(findings.summary, fg="green" if findings else "red", bold=True)
