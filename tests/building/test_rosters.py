import csv
import io
import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from derivekit import InputError, Sheet, rounded
from derivekit.building.key import key_file, key_row
from derivekit.building.roster import Student, read_roster

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (101)
,,,,,Manual Posting
    Points Possible,,,,,10.00
"Lovelace, Ada",501,A17,ada,Stats 1,
"Bayes, Thomas",502,,tb,Stats 1,7.5
"Student, Test",999,,8f2c0a,Stats 1,
"""
MOODLE = """\
"First name","Last name","ID number",Institution,Department,"Email address"
Ada,Lovelace,A17,,,ada@example.org
Thomas,Bayes,,,,tb@example.org
"""
PLAIN = "id,name\n007,Zoë Ångström\n8,李 明\n"


def read(tmp_path, text, **options):
    (path := tmp_path / "class.csv").write_bytes(text.encode())
    return [student[:2] for student in read_roster(path, **options)]


def test_canvas_loses_its_points_row_and_test_student(tmp_path):
    assert read(tmp_path, CANVAS) == [("501", "Lovelace, Ada"), ("502", "Bayes, Thomas")]


def test_an_id_depends_only_on_the_students_own_row(tmp_path):
    assert read(tmp_path, MOODLE) == [("A17", "Ada Lovelace"), ("tb@example.org", "Thomas Bayes")]


def test_the_id_column_can_be_named(tmp_path):
    assert [id for id, _ in read(tmp_path, CANVAS, id_column="sis login id")] == ["ada", "tb"]


def test_outside_canvas_a_test_student_is_a_student(tmp_path):
    assert read(tmp_path, "id,name\n1,Test Student\n") == [("1", "Test Student")]


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t"),
        "sep=;\n" + PLAIN.replace(",", ";"),
        "Statistics 1, autumn\n\n" + PLAIN + ",\n\n",
        PLAIN.replace("id,name", " Student_ID , FULL NAME "),
        PLAIN.replace("\n", ",,\n"),
        PLAIN.replace("8", "8.0") + "Total,\n",
        PLAIN + "15,Total\n",
        PLAIN.replace("name\n", "name\n-,-\n") + "```\n",
        PLAIN.replace("ë", "e\u0308").replace(" Å", "\u00a0Å"),
        PLAIN.replace("\n8", "\nid,name\n8"),
    ],
)
def test_the_way_a_roster_is_saved_makes_no_difference(tmp_path, text):
    assert read(tmp_path, text) == [("007", "Zoë Ångström"), ("8", "李 明")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name\n1,A\n\n2,B\n1,C\n", "class.csv:5: duplicate id 1 in rows 2 and 5"),
        ("id\nab1\nAB1\n", "rows 2 and 3: ab1 and AB1 would share a file name"),
        ("id\na/b\na:b\n", "would share a file name"),
        ("id,name\n,Ada\n", "class.csv:2: Ada has no id"),
        ("id,name\n1,Lovelace, Ada\n", "class.csv:2: this row has more cells"),
        ('id,name\n1,"Ada\n2,Tom\n', "class.csv:2: a quotation mark"),
        ("id\n1.23457E+11\n", "rounded the id"),
        ("name\nAda\n", "--id-column"),
        ("id,name\n", "no students"),
        ("", "no header"),
        ("id\n" + "9" * 300, "over the limit"),
    ],
)
def test_a_bad_roster_is_refused_with_its_row(tmp_path, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(tmp_path, text)


@given(st.text(min_size=1, max_size=200))
def test_any_id_makes_a_safe_part_of_a_file_name(id):
    part = Student(id).file_part
    assert 0 < len(part.encode()) <= 60
    assert not re.search(r'[<>:"/\\|?*\s\x00-\x1f]|\.\.', part)


@given(st.text(st.sampled_from('=+-@;,"\t aA1'), max_size=12))
def test_no_cell_of_the_key_starts_a_formula_under_any_separator(name):
    text = key_file([{"id": "1", "name": name}]).decode("utf-8-sig")
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(text), delimiter=separator):
            assert not any(re.match(r"[=+@]|-(?!1+$)", cell) for cell in row)


def test_the_key_keeps_fractions_from_becoming_dates():
    sheet = Sheet("Key")
    sheet.question("Q").key(p=Fraction(3, 10), ns=(1, -2), r=rounded(0.125, 2), id=-4)
    assert key_row(Student("7", "Ada"), sheet.fill()) == {
        "id": "7",
        "name": "Ada",
        "p": "3/10 (0.3)",
        "ns": "1, -2",
        "r": "0.13",
        "id (answer)": "-4",
    }
