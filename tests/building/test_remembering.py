import json

from derivekit import Rational, Sum, indices, positive, real, sequence
from derivekit.remembering import remembered, remembering_in
from derivekit.rules.algebra import multiplied_out


def counted(monkeypatch, result):
    calls = []
    monkeypatch.setitem(globals(), "CALLS", calls)
    monkeypatch.setitem(globals(), "RESULT", result)
    # Only the toolkit's own rules are covered by the salt, and so only they are remembered.
    monkeypatch.setattr(work, "__module__", "derivekit.rules.example")
    return remembered(work), calls


def work(*arguments):
    globals()["CALLS"].append(arguments)
    return globals()["RESULT"]


def test_a_result_comes_back_through_json_with_its_declared_facts(monkeypatch):
    x, k = positive("x"), indices("k")
    result = ([Sum(sequence("n")[k] ** -x, (k, 1, 3))], x * 0.250 - Rational(1, 3), x)
    function, calls = counted(monkeypatch, result)
    with remembering_in(memory := {}):
        function(x, multiplied_out)
    with remembering_in(json.loads(json.dumps(memory))):
        again = function(x, multiplied_out)
    assert (again, again[2].facts, len(calls)) == (result, x.facts, 1)


def test_other_facts_and_other_peoples_functions_are_worked_out_afresh(monkeypatch):
    function, calls = counted(monkeypatch, 1)
    with remembering_in({}):
        for argument in (positive("x"), real("x"), counted, counted):
            function(argument)
    assert len(calls) == 4
