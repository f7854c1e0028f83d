"""The cost of `derivekit solve` for each listed model, without the PDF and plot, in units of S."""

import json
import sys
from pathlib import Path
from typing import Any

from measure import cost, derivekit, show, sympy_import

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "solving"))

from listed_models import LISTED, VECTORS


def typed(value: Any) -> str:
    if not isinstance(value, list):
        return str(value)
    return (";" if isinstance(value[0], list) else ",").join(map(typed, value))


def options(model: dict[str, Any]) -> list[str]:
    pairs = [("density", model["density"]), ("data", model.get("data", "x"))]
    pairs += [("parameter", typed(model["parameters"])), ("observed", typed(model["observed"]))]
    pairs += [("prior", model["prior"])] if model["prior"] else []
    pairs += [("assume", each) for each in model["assume"]]
    pairs += [("set", f"{name}={typed(value)}") for name, value in model["values"].items()]
    return [f"--{option}={value}" for option, value in pairs]


def main() -> None:
    models = {name: case.arguments for name, case in LISTED.items()} | VECTORS
    slowest = 0.0
    for name, model in models.items():
        measured = derivekit("solve", "--json", *options(model))
        summary = json.loads(measured.stdout)["summary"]
        steps = ", ".join(f"{count} {verdict}" for verdict, count in summary.items() if count)
        show(name, f"{cost(measured)}; {steps}")
        slowest = max(slowest, measured.cpu)
    show("slowest (the limit is 10 S)", f"{slowest / sympy_import():.1f} S")


if __name__ == "__main__":
    main()
