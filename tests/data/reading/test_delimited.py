"""Text files as people save them give the clean file's frame, or an error that names the cause."""

import hashlib
import json

import numpy as np
import pandas as pd
import pytest

from glmreport.errors import DataError, GlmReportWarning

CLEAN = """\
id,score,group,smoker
1,3.25,None,TRUE
2,-1.5,Low dose,FALSE
3,,null,TRUE
4,1250.5,Café,FALSE
"""
EXPECTED = pd.DataFrame(
    {
        "id": [1, 2, 3, 4],
        "score": [3.25, -1.5, np.nan, 1250.5],
        "group": ["None", "Low dose", "null", "Café"],
        "smoker": [True, False, True, False],
    }
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SPACED = CLEAN.replace(",,", ",NA,").replace("Low dose", '"Low dose"').replace(",", " ")
R_TABLE = "".join(
    f'"{row}" {line}' if row else line for row, line in enumerate(SPACED.splitlines(keepends=True))
)


pytestmark = pytest.mark.filterwarnings("error")

SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1250", "1.250"),
    "thousands spaces": EUROPEAN.replace("1250", "1\u00a0250"),
    "thousands commas": CLEAN.replace("1250.5", '"1,250.5"'),
    "true minus": CLEAN.replace("-", "−"),
    "plus sign": CLEAN.replace("3.25", "+3.25"),
    "blank rows": "\n" + CLEAN.replace("\n2", "\n\n  \n,,,\n2") + ",,,\n\n",
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "separator after the data only": CLEAN.replace("E\n", "E,\n"),
    "title": "Study 1, wave 2\n\n" + CLEAN,
    "padded title": "Study 1,,,\nExported,2024-01-05,,\n" + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "note": CLEAN + "Note. Scores are sums, not means.\n",
    "padded notes": CLEAN + ",,,\nCollected in May,,,\nAll adults,,,\n",
    "padding": CLEAN.replace(",", " , "),
    "space before quotes": CLEAN.replace("Low dose", ' "Low dose"'),
    "NA": CLEAN.replace(",,", ",NA,"),
    "dot": CLEAN.replace(",,", ", . ,"),
    "lower-case Booleans": CLEAN.replace("TRUE", "true").replace("FALSE", "False"),
    "decomposed accent": CLEAN.replace("é", "e\u0301"),
    "no-break space": CLEAN.replace(" ", "\u00a0"),
    "spaces": SPACED,
    "aligned spaces": SPACED.replace(" ", "   ").replace("w   d", "w d").replace("\n", " \n "),
    "R's write.table": R_TABLE,
    "R's write.csv": '"",' + CLEAN.replace("\n", '\n"{}",', 4).format(1, 2, 3, 4),
}


@pytest.mark.parametrize("name", ["study.csv", "study.TXT"])
@pytest.mark.parametrize("variant", SAME)
def test_variant_gives_the_clean_result(read, variant, name):
    pd.testing.assert_frame_equal(read(SAME[variant], name), EXPECTED)


REFUSED = {
    "empty": ("", "is empty"),
    "only blanks": ("\n \n", "is empty"),
    "no rows": ("a,b\n", "no rows of data"),
    "no names": (CLEAN.partition("\n")[2], "Row 1 should hold the column names"),
    "repeated name": (CLEAN.replace("group", "score "), "more than one column the name 'score'"),
    "long row": (CLEAN.replace("Low dose", "Low, dose"), r"Row 3 .* has 5 fields.*skip=\[3\]"),
    "short row": (CLEAN.replace("3,,", "3,"), "Row 4 .* has 3 fields"),
    "cut-off last row": (CLEAN + "5,2.", "Row 6 .* has 2 fields"),
    "row number after blanks": (CLEAN + "\n\n5,1,a,TRUE,9\n", "Row 8 "),
    "bare decimal commas": ("id,x\n1,2,5\n2,3,5\n3,1,5\n", "Row 2 .* has 3 fields"),
    "open quote": ('x,g\n1,a\n2,"b\n3,c\n4,d\n', "quotation mark in row 3"),
    "two stray quotes": ('x,g\n1,"a\n2,b\n3,"c\n4,d\n', "quotation mark in row 2"),
    "total": (CLEAN + "Total,1252.25,,\n", r"Row 6 .* total.*skip=\[6\]"),
    "mean": (CLEAN + "\nMean,417.4,,\n", "Row 7 .* summary"),
    "unlabelled total": ("x,y\n" + "1,2\n" * 6 + "6,12\n", "Row 8 .* total"),
    "units": (CLEAN.replace("smoker\n", "smoker\nno.,points,,\n"), "Row 2 .* second row"),
    "survey export": ("a,b\nAge,Score\nQID1,QID2\n" + "1,2\n" * 3, r"skip=\[2, 3\]"),
    "details as wide as the table": ("By,Ann\n\ng,y\na,2\nb,4\n", "header=3"),
    "short row after a gap": (CLEAN + "\nP 5,2\n", "Row 7 .* has 2 fields"),
    "group headings": ("About,Test,,Habits\n" + CLEAN, "Row 2 .* second row.*header=2"),
    "comma or thousands": ('x,y\n1,"1,234"\n2,"2,500"\n', "row 2, '1,234' in column 'y'"),
    "point or thousands": ("x;y\n1;12\n2;1.234\n", "row 3, '1.234' .* 1.234 or 1234.*decimal="),
    "point beside commas": ("x;y\n0,5;1.234\n", "row 2, '1.234' .*decimal="),
    "UTF-16 without its mark": (CLEAN.encode("utf-16-le"), "not UTF-8.*encoding="),
    "old Mac encoding": ("x,y\nélève,1\n".encode("mac_roman"), "not UTF-8.*encoding="),
    "many ragged rows": ("a,b\n" + "1,2\n" * 300 + "1,2,3\n" * 1500, "Row 302 .* has 3 fields"),
}


@pytest.mark.parametrize("variant", REFUSED)
def test_variant_is_refused_with_its_cause(read, variant):
    text, cause = REFUSED[variant]
    with pytest.raises(DataError, match=f"study.csv.*{cause}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN.encode("cp1252"), {"encoding": "cp1252"}),
        (CLEAN.encode("utf-8-sig"), {"encoding": "utf-8-sig"}),
        (CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
        (CLEAN.replace(",", ":"), {"separator": ":"}),
        ("About,Test,,Habits\n" + CLEAN, {"header": 2}),
        (CLEAN.replace("smoker\n", "smoker\nno.,points,,\n") + "Total,1,,\n", {"skip": [2, 7]}),
        (CLEAN.replace(",,", ",-99.0,"), {"missing": -99}),
        (CLEAN.replace(",,", ",refused,"), {"missing": ["refused"]}),
    ],
)
def test_option_settles_the_file(read, text, options):
    pd.testing.assert_frame_equal(read(text, **options), EXPECTED)


@pytest.mark.parametrize(
    ("text", "decimal", "expected"),
    [
        ("x;y\n1;1,234\n", ",", 1.234),
        ("x;y\n1;1,234\n", ".", 1234),
        ("x;y\n1;1.234\n", ",", 1234),
        ("x,y\n1,1.234\n", None, 1.234),
        ("x;y\n0,5;1,234\n", None, 1.234),
        ('x,y\n0.5,"1,234"\n', None, 1234),
        ("x;y\n0.5;1.234\n", None, 1.234),
    ],
)
def test_decimal_mark_is_given_or_confirmed(read, text, decimal, expected):
    assert read(text, decimal=decimal)["y"].tolist() == [expected]


@pytest.mark.parametrize(
    "options",
    [
        {"sheet": "a"},
        {"decimal": ";"},
        {"separator": "ab"},
        {"encoding": "nonsense"},
        {"header": 0},
        {"skip": [0]},
        {"skip": 2},
    ],
)
def test_bad_option_is_named(read, options):
    with pytest.raises(DataError, match=next(iter(options))):
        read(CLEAN, **options)


def test_messy_column_stays_text_without_blocking_the_file(read):
    assert read("x,y\n1,2.5\n2, about 3 \n3,4\n")["y"].tolist() == ["2.5", "about 3", "4"]


def test_late_stray_word_is_not_lost(read):
    assert read("x,y\n" + "1,2.5\n" * 5000 + "2,oops\n")["y"].iloc[-1] == "oops"


def test_missing_replaces_the_usual_markers(read):
    assert read("x,region\n1,NA\n2,EU\n", missing=[])["region"].tolist() == ["NA", "EU"]


def test_last_participant_with_only_an_id_stays(read):
    assert read("id,x,y\nP1,1,2\nP2,3,4\nP3,,\n")["id"].tolist() == ["P1", "P2", "P3"]


def test_average_can_be_a_level(read):
    assert len(read("rating,n\nLow,3\nAverage,8\nHigh,4\n")) == 3


def test_value_may_span_lines(read):
    assert read('x,note\n1,"a, b\nc"\n2,d\n')["note"].tolist() == ["a, b\nc", "d"]


def test_unnamed_column_with_values_is_kept(read):
    assert list(read(",x,y,z,\nMazda,1,1,1,5\n")) == ["column_1", "x", "y", "z", "column_5"]


def test_single_column(read):
    assert read("city\nNew York\nRome\nOslo\n")["city"].tolist() == ["New York", "Rome", "Oslo"]


def test_long_ids_stay_distinct(read):
    assert read("id,x\n9007199254740992,1\n9007199254740993,2\n")["id"].nunique() == 2


def test_booleans_may_be_missing(read):
    assert read("x,b\n1,TRUE\n2,NA\n3,FALSE\n")["b"].tolist() == [True, pd.NA, False]


def test_only_iso_dates_are_converted(read):
    frame = read("iso,local\n2024-02-01,01/02/2024\n")
    assert frame.iloc[0].tolist() == [pd.Timestamp(2024, 2, 1), "01/02/2024"]


@pytest.mark.parametrize("form", [{}, {"sep": ";", "decimal": ","}])
def test_floats_keep_every_bit(read, form):
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"x": random.normal(size=2000), "y": random.lognormal(0, 30, 2000)})
    pd.testing.assert_frame_equal(read(frame.to_csv(index=False, **form)), frame, check_exact=True)


def test_frame_can_be_edited(read):
    frame = read(CLEAN)
    frame.loc[0, ["id", "score", "smoker"]] = [9, 1.0, False]
    assert frame.loc[0, "score"] == 1


def test_attrs_are_plain_and_name_the_source(read):
    source = {"name": "study.csv", "sha256": hashlib.sha256(CLEAN.encode()).hexdigest()}
    attrs = json.loads(json.dumps(read(CLEAN).attrs))
    assert attrs == {"labels": {}, "levels": {}, "source": source}


@pytest.mark.parametrize("word", ["Café", "Größe", "niño", "É", "µg", "£5"])
def test_western_text_is_read_and_shown(read, word):
    with pytest.warns(GlmReportWarning, match=f"'{word}'.*encoding='cp1252'"):
        assert read(f"x,y\n1,{word}\n".encode("cp1252"))["y"][0] == word


def test_polish_shows_as_a_wrong_word(read):
    text = "x,city\n1,Wrocław\n".encode("cp1250")
    with pytest.warns(GlmReportWarning, match="'Wroc³aw'"):
        read(text)
    assert read(text, encoding="cp1250")["city"][0] == "Wrocław"


@pytest.mark.parametrize("words", [["≤5", "×"], ["Å", "€", "™"], ["½", "É"], ["男", "😀"]])
def test_utf8_is_never_taken_for_another_encoding(read, words):
    assert read("g,y\n" + "".join(f"{word},1\n" for word in words))["g"].tolist() == words


@pytest.mark.parametrize("title", ["Study 1\n", "Study 1\n\n", ",Study 1\n", "Study 1,\n"])
def test_title_above_two_columns(read, title):
    assert read(title + "g,y\na,1\nb,2\n").to_dict("list") == {"g": ["a", "b"], "y": [1, 2]}


@pytest.mark.parametrize("heading", ['"","dat"', ",dat", '"dat"'])
def test_one_column_from_r(read, heading):
    assert read(heading + '\n"1",2.5\n"2",3\n').to_dict("list") == {"dat": [2.5, 3]}


def test_two_digit_padding_that_merges_nothing_is_numbers(read):
    assert read("month,y\n01,3\n02,4\n11,5\n")["month"].tolist() == [1, 2, 11]


PEOPLE = ["p1,3,10", "p2,9,14", "p3,4,30", "p4,20,11", "p5,5,12"]


@pytest.mark.parametrize(
    ("place", "row"),
    [
        (0, "Total,41,77"),
        (0, "ALL,41,77"),
        (2, "Subtotal,12,24"),
        (5, "Median,5,12"),
        (5, "SD,7,8.3"),
    ],
)
def test_a_summary_row_anywhere(read, place, row):
    with pytest.raises(DataError, match=rf"Row {place + 2} .*skip=\[{place + 2}\]"):
        read("\n".join(["id,a,b", *PEOPLE[:place], row, *PEOPLE[place:]]))


@pytest.mark.parametrize("rows", [[*PEOPLE, "SD,12,19"], ["Total,6,15", *PEOPLE * 3]])
def test_a_label_that_the_numbers_do_not_bear_out(read, rows):
    assert len(read("\n".join(["id,a,b", *rows]))) == len(rows)


def test_ids_with_a_point_stay_distinct(read):
    ids = [f"{group}.{member}" for group in (1, 2) for member in range(1, 13)]
    assert read("\n".join(["id,g", *(f"{it},a" for it in ids)])).id.tolist() == ids
    assert read("x,g\n1.5,a\n1.50,b\n2.25,c\n").x.tolist() == [1.5, 1.5, 2.25]
