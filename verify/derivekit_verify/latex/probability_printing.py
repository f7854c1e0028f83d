"""Random variables, their laws and their quantities as LaTeX."""

import re

from derivekit_verify.core import declarations as d
from derivekit_verify.core import probability as p
from derivekit_verify.core import terms as t
from derivekit_verify.core.binding import depends_on, substitute
from derivekit_verify.core.offsets import offset, simplified_offsets
from derivekit_verify.core.terms import Term
from derivekit_verify.latex import printing

PRINTED = (
    *(p.Random, p.Parameter, p.Event, p.Not, p.Run, p.Outcome, p.Setting, p.Quantity),
    *(p.Law, p.OwnLaw, p.LawDensity, p.Shorthand, d.Group, d.Declaration),
)
_SYMBOLS = {"normal": r"\mathcal{N}", "Dirichlet": r"\mathrm{Dir}", "categorical": r"\mathrm{Cat}"}
_SYMBOLS |= {"exponential": r"\mathrm{Exp}"}


def latex(term: Term) -> str:
    match term:
        case p.Random(name, indices) | p.Parameter(name, indices):
            return printing.subscripted(name, indices)
        case p.Event() | p.Not():
            return event(term)
        case p.Run():
            return _run(term)
        case p.Outcome(variable, value):
            return str(value) if _is_own_value(term) else f"{variable} = {value}"
        case p.Setting(name, _, value):
            return str(value) if _is_marked(str(value), name) else f"{name} = {value}"
        case p.Quantity():
            return _quantity(term)
        case p.Law(_, args):
            return law_name(term.family) + printing.fenced(_listed(args))
        case p.OwnLaw(whole):
            ends = t.IntegerIn(*whole.parts[1:]) if isinstance(whole, t.Sum) else _between(whole)
            return rf"p({whole.variable}) = {whole.body}" + (
                f", \\; {ends}" if ends is not None else ""
            )
        case p.LawDensity(law, value):
            return _called(law_name(law.family), str(value), _listed(law.args))
        case p.Shorthand(kind, meaning):
            return _short_form(kind, meaning) or printing.fenced(str(meaning))
        case d.Group(members):
            return str(members[0]) if _is_brief(members) else printing.fenced(_listed(members))
    return _declaration(term)


def _is_brief(members: tuple[Term, ...]) -> bool:
    first = members[0]
    return len(members) == 1 and not (isinstance(first, p.Run) and first.style == "dots")


def _between(whole: t.Ranged) -> Term | None:
    ends = [whole.lower < whole.variable] * (whole.lower != t.MINUS_OO)
    ends += [whole.variable < whole.upper] * (whole.upper != t.OO)
    return t.And(tuple(ends)) if ends else None


def _listed(items: tuple[Term, ...]) -> str:
    return ", ".join(event(each) if is_of_events(each) else str(each) for each in items)


def _called(name: str, of: str, given: str = "", brackets: str = "()") -> str:
    return name + printing.fenced(of + (rf" \mid {given}" if given else ""), *brackets)


def law_name(title: str, *, plain: bool = False) -> str:
    r"""`\mathrm{InverseGamma}` or `\mathcal{N}`; if `plain`, `InverseGamma` or `Normal`."""
    word = "".join(each[0].upper() + each[1:] for each in re.split("[- ]", title.replace("'s", "")))
    return word if plain else _SYMBOLS.get(title, rf"\mathrm{{{word}}}")


def _is_own_value(outcome: p.Outcome) -> bool:
    return str(outcome.variable) == str(outcome.value)


def _is_marked(value: str, name: str) -> bool:
    r"""Whether a value such as `\hat{\theta}` shows, by itself, whose value it is."""
    for font in (r"\boldsymbol{", r"\mathbf{"):
        value = value[len(font) : -1] if value.startswith(font) else value
    marked = (rf"\hat{{{name}}}", rf"\tilde{{{name}}}", f"{name}'", rf"{name}^{{\mathrm{{old}}}}")
    return value in (name, *marked, rf"{name}^{{\mathrm{{new}}}}")


def _run(run: p.Run) -> str:
    body, index = run.body, run.variable
    if isinstance(body, t.Cases) and all(each.children[0] == index for each in body.conditions):
        return _listed(body.values)
    is_plain = not isinstance(body, p.Outcome) or _is_own_value(body)
    leaf = body.value if isinstance(body, p.Outcome) else body
    bold = _bold(leaf, index) if run.style == "bold" else None
    if bold is not None and (is_plain or _is_marked(str(bold), str(body.children[0].parts[0]))):
        return str(bold)
    first, last = (simplified_offsets(substitute(body, {index: x})) for x in run.children[2:])
    if run.style == "colon" and is_plain and _has_index_once(run):
        ends = (str(end).replace(" ", "") for end in run.children[2:])
        return str(substitute(leaf, {index: t.Symbol(":".join(ends))}))
    if offset(run.upper, run.lower) == 1:
        return f"{first}, {last}"
    return rf"{first}, \dots, {last}"


def _has_index_once(run: p.Run) -> bool:
    (leaf,) = p.leaves_of(run)
    leaf = leaf.value if isinstance(leaf, p.Outcome) else leaf
    return isinstance(leaf, t.Indexed | p.Random) and leaf.indices.count(run.variable) == 1


def _bold(body: Term, index: t.Symbol) -> Term | None:
    """`α_k + N_k` as a sum of bold letters, if the index is always a last subscript."""

    def lift(term: Term) -> Term:
        if isinstance(term, t.Indexed | p.Random | p.Parameter) and term.indices[-1:] == (index,):
            letter = str(t.Vector(term.name))
            return t.Symbol(printing.subscripted(letter, term.indices[:-1]))
        return term.map(lift)

    if isinstance(body, p.Run):
        (leaf,) = p.leaves_of(body)
        leaf = leaf.value if isinstance(leaf, p.Outcome) and _is_own_value(leaf) else leaf
        is_whole = isinstance(leaf, t.Indexed | p.Random | p.Parameter) and leaf.indices == (
            index,
            body.variable,
        )
        return t.Vector(leaf.name) if is_whole else None  # type: ignore[attr-defined]
    lifted = lift(body)
    return None if depends_on(lifted, index) or lifted == body else lifted


def is_of_events(condition: Term) -> bool:
    if isinstance(condition, t.And | t.Or):
        return any(map(is_of_events, condition.conditions))
    return isinstance(condition, p.Event | p.Not)


def event(condition: Term) -> str:
    def part(each: Term) -> str:
        if isinstance(each, t.And | t.Or) and is_of_events(each):
            return printing.fenced(event(each))
        is_name = is_of_events(each) or not isinstance(each, t.Condition)
        return event(each) if is_name else printing.fenced(str(each), r"\{", r"\}")

    match condition:
        case p.Event(variable):
            return str(variable)
        case p.Not(inner):
            return f"({part(inner)})^c" if isinstance(inner, p.Not) else f"{part(inner)}^c"
        case t.And(parts) | t.Or(parts):
            return (r" \cap " if isinstance(condition, t.And) else r" \cup ").join(map(part, parts))
    return str(condition)


def _quantity(term: p.Quantity) -> str:
    shown = [s for s in term.settings if s.is_shown or not _is_unchanged(s)]
    of, given = _listed(term.of), _listed((*map(_given, term.given), *shown))
    match term:
        case p.Expectation():
            return _called(r"\mathbb{E}", of, given, "[]")
        case p.Covariance():
            return _called(rf"\operatorname{{{'Var' if len(term.of) == 1 else 'Cov'}}}", of, given)
        case p.Information():
            sides = term.of[: term.split], term.of[term.split :]
            return _called("I", "; ".join(map(_listed, sides)), given)
        case p.Entropy():
            return _called("H", of, given)
        case p.Density():
            return _called(term.law, _listed(tuple(map(_given, term.of))), given)
    return _called("P", of, given)


def _given(item: Term) -> Term:
    """`θ̂` or `θ'` needs no `θ =` before it, nor x an `X =` in a density."""
    if isinstance(item, p.Outcome) and isinstance(item.variable, p.Random):
        name, value = str(item.variable), str(item.value)
        if _is_marked(value, name):
            return item.value
    return item


def _is_unchanged(setting: p.Setting) -> bool:
    (leaf,) = p.leaves_of(setting.value)
    runs = [part.variable for part in setting.value.walk() if isinstance(part, p.Run)]
    return leaf == p.value_of(p.Parameter(setting.name, tuple(runs)))


def is_total(term: t.Ranged) -> bool:
    """Whether a sum or integral is over all values of a random variable, and needs no limits."""
    outcomes = (part for part in term.body.walk() if isinstance(part, p.Outcome))
    is_endless = (term.lower, term.upper) == (t.MINUS_OO, t.OO)
    is_of_outcome = is_endless and any(each.value == term.variable for each in outcomes)
    return term.lower == p.UNSTATED or is_of_outcome


def _short_form(kind: str, meaning: Term) -> str:
    weight, body = _weighted(meaning.term if isinstance(meaning, t.Neg) else meaning)
    is_negated = isinstance(meaning, t.Neg)
    match kind, body if weight is not None else meaning:
        case "average", _ if weight is not None and not is_negated:
            return _called(rf"\mathbb{{E}}_{{{weight}}}", str(body), brackets="[]")
        case "divergence", t.Function("log", (t.Div(first, second),)) if (
            first == weight and not is_negated
        ):
            return r"\operatorname{KL}" + printing.fenced(rf"{first} \,\|\, {second}")
        case "entropy", t.Function("log", (other,)) if weight is not None and is_negated:
            return _called("H", _listed((weight,) if other == weight else (weight, other)))
        case "mgf", p.Expectation((t.Function("exp", (t.Mul((point, x)),)),), ()) if _is_bare(
            meaning, x, point
        ):
            return _called(f"M_{{{x}}}", str(point))
        case "pgf", p.Expectation((t.Pow(point, x),), ()) if _is_bare(meaning, x, point):
            return _called(f"G_{{{x}}}", str(point))
        case "cdf", p.Probability((t.Relation("<=", x, point),), ()) if _is_bare(meaning, x, point):
            return _called(f"F_{{{x}}}", str(point))
        case "sd", t.Function("sqrt", (p.Covariance((_,)) as variance,)):
            return str(variance).replace("{Var}", "{SD}", 1)
        case "correlation", t.Div(
            p.Covariance((x, y), given, settings) as above,
            t.Function("sqrt", (t.Mul((p.Covariance((u,), first), p.Covariance((v,), second))),)),
        ) if (x, y, given, given) == (u, v, first, second) and all(map(_is_unchanged, settings)):
            return str(above).replace("{Cov}", "{Corr}", 1)
        case "beta", t.Div(
            t.Product(t.Function("gamma", (each,))) as above,
            t.Function("gamma", (t.Sum() as below,)),
        ) if below.parts == (each, *above.parts[1:]):
            return _called("B", str(p.Run(each, below.variable, below.lower, below.upper, "bold")))
    return ""


def _is_bare(quantity: Term, variable: Term, point: Term) -> bool:
    settings = (each for each in quantity.children if isinstance(each, p.Setting))
    return p.is_random(variable) and not p.is_random(point) and all(map(_is_unchanged, settings))


def _weighted(total: Term) -> tuple[Term | None, Term]:
    """The density and the rest of a sum or integral that is over just what the density is of."""
    bound = []
    while isinstance(total, t.Sum | t.Integral | t.SimplexIntegral):
        bound.append(
            t.Vector(total.name) if isinstance(total, t.SimplexIntegral) else total.variable
        )
        total = total.body
    if isinstance(total, t.Mul) and len(total.factors) == 2:
        weight, rest = total.factors
        match weight:
            case p.Density(of) | t.Apply(_, of):
                values = [each.value if isinstance(each, p.Outcome) else each for each in of]
            case p.LawDensity(_, value):
                values = [value]
            case _:
                values = []
        if bound and list(map(str, values)) == list(map(str, bound)):
            return weight, rest
    return None, total


def _declaration(term: Term) -> str:
    match term:
        case d.IsRandom(variable):
            return rf"{variable} \text{{ {'event' if isinstance(variable, p.Event) else 'random'}}}"
        case d.IsDensity(name):
            return rf"{name} \text{{ density}}"
        case d.Surely(condition):
            is_named = is_of_events(condition)
            return f"P({event(condition)}) = 1" if is_named else str(condition)
        case d.Independent(groups, given):
            return r" \perp ".join(map(str, groups)) + _behind(given)
        case d.Copies(group, given, identical):
            is_scalar = not any(each.children for each in group.members)
            members = _listed(group.members) if is_scalar else str(group)
            return rf"{members} \text{{ {'iid' if identical else 'independent'}}}" + _behind(given)
        case d.Distributed(variable, law, given, independently):
            (leaf,) = p.leaves_of(variable)
            indices = leaf.children[: -1 if isinstance(variable, p.Run) else None]
            is_plate = independently and any(isinstance(each, t.Symbol) for each in indices)
            is_alike = not any(depends_on(law, i) for i in indices if isinstance(i, t.Symbol))
            sign = r"\overset{\text{iid}}{\sim}" if is_plate and is_alike else r"\sim"
            return f"{variable}{_behind(given)} {sign} {law}"
    return r"\text{regular}"


def _behind(given: tuple[Term, ...]) -> str:
    return rf" \mid {_listed(given)}" if given else ""
