import gzip

import pytest

from memetic.data import source
from memetic.data.dataset import read_dataset

HEADER = "size,price,city,kind\n"
BODY = "3,1234.5,Zürich,a\n-7,0.25,Oslo,b\n5,20.75,Zürich,b\n4,8.5,Oslo,a\n"
CLEAN = HEADER + BODY
X = [[3, 1234.5, 0, 1], [-7, 0.25, 1, 0], [5, 20.75, 0, 1], [4, 8.5, 1, 0]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")

SAVED_AGAIN = {
    "clean": CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed accent": CLEAN.replace("ü", "u\u0308", 1),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "tabs": CLEAN.replace(",", "\t"),
    "Ctrl-A": CLEAN.replace(",", "\x01"),
    "Ctrl-A in Windows-1252": CLEAN.replace(",", "\x01").encode("cp1252"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "  "),
    "padded": CLEAN.replace(",", " , "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "decimal commas, no header": GERMAN.partition("\n")[2],
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\u00a0234"),
    "thousands commas": CLEAN.replace("1234.5", '"$1,234.50"'),
    "minus sign": CLEAN.replace("-7", "\u22127"),
    "accounting": CLEAN.replace("-7", "(7)"),
    "percent": CLEAN.replace("0.25", "25%"),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "single-quoted labels": CLEAN.replace(",a\n", ",'a'\n").replace(",b\n", ",'b'\n"),
    "a category in capitals": CLEAN.replace("8.5,Oslo", "8.5,OSLO"),
    "empty rows": "\n" + CLEAN.replace("b\n", "b\n\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + BODY.replace("\n", ",\n"),
    "no header": BODY,
    "title": "Sales, by city\n\n" + CLEAN,
    "padded titles": "Sales,,,\nRows,4,,\n,,,\n" + CLEAN,
    "title, no header": "|1x3 Cross validator\n" + BODY,
    "separator line": "sep=;\n" + GERMAN,
    "group names": "Item,Item,Place,\n" + CLEAN,
    "units": HEADER + "cm,EUR,,\n" + BODY,
    "totals": CLEAN + "Total,1264,,\n",
    "repeated header": CLEAN.replace("5,20", HEADER + "5,20"),
    "pandas index": "," + HEADER + "".join(f"{at},{line}\n" for at, line in enumerate(BODY.split())),
    "R row names": HEADER + "".join(f'"{at + 1}",{line}\n' for at, line in enumerate(BODY.split())),
}


@pytest.mark.parametrize("variant", SAVED_AGAIN)
def test_a_table_saved_another_way_gives_the_same_rows(read, variant, tmp_path):
    data = read(SAVED_AGAIN[variant], "data.csv")
    assert data.X.tolist() == X
    assert data.y.tolist() == ["a", "b", "b", "a"]
    assert data.positions.tolist() == [0, 1, 2, 3]
    assert data.schema.feature_names[-1].endswith("=Zürich")
    for rows in [3, 0], [1]:
        data.write_subset(rows, tmp_path / data.subset_name)
        assert read_dataset(tmp_path / "subset.csv", schema=data.schema).X.tolist() == [X[row] for row in sorted(rows)]


@pytest.mark.parametrize("variant", [name for name in SAVED_AGAIN if "index" not in name and "R " not in name])
def test_a_later_table_may_be_saved_another_way_than_training(read, variant):
    assert read(SAVED_AGAIN[variant], schema=read(CLEAN, "train").schema).X.tolist() == X


def test_a_subset_has_the_header_and_cells_unchanged(read, tmp_path):
    rows = ['1,50;"two\r\nlines; ""é""";=1+1\r\n', "2,0;x;\r\n", "3,0;x;b\r\n", "04; x ;b"]
    data = read(("Title\r\nn;text;y\r\n" + "".join(rows)).encode("cp1252"))
    data.write_subset([2, 0], tmp_path / "out")
    assert (tmp_path / "out").read_bytes().decode("cp1252") == f"n;text;y\r\n{rows[0]}{rows[3]}\r\n"


@pytest.mark.parametrize("text", ["Жизнь", "哼旦桨捍", "Delu 👩\u200d🔬 ✅", "62 ℃ № 39", "ÀÉÎÕÜ"])
def test_utf_8_is_never_taken_for_another_encoding(read, text):
    assert read(f"x,y\n1,{text}\n2,{text}\n").schema.classes == (text,)


@pytest.mark.parametrize(
    ("text", "has_header"),
    [
        ("cap,odor,class\nx,p,e\nx,n,p\nb,n,e\nb,p,p\n", True),
        ("x,p,e\nx,n,p\nb,n,e\nb,p,p\n", False),
        ("0,1,2\n0.5,3.1,1\n0.2,1.5,0\n", True),
        ("0,1,2\n0,3,1\n4,1,2\n", False),
        ("2019,2020,region\n5,3,n\n2,1,s\n5,3,n\n2,1,s\n9,9,s\n", True),
        ("?,?,5,a\n1,2,3,b\n4,5,6,a\n7,8,1,b\n", False),
        ("7,oops,2,5,1\n1,2,3,1,0\n4,5,6,1,1\n7,8,1,1,0\n", False),
        ("1,,,,a\n1,2,3,4,b\n4,5,6,7,a\n7,8,1,2,b\n", False),
        ("9,2,rare\n1,2,b\n4,5,b\n7,8,b\n", False),
    ],
)
def test_a_header_is_told_from_a_first_row(read, text, has_header):
    data = read(text)
    assert data.schema.table.has_header == has_header
    assert len(data.y) == text.count("\n") - has_header


def test_skipped_lines_are_reported(read):
    assert "Skipped as titles, units or totals: lines 1, 7." in read(f"Sales\n{CLEAN}Total,1,,\n").notices


def test_quotes_in_a_tsv_may_be_plain_text(read):
    data = read('size\tsaid\ty\n1\t"no" twice\ta\n2\t"open\tb\n3\t"open\ta\n')
    assert data.schema.feature_names == ("size", 'said="no" twice', 'said="open')


def test_repeated_names_stay_separate_columns(read):
    assert read("x,x,y\n1,2,a\n3,4,b\n").schema.feature_names == ("x", "x.1")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "1,2.5\n", "line 6: expected 4 cells"),
        (CLEAN + "1,2,5,Oslo,a\n", "line 6: expected 4 cells"),
        (CLEAN + '1,2,Oslo,"a\n1,2,Oslo,b\n', "line 6: a quote"),
        ("x,z,y\n1,5,2,a\n1,7,3,b\n2,5,4,a\n", "header has 3 names for 4 columns"),
        ("x;y\n1,234;a\n950;b\n", "line 2, column 'x': '1,234' may have decimals or a thousands separator"),
        ("x;y\n950;a\n1.234;b\n", "line 3, column 'x': '1.234' may have decimals or a thousands separator"),
        (HEADER, "no data rows"),
        ("", "no data rows"),
        ("y\na\nb\na\nb\n", "no column to learn from"),
    ],
)
def test_a_broken_or_ambiguous_table_is_refused(refusal, text, cause):
    assert cause in refusal(text, "data.csv")


def test_training_settles_the_decimal_mark_of_a_later_row(read):
    for train, value in ("x;y\n0,5;a\n2;b\n", 1.234), ("x;y\n1,000.5;a\n2;b\n", 1234):
        assert read("x;y\n1,234;a\n", schema=read(train, "train").schema).X.tolist() == [[value]]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("cell", ["text/html; charset={}", "<meta charset='{}'>", "<?xml encoding='{}'?>"])
@pytest.mark.parametrize("named", ["utf-8", "windows-1252"])
def test_no_cell_chooses_the_encoding(read, encoding, cell, named):
    text = f"kind,y\n{cell.format(named)},Paris\n" + "plain,Paris\n" * 40 + "plain,Besançon\n"
    assert read(text.encode(encoding)).schema.classes == ("Besançon", "Paris")


def test_text_that_starts_as_ascii_goes_on_as_utf_8(read, refusal, monkeypatch):
    monkeypatch.setattr(source, "_LOOK", 100)
    text = "kind,y\n<meta charset=windows-1252>,Paris\n" + "plain,Paris\n" * 40 + "plain,Besançon\n"
    assert read(text).schema.classes == ("Besançon", "Paris")
    assert "save it as UTF-8" in refusal(text.encode("cp1252"))


@pytest.mark.parametrize("n_before", [0, 1500])
@pytest.mark.parametrize(
    ("written", "cell"),
    [
        (r'"say \"hi\", then"', 'say "hi", then'),
        (r'"\"a\",\"b\\"', '"a","b\\'),
        (r'"5\" \N"', r'5" \N'),
        (r'"C:\data\"', "C:\\data\\"),
        (r'"{""a"": ""\""b\""""}"', r'{"a": "\"b\""}'),
        (r"C:\\data", r"C:\\data"),
    ],
)
def test_a_backslash_may_escape_a_quote(read, written, cell, n_before):
    data = read("x,y,z\n" + "1,plain,b\n" * n_before + f'\\N,{written},"b"\n2,{written},b\n3,plain,b\n', label="y")
    assert data.y[n_before:].tolist() == [cell, cell, "plain"] and data.schema.feature_names == ("x", "z=b")


def test_an_escaped_quote_in_a_cell_of_several_lines_is_named(refusal):
    message = refusal('said,y\n"one \\"two\\"\nthree",a b\n' + "some words,a b\n" * 20)
    assert message.startswith("line 2: ") and '\\"' in message
