import csv
import io
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pypdf import PdfReader

from derivekit import CheckFailed, Sheet, build, derivation, real
from derivekit.building import publishing

FIGURE = """
from derivekit import *

picture = figure(lambda fig: fig.subplots().plot([1, 2]), alt="A line")
sheet = Sheet("Picture")
sheet.question("Look.", picture).answer("Done.")
"""


def test_the_starter_builds_as_it_stands_and_is_never_overwritten(folder):
    folder.run("new", "week-1")
    assert "PDFs by Typst" in folder.run("build", "week-1.py", "--engine", "typst")
    assert [name for name in folder.files() if name[0] != "."] == [
        f"{edition}/week-1-{edition}.{ending}"
        for edition in ("handout", "solutions")
        for ending in ("pdf", "tex")
    ]
    folder.write("week-1.py", "mine")
    assert "already exists" in folder.run("new", "week-1.py", status=2)
    assert folder.read("week-1.py") == "mine"


def test_list_shows_shipped_names_and_a_sheets_parameters(folder):
    assert "gamma-function/recurrence" in folder.run("list")
    assert "--set a=3\n      accepts a whole number of at least 1" in folder.run(
        "list", "squares.py"
    )


def test_every_edition_and_format_is_the_same_in_another_folder(folder, monkeypatch):
    options = "--edition handout solutions gaps cards --format pdf html fragment --engine typst"
    folder.run("build", "squares.py", *options.split())
    files = folder.files()
    assert {"cards/squares-cards.txt", "gaps/squares-gaps-fragment.tex"} < set(files)
    assert all(
        (b"SECRET" in files[name]) != ("handout" in name)
        for name in files
        if not name.endswith((".pdf", ".json"))
    )
    shutil.copytree(folder.path, other := folder.path.parent / "other", ignore=lambda *_: ["out"])
    monkeypatch.chdir(other)
    monkeypatch.setenv("DERIVEKIT_CACHE", str(other / "cache"))
    folder.run("build", "squares.py", *options.split())
    assert folder.files(other / "out") == files


def test_set_changes_question_and_answer(folder):
    folder.build("squares.py", "--set", "a=10", "b=1/2")
    assert "a = 10" in folder.read("out/handout/squares-handout.tex")
    solutions = folder.read("out/solutions/squares-solutions.tex")
    assert r"\frac{441}{4}" in solutions
    assert "proved, 0 only checked" in solutions


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("squares.py --set a=0", "a accepts a whole number of at least 1, but got '0'"),
        ("squares.py --set c=1", "no parameter c\n  a accepts a whole number"),
        ("squares.py --set a", "NAME=VALUE"),
        ("squares.py --set a=4", "a and b must differ, but got a=4 and b=4"),
        ("squares.py --variants 0", "--variants accepts"),
        ("squares.py --variants 2 --roster x.csv", "not both"),
        ("squares.py --roster x.csv", "x.csv: No such file"),
        ("squares.py --course lemmas.py", "one Course"),
        ("squares.py -o lemmas.py", "needs a folder"),
        ("lemmas.py --variants 2", "nothing varies"),
        ("squares", "did you mean squares.py?"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(folder, arguments, message):
    assert message in folder.build(*arguments.split(), status=2)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = (", "bad.py:3: '(' was never closed"),
        ("1 / 0", "bad.py:3: ZeroDivisionError"),
        ("import nothing_at_all", "bad.py:3: ModuleNotFoundError"),
        ("raise SystemExit(0)", "called exit"),
        ("", "no sheet and no derivation"),
        ("s.question('It costs $3')", "bad.py:3: the formula"),
        ("s.question(3)", "bad.py:3: expected prose"),
        ("s.question(table(['a'], [[1, 2]]))", "bad.py:3: row 1 has 2 cells"),
        ("s.question(figure(print, alt=''))", "bad.py:3: a figure needs alt text"),
        ("s.question(figure(lambda fig: 1 / 0, alt='x'))", "bad.py:3: ZeroDivisionError"),
        ("s.question(figure(lambda fig: None, alt='x'))", "bad.py:3: the figure is empty"),
        ("s.with_parameters(lambda k: None)", "bad.py:3: k is not a parameter"),
        ("s.name = '../up'", "cannot begin the name of a file"),
        ("Course(paper='b9')", "bad.py:3: paper is 'b9'"),
    ],
)
def test_a_mistake_is_reported_at_the_authors_line(folder, code, message):
    start = "s = Sheet('T')" if code else ""
    folder.write("bad.py", f"from derivekit import *\n{start}\n{code}\n")
    assert message in folder.build("bad.py", status=2)


def test_a_wrong_step_is_reported_and_leaves_the_earlier_files(folder):
    folder.build("squares.py")
    before = folder.files()
    folder.edit("lemmas.py", "2 * a * b", "3 * a * b")
    for _ in range(2):
        report = folder.build("squares.py", status=1)
        assert all(
            part in report for part in ("lemmas.py:11: refuted", "left side", "counterexample")
        )
        assert folder.files() == before


def test_a_wrong_step_in_a_late_variant_stops_the_whole_class(folder):
    folder.write(
        "late.py",
        """
        from derivekit import *

        x = real("x")
        sheet = Sheet("Late")
        sheet.parameter("k", 1, accepts=Integers(), draw=Integers(1, 6))

        @sheet.with_parameters
        def write(k):
            @derivation("Add")
            def add(d):
                d.calc(k * x + x).equals((k + 1 + (k == 5)) * x)

            sheet.question(f"Add to ${k} x$.").answer(add)
        """,
    )
    assert "--set 'k=5'" in folder.build("late.py", "--variants", "6", status=1)
    assert not Path("out").exists()


def test_a_file_of_derivations_builds_without_giving_results_away(folder):
    folder.build("lemmas.py")
    assert "2 a b" in folder.read("out/solutions/lemmas-solutions.tex")
    assert "2 a b" not in folder.read("out/handout/lemmas-handout.tex")


def test_namesake_modules_stay_apart_and_namesake_sheets_are_refused(folder):
    for week in "12":
        folder.write(f"{week}/words.py", f"WORD = 'word{week}'")
        folder.write(f"{week}/random.py", "raise AssertionError")
        folder.write(
            f"{week}/sheet.py",
            """
            import random
            from derivekit import Sheet
            from words import WORD
            sheet = Sheet("T")
            sheet.question(WORD)
            """,
        )
    assert "two sheets are named sheet" in folder.build("1", "2", status=2)
    folder.edit("2/sheet.py", '"T"', '"T", name="other"')
    folder.build("1", "2")
    assert "word1" in folder.read("out/handout/sheet-handout.tex")
    assert "word2" in folder.read("out/handout/other-handout.tex")
    assert "words" not in sys.modules


def test_an_input_is_never_overwritten(folder):
    folder.write("squares-key.csv", "id\n1\n")
    report = folder.build("squares.py", "--roster", "squares-key.csv", "-o", ".", status=2)
    assert "will not overwrite" in report
    assert folder.read("squares-key.csv") == "id\n1\n"
    assert not Path("handout").exists()


def test_an_interrupted_build_leaves_the_earlier_files(folder, monkeypatch):
    def half_a_copy(source, target, _):
        Path(target).write_bytes(Path(source).read_bytes()[:10])
        raise KeyboardInterrupt

    folder.build("squares.py")
    before = folder.files()
    monkeypatch.setattr(publishing.shutil, "move", half_a_copy)
    folder.build("squares.py", "--set", "a=9", status=130)
    assert folder.files() == before


def test_what_moves_into_an_answer_leaves_the_handout_folder(folder):
    folder.write("picture.py", FIGURE)
    folder.write("out/handout/notes.pdf", "mine")
    folder.build("picture.py", "--format", "html")
    assert len(folder.files("out/handout")) == 4
    folder.edit("picture.py", ', picture).answer("Done."', ").answer(picture")
    folder.build("picture.py")
    handouts = folder.files("out/handout")
    assert list(handouts) == ["notes.pdf", "picture-handout.html", "picture-handout.tex"]
    assert not any(b"A line" in data for data in handouts.values())


def test_a_course_file_restyles_any_sheet(folder):
    folder.write("course.py", "from derivekit import Course\nours = Course('STAT 9', author='Me')")
    folder.build("squares.py", "--course", "course.py")
    assert "STAT 9" in folder.read("out/handout/squares-handout.tex")


def test_a_class_gets_sheets_a_merged_pdf_and_a_key(folder):
    folder.write("class.csv", "ID;Name\n../x;=HYPERLINK(1)\n7;Zoë & \\input\n")
    folder.run("build", "squares.py", "--roster", "class.csv", "--engine", "typst")
    before = folder.files()
    key = list(csv.DictReader(io.StringIO(folder.read("out/squares-key.csv"))))
    assert [row["name"] for row in key] == ["'=HYPERLINK(1)", "Zoë & \\input"]
    assert all(int(row["square"]) == (int(row["a"]) + int(row["b"])) ** 2 for row in key)
    merged = " ".join(p.extract_text() for p in PdfReader("out/squares-handout-merged.pdf").pages)
    assert "=HYPERLINK(1)" in merged and "Zoë & \\input" in merged and "SECRET" not in merged
    assert "handout/squares-handout-__x.pdf" in before

    folder.edit("class.csv", "Name\n", "Name\n3;Late\n")
    folder.run("build", "squares.py", "--roster", "class.csv", "--engine", "typst")
    changed = {name for name, data in before.items() if folder.files()[name] != data}
    assert {name for name in changed if name[0] != "."} == {
        "squares-handout-merged.pdf",
        "squares-key.csv",
    }


def test_variants_that_ask_the_same_are_refused(folder):
    folder.edit("squares.py", "$a = {a}$ and $b = {sheet.tex(b)}$", "any numbers")
    assert "the same questions" in folder.build("squares.py", "--variants", "2", status=2)


def test_worker_processes_write_what_one_process_would(folder, monkeypatch):
    folder.build("squares.py", "--variants", "24", "-o", "alone")
    monkeypatch.setenv("DERIVEKIT_JOBS", "2")
    monkeypatch.setattr("derivekit.parallel.SECONDS_OF_TRIAL", 0)
    monkeypatch.setattr("derivekit.parallel.SECONDS_PER_WORKER", 1e-9)
    folder.build("squares.py", "--variants", "24")
    assert folder.files() == folder.files("alone")


def test_two_builds_at_once_leave_one_whole_result(folder):
    command = [sys.executable, "-m", "derivekit", "build", "squares.py", "--format", "tex"]
    builds = [subprocess.Popen([*command, "--variants", "5", "--seed", seed]) for seed in "12"]
    assert sorted(each.wait(120) for each in builds) == [0, 2]
    for seed in "12":
        folder.build("squares.py", "--variants", "5", "--seed", seed, "-o", seed)
    assert folder.files() in (folder.files("1"), folder.files("2"))


def test_python_builds_a_sheet_in_memory_or_raises(folder):
    x = real("x")

    @derivation("Wrong")
    def wrong(d):
        d.calc(x + x).equals(3 * x)

    sheet = Sheet("In memory!")
    question = sheet.question("Q").answer("A")
    built = build(sheet, editions="handout", formats="tex")
    assert built.files == built.written == (Path("out/handout/in-memory-handout.tex"),)
    question.key(hidden=wrong.at(x=0))
    with pytest.raises(CheckFailed, match="refuted"):
        build(sheet, formats="tex")


@pytest.mark.parametrize("engine", ["typst", "auto"])
def test_an_engines_complaint_points_at_the_formula(folder, engine):
    folder.edit("squares.py", "Multiply out.", r"$\\nosuch{x}$")
    report = folder.run("build", "squares.py", "--engine", engine, status=2)
    assert report.startswith("squares.py:9: ")
    assert len(report.splitlines()) <= 2
    assert not Path("out").exists()
