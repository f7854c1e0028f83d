"""Format 1: what users keep in their own files, and the numbers that students were handed.

The expected values come from commit 4f153e4. They must never change.
"""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from derivekit.cli import main

STEPS = r"""
{"id": "root", "latex": "\\sqrt{s^2} = s", "assume": ["s > 0"], "other keys": "are ignored"}
{"latex": "\\sqrt{s^2} = s"}
"""
SETTINGS = r"""
[tool.derivekit]
assume = ['c > 0']
macros = ['tex/macros.tex']
exclude = ['tex', 'exam-*.md']
"""
LATEX = r"""% derivekit: assume-file b > 0
% derivekit: assume a > 0
\[ \sqrt{a^2} = a \]
\[ \sqrt{b^2} = b \]
\[ \sqrt{\sq{c}} = c \]
\[ (x + y)^2 = x^2 + y^2 \]  % derivekit: skip, a deliberate mistake
"""
MARKDOWN = r"""<!-- derivekit: assume a > 0 -->
$$ \sqrt{a^2} = a $$

<!-- derivekit: skip -->
$$ 1 + 1 = 3 $$
"""
# The first is drawn from a list of all its combinations, and the second has too many for that.
FEW = """
sheet.parameter("n", 1, accepts=Integers(), draw=Integers(1, 40))
sheet.parameter("p", 1, accepts=Fractions(), draw=Fractions(above=0, below=1, denominators=[4, 10]))
sheet.parameter("side", "heads", accepts=Choices("heads", "tails"), draw=Choices("heads", "tails"))
sheet.parameter("counts", (1, 2), accepts=Lists(Integers()))
"""
MANY = FEW.replace(
    "Integers()))", "Integers()), draw=Lists(Integers(0, 30), (2, 4), distinct=True))"
)
SHEET = """
from derivekit import *
sheet = Sheet("Draws")
{}
sheet.draw_only_if(lambda n: n % 3)

@sheet.with_parameters
def ask(n, p, side, counts):
    sheet.question(f"{{n}} {{p}} {{side}} {{counts}}").key(mean=n * p, n=-n, odds=rounded(1 / p, 2))
"""
ROSTER = "Student ID,Name\n1,Ann\n007,Bob\nS20231188,Zoë\nli@example.org,=Li\n"
HEADER = "id,name,n,p,side,counts,mean,n (answer),odds"
KEYS = {
    ("few", "--variants 3"): [
        '1,,31,2/5 (0.4),tails,"1, 2",62/5 (12.4),-31,2.50',
        '2,,35,2/5 (0.4),heads,"1, 2",14,-35,2.50',
        '3,,5,1/10 (0.1),heads,"1, 2",1/2 (0.5),-5,10.00',
    ],
    ("few", "--roster class.csv"): [
        '1,Ann,4,1/4 (0.25),heads,"1, 2",1,-4,4.00',
        '007,Bob,13,1/5 (0.2),heads,"1, 2",13/5 (2.6),-13,5.00',
        'S20231188,Zoë,37,1/5 (0.2),tails,"1, 2",37/5 (7.4),-37,5.00',
        'li@example.org,\'=Li,25,7/10 (0.7),heads,"1, 2",35/2 (17.5),-25,1.43',
    ],
    ("few", "--roster class.csv --seed autumn --redraw 007 --set side=tails"): [
        '1,Ann,2,3/10 (0.3),tails,"1, 2",3/5 (0.6),-2,3.33',
        '007,Bob,38,9/10 (0.9),tails,"1, 2",171/5 (34.2),-38,1.11',
        'S20231188,Zoë,28,7/10 (0.7),tails,"1, 2",98/5 (19.6),-28,1.43',
        'li@example.org,\'=Li,16,1/4 (0.25),tails,"1, 2",4,-16,4.00',
    ],
    ("many", "--variants 3"): [
        '1,,1,1/4 (0.25),tails,"14, 28, 17, 16",1/4 (0.25),-1,4.00',
        '2,,11,2/5 (0.4),heads,"1, 26, 16, 4",22/5 (4.4),-11,2.50',
        '3,,2,1/5 (0.2),heads,"2, 27, 16, 4",2/5 (0.4),-2,5.00',
    ],
    ("many", "--roster class.csv"): [
        '1,Ann,5,3/5 (0.6),heads,"0, 20, 1, 6",3,-5,1.67',
        '007,Bob,7,1/2 (0.5),heads,"17, 12, 22, 28",7/2 (3.5),-7,2.00',
        'S20231188,Zoë,20,7/10 (0.7),tails,"22, 11, 4, 21",14,-20,1.43',
        'li@example.org,\'=Li,8,7/10 (0.7),tails,"21, 10, 15, 30",28/5 (5.6),-8,1.43',
    ],
    ("many", "--roster class.csv --seed autumn --redraw 007 --set side=tails"): [
        '1,Ann,23,3/10 (0.3),tails,"11, 19, 18, 6",69/10 (6.9),-23,3.33',
        '007,Bob,4,3/10 (0.3),tails,"26, 13, 18, 15",6/5 (1.2),-4,3.33',
        'S20231188,Zoë,40,2/5 (0.4),tails,"17, 8, 23, 16",16,-40,2.50',
        'li@example.org,\'=Li,38,7/10 (0.7),tails,"30, 8, 1, 14",133/5 (26.6),-38,1.43',
    ],
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def check(target):
    report = json.loads(CliRunner().invoke(main, ["check", "--json", target]).stdout)
    assert report["errors"] == []
    return report


def test_a_step_file():
    write({"steps.jsonl": STEPS.lstrip()})
    steps = check("steps.jsonl")["steps"]
    assert [(step["line"], step["verdict"]) for step in steps] == [(1, "proved"), (2, "refuted")]
    assert steps[0]["id"] == "root"


def test_comments_and_settings():
    write({"pyproject.toml": SETTINGS, "tex/macros.tex": r"\newcommand{\sq}[1]{#1^2}"})
    write({"a.tex": LATEX, "b.md": MARKDOWN, "exam-1.md": "$$ 1 + 1 = 3 $$"})
    write({"c.md": "<!-- derivekit: skip-file -->\n$$ 1 + 1 = 3 $$"})
    report = check(".")
    assert [(step["file"], step["line"], step["verdict"]) for step in report["steps"]] == [
        ("a.tex", 3, "proved"),
        ("a.tex", 4, "proved"),
        ("a.tex", 5, "proved"),
        ("b.md", 2, "proved"),
    ]
    skipped = [(each["file"], each["line"]) for each in report["skipped"]]
    assert skipped == [("a.tex", 6), ("b.md", 5), ("c.md", 2)]


@pytest.mark.parametrize(("size", "options"), KEYS)
def test_the_key_and_the_numbers_that_are_drawn(size, options):
    write({"draws.py": SHEET.format({"few": FEW, "many": MANY}[size]), "class.csv": ROSTER})
    done = CliRunner().invoke(main, ["build", "draws.py", "--format", "tex", *options.split()])
    assert done.exit_code == 0, done.output
    expected = "".join(f"{row}\r\n" for row in [HEADER, *KEYS[size, options]])
    assert Path("out/draws-key.csv").read_bytes() == expected.encode("utf-8-sig")
