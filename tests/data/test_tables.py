"""Tables as people bring them: what is guessed, what is asked, and what is said."""

import csv
import io
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from openpyxl import Workbook

import nncore
from nncore.data.own import examine
from nncore.data.readers import read_files, read_path
from nncore.data.readers.contents import Hints
from nncore.errors import NeedsCorrection
from nncore.models.evaluation import evaluate_readings
from nncore.models.prediction import contents_for
from nncore.spreadsheet import to_csv

RNG = np.random.default_rng(0)
NOISE = RNG.normal(size=(60, 4)).round(3).tolist()


def table(row, header=None, count=60):
    rows = [row(n, *NOISE[n % 60]) for n in range(count)]
    return "\n".join(",".join(map(str, cells)) for cells in [*([header.split(",")] if header else []), *rows])


def read(data, **hints):
    return read_files({"t": lambda: data.encode() if isinstance(data, str) else data}, "t", Hints(**hints))


def understood(text, **hints):
    return examine(read(text, **hints), Hints(**hints))


@pytest.fixture
def saved(tmp_path):
    def saved(text, name="t.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return saved


@pytest.mark.parametrize(
    ("text", "candidates"),
    [
        (
            table(lambda n, a, *_: (n + 1, n % 2, a, "SCQ"[n % 3]), "PassengerId,Survived,Age,Port"),
            {"Survived", "Port"},
        ),
        (table(lambda n, a, b, *_: (572_054 + 7919 * n % 1000, "PQ"[n % 2], a, b)), {"column 2", "column 4"}),
        (table(lambda n, a, b, *_: ("ABC"[n % 3], a, b, n % 29)), {"column 1", "column 4"}),
        (table(lambda n, a, b, *_: (a, b, n % 3, f"car {n}"), "use,weight,origin,name"), {"use", "origin"}),
        (
            table(lambda n, a, *_: (n % 2, "XYZ"[n % 3], a, n % 4 > 1), "survived,class,age,alone"),
            {"survived", "class"},
        ),
        (table(lambda n, a, *_: (n % 2, a, n % 3), "label,a,target"), {"label", "target"}),
        (table(lambda n, a, *_: (n % 3, a, n % 2), "Class,Age,Survived"), {"Class", "Survived"}),
        (table(lambda n, a, *_: (chr(65 + n % 26), a, n % 16)), {"column 1", "column 3"}),
        (table(lambda n, a, *_: (chr(65 + n % 26), a, n % 16), "capital,a,edges"), {"capital", "edges"}),
        (table(lambda n, *_: ("ep"[n % 2], "xbs"[n % 3], "ugmd"[n % 4]), "type,cap,habitat"), {"type", "habitat"}),
        (table(lambda n, a, b, *_: (a, n % 2, b), "a,is_fraud,b"), {"is_fraud", "b"}),
        (table(lambda n, a, b, *_: (a, b, "xyz"[n % 3]), "a,house_value,coast"), {"house_value", "coast"}),
        (table(lambda n, a, b, *_: (7919 * n**2 + 8670, "MB"[n % 2], a, b)), {"column 2", "column 4"}),
        (
            table(lambda n, a, *_: (a, n % 2, n % 3 == 0, n % 3 == 1, n % 3 == 2), "a,bought,port_C,port_Q,port_S"),
            {"bought", "port_C to port_S"},
        ),
    ],
)
def test_an_unclear_label_is_a_question_that_names_the_likely_columns(text, candidates):
    with pytest.raises(NeedsCorrection) as asked:
        read(text)
    assert candidates <= set(asked.value.candidates)
    assert pickle.loads(pickle.dumps(asked.value)).candidates == asked.value.candidates
    for name in asked.value.candidates:
        assert read(text, label_column=name).label_column == name


@pytest.mark.parametrize(
    ("text", "label"),
    [
        (table(lambda n, a, b, *_: (a, b, n % 2)), "column 3"),
        (table(lambda n, a, *_: (n % 2, n // 2 % 2, (n + n // 2) % 2)), "column 3"),
        (table(lambda n, a, *_: (n % 17, a, n % 2)), "column 3"),
        (table(lambda n, a, *_: (a, "rgb"[n % 3], "xy"[n % 2]), "weight,colour,fruit"), "fruit"),
        (table(lambda n, a, *_: ("xy"[n % 2], a, "mf"[n // 2 % 2]), "species,mass,sex"), "species"),
        (table(lambda n, a, b, *_: (n % 4, a, b), "rooms,area,price"), "price"),
        (table(lambda n, a, *_: (n % 2, a, "gb"[n // 30])), "column 3"),
        (table(lambda n, *_: ("xob"[n % 3], "xob"[n // 3 % 3], ("won", "lost")[n // 30])), "column 3"),
        (table(lambda n, a, *_: (n % 2, a, n // 30), "male,a,ill"), "ill"),
        (table(lambda n, a, *_: (a, n % 6, n), "a,quality,Id"), "quality"),
        (table(lambda n, a, *_: (a, "sm"[n % 2], "ABC"[n % 3]), "a,marital_status,segment"), "segment"),
    ],
)
def test_a_plain_table_needs_no_question(text, label):
    assert read(text).label_column == label


def test_each_door_words_the_remedy_its_own_way(saved):
    path = saved(table(lambda n, a, b, *_: ("ABC"[n % 3], a, b), "kind,a,b"))
    with pytest.raises(nncore.InputError, match="label_column='kind' or 'b'"):
        nncore.load_dataset(path)
    train = [sys.executable, "-m", "nncore", "train", "--data", path, "--epochs", "1"]
    asked = subprocess.run(train, capture_output=True, text=True)
    assert (asked.returncode, "--label-column kind or b" in asked.stderr) == (2, True)
    told = subprocess.run([*train, "--label-column", "kind"], capture_output=True, text=True, check=True)
    assert "The label is kind." in told.stderr


@pytest.mark.parametrize(
    ("first", "name"),
    [
        (lambda n: n + 1, None),
        (lambda n: n * 37 % 60, None),
        (lambda n: 5 + n + n // 3, None),
        (lambda n: 1_000_025 + 7919 * n % 90_001, None),
        (lambda n: n + 1, "RowNumber"),
        (lambda n: n + 1, "Lfd"),
        (lambda n: n % 40, "customer_id"),
    ],
)
def test_row_numbers_and_ids_are_never_inputs(first, name):
    text = table(lambda n, a, b, *_: (first(n), a, b, n // 20), name and f"{name},a,b,kind")
    dataset, summary = understood(text)
    assert summary["features"] == 2
    assert f"Left out {name or 'column 1'}" in " ".join(dataset.notes)
    assert understood(text, keep="1")[1]["features"] == 3


@pytest.mark.parametrize("name", ["paid", "grid", "year", "age"])
def test_a_measurement_is_not_taken_for_an_id(name):
    assert read(table(lambda n, a, *_: (1960 + n, a, n % 2), f"{name},a,label")).columns == (name, "a")


def test_a_column_that_gives_the_label_away_is_pointed_out():
    text = table(lambda n, a, *_: (a, ("no", "Yes", "no", "yes")[n % 4], n % 3, n % 2), "a,alive,deck,label")
    assert "give the label away: alive" in " ".join(read(text).notes)
    assert read(text, ignore="ALIVE").columns == ("a", "deck")


@pytest.mark.parametrize("with_the_label_too", [False, True])
def test_one_hot_columns_are_one_label(with_the_label_too):
    pixels = RNG.integers(2, size=(60, 64)).tolist()
    contents = read(table(lambda n, *_: (*pixels[n], *np.eye(3, dtype=int)[n % 3], *[n % 3] * with_the_label_too)))
    assert (contents.shape, contents.labels[:4].tolist()) == ((8, 8), ["0", "1", "2", "0"])


def test_named_one_hot_columns_name_their_classes():
    contents = read(table(lambda n, a, *_: (a, *np.eye(3, dtype=int)[n % 3]), "a,is_cat,is_cow,is_dog"))
    assert (contents.columns, contents.labels[:3].tolist()) == (("a",), ["cat", "cow", "dog"])


@pytest.mark.parametrize("header", ["score,Score,label", "a,a,label", "a=1,a,label"])
def test_columns_never_replace_each_other_by_name(saved, header):
    path = saved(table(lambda n, a, b, *_: (a, b, a > 0), header))
    assert nncore.evaluate(nncore.train(data=path).model, path)["accuracy"] > 0.9


def test_a_header_of_years_is_a_header_and_the_user_can_say_so():
    years = table(lambda n, a, b, *_: (f"c{n}", a, b, "xy"[n % 2]), "country,2019,2020,region")
    assert (len(read(years)), read(years).columns) == (60, ("2019", "2020"))
    waves = table(lambda n, a, b, *_: (a, b, n % 2), "450,550,7")
    assert [len(read(waves, header=said, label_column="last")) for said in ("auto", "yes")] == [61, 60]
    words = "red,small,yes\nblue,large,no\nblue,large,no\n"
    assert [len(read(words, header=said, label_column=3)) for said in ("auto", False)] == [2, 3]


def test_gaps_are_filled_from_the_training_rows_and_unlabelled_rows_are_left_out():
    text = table(
        lambda n, a, *_: ("NA" if n % 7 == 0 else a + 5, ("x", "y", "")[n % 3], "" if n % 10 == 9 else n % 2),
        "a,b,label",
    )
    dataset, summary = understood(text)
    raw = np.array([np.nan if n % 7 == 0 else NOISE[n][0] + 5 for n in range(60) if n % 10 != 9])
    assert dataset.transform.mean[0] == pytest.approx(np.nanmean(raw[dataset.train.rows]))
    assert (dataset.train.values[np.isnan(raw), 0] == 0).all()
    assert summary["examples"] == 54
    assert "Left out 6 rows that have no label. Filled missing cells" in " ".join(dataset.notes)


def test_a_constant_column_does_not_blow_up_new_values(saved):
    model = nncore.train(data=saved(table(lambda n, a, *_: (a, 0.1, a > 0), "a,c,label"))).model
    assert nncore.evaluate(model, saved(table(lambda n, a, *_: (a, 0.2, a > 0), "a,c,label")))["accuracy"] > 0.9


def test_a_workbook_reads_as_its_csv_would():
    book, buffer = Workbook(), io.BytesIO()
    for row in [
        ["Marks"],
        [],
        ["hours", "remark", "passed"],
        *([n / 3, "a,\nb" if n % 2 else "c", n > 9] for n in range(20)),
    ]:
        book.active.append(row)
    book.create_sheet("Other").append([1, 2])
    book.save(buffer)
    contents = read(buffer.getvalue())
    assert contents.columns == ("hours", "remark=a, b", "remark=c")
    assert contents.values[:, 0].tolist() == pytest.approx([n / 3 for n in range(20)])
    assert "Read only the sheet Sheet, of 2." in contents.notes


def test_colours_are_data_and_comments_are_noted():
    text = (
        "colour,a,label\n"
        + table(lambda n, a, *_: (("#ff0000", "#00ff00", "red")[n % 3], a, n % 2))
        + "\n# the end, at last, really"
    )
    assert (len(read(text)), "Left out 1 comment starting with #." in read(text).notes) == (60, True)


def test_lined_up_columns_with_a_tab_before_the_last():
    text = "".join(
        f'{a:.1f}   {n % 5}   {"?" if n == 3 else b}\t"car {n} saloon"\n' for n, (a, b, *_) in enumerate(NOISE)
    )
    assert read(text, label_column=1).values.shape == (60, 2)


def test_encodings():
    assert set(read(table(lambda n, a, *_: (a, "✓✗"[n % 2])).encode()).labels) == {"✓", "✗"}
    assert set(read(table(lambda n, a, *_: (a, ("Größe", "café")[n % 2])).encode("cp1252")).labels) == {"Größe", "café"}
    for words, encoding in ((("男", "女"), "gbk"), (("кошка", "собака"), "cp1251"), (("はい", "いいえ"), "shift_jis")):
        with pytest.raises(nncore.InputError, match="save it as UTF-8"):
            read(table(lambda n, a, *_, words=words: (a, words[n % 2])).encode(encoding))


@pytest.fixture(scope="module")
def fruit(tmp_path_factory):
    path = tmp_path_factory.mktemp("fruit") / "fruit.csv"
    rows = lambda n, a, *_: (a + (150, 9, 9)[n % 3], ("red", "red", "blue")[n % 3], ("apple", "cherry", "berry")[n % 3])  # noqa: E731
    path.write_text(table(rows, "weight,colour,fruit"))
    nncore.save_model(nncore.train(data=path).model, path.with_suffix(".npz"))
    return nncore.load_model(path.with_suffix(".npz"))


@pytest.mark.parametrize(
    "text",
    [
        "Colour,WEIGHT,Fruit\nRED,150,Apple\nBlue,9,BERRY\nred,9,Cherry",
        "kind,weight,colour\napple,150,red\nberry,9,blue\ncherry,9,red",
        "150,red,apple\n9,blue,berry\n9,red,cherry",
        "weight,colour,fruit\n150,red,apple\n9,blue,berry\n9,red,cherry\n150,red,",
    ],
)
def test_labels_and_words_match_whatever_their_case_and_order(fruit, saved, text):
    result = nncore.evaluate(fruit, saved(text))
    assert (result["accuracy"], result["examples"]) == (1, 3)


@pytest.mark.parametrize(
    "text",
    ["name,weight,colour\nfirst,150,red\nsecond,9,blue", "weight,colour,fruit\n150,red,\n9,blue,", "150,red\n9,blue"],
)
def test_unlabelled_rows_get_answers_and_no_score(fruit, saved, text):
    assert [reading.label for reading in nncore.predict(fruit, saved(text))] == ["apple", "berry"]
    with pytest.raises(nncore.InputError, match="labels are missing"):
        nncore.evaluate(fruit, saved(text))


def test_a_misnamed_column_is_not_matched_by_position(fruit, saved):
    with pytest.raises(nncore.InputError, match=r"named 'weight'.*'wieght'"):
        nncore.predict(fruit, saved("wieght,colour\n150,red"))


def test_a_word_that_the_network_never_met_is_reported(fruit, saved, caplog):
    nncore.predict(fruit, saved("weight,colour\n150,mauve"))
    assert "does not know mauve" in caplog.text


def test_exported_csv_opens_rightly_in_a_spreadsheet():
    data = to_csv([{"Penalty λ": 3, "label": "-3.25", "name": "-3+cmd"}]).encode()
    assert data.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(io.StringIO(data.decode("utf-8-sig")))) == [
        ["Penalty λ", "label", "name"],
        ["3", "-3.25", "'-3+cmd"],
    ]


@pytest.mark.parametrize(
    ("name", "label", "asks", "examples", "features"),
    [
        ("penguins.csv", "species", False, 344, 9),
        ("glass.data", "column 11", False, 214, 9),
        ("semeion.data", "column 257 to column 266", False, 1592, 256),
        ("optdigits.tes", "column 65", False, 1797, 64),
        ("titanic.csv", "survived", True, 891, 32),
        ("mpg.csv", "mpg", True, 398, 9),
        ("auto-mpg.data", "mpg", True, 398, 7),
        ("abalone.csv", "column 9", True, 4177, 10),
    ],
)
def test_public_tables(shared, name, label, asks, examples, features):
    path, hints = shared / "files/tables" / name, Hints(label if asks else "auto")
    if asks:
        with pytest.raises(NeedsCorrection) as asked:
            read_path(path)
        assert label in asked.value.candidates
    _, summary = examine(read_path(path, hints), hints)
    assert (summary["label_column"], summary["examples"], summary["features"]) == (label, examples, features)


@pytest.mark.parametrize("cell", ["#DIV/0!", "about 3", "inf"])
def test_a_bad_cell_in_the_first_row_is_named_and_not_taken_for_a_title(cell):
    with pytest.raises(nncore.InputError, match="Row 2, column 1"):
        read(table(lambda n, a, b, *_: (a if n else cell, b, "xy"[n % 2]), "a,b,kind"))


def test_full_width_digits_are_digits():
    assert read(table(lambda n, a, b, *_: (a if n else "１２．５", b, n % 2))).values[0, 0] == 12.5


@pytest.mark.parametrize("name", ['"{}"', '"car {}"'])
def test_the_row_names_that_r_writes_have_no_header(name):
    rows = table(lambda n, a, b, *_: (name.format(n + 1), a, b, n % 2), '"a","b","out"')
    contents = read(rows.replace(",", " "))
    assert (contents.columns, contents.label_column, contents.values[0, 0]) == (("a", "b"), "out", NOISE[0][0])


def test_two_tabs_are_one_unless_a_cell_is_missing_between_them():
    padded = table(lambda n, a, b, *_: (a, *[""] * (n % 7 == 0), b, n % 2)).replace(",", "\t")
    assert read(padded).values.tolist() == [row[:2] for row in NOISE]
    gappy = table(lambda n, a, b, *_: (a, "" if n % 7 == 0 else b, n % 2)).replace(",", "\t")
    assert np.isnan(read(gappy).values[:, 1]).sum() == 9


def test_an_address_may_run_over_two_lines_in_every_row():
    text = table(lambda n, a, b, *_: (a, b, f'"{n} Main St\nTown, NE"'), "income,price,address")
    assert (len(read(text)), read(text).columns) == (60, ("income",))


def test_dates_are_not_words():
    contents = read(table(lambda n, a, *_: (f"2020-01-{n // 3 + 1:02}", a, n % 2), "when,a,rain"))
    assert (contents.columns, contents.notes) == (("a",), ["Left out when, which is dates."])


def test_a_grade_such_as_3_plus_makes_a_column_of_words(saved):
    path = saved(table(lambda n, a, *_: ("3+" if n % 15 == 0 else n % 3, a, a > 0), "children,a,label"))
    model = nncore.train(data=path).model
    assert list(model.transform.words["children"]) == ["0", "1", "2", "3+"]
    assert len(nncore.predict(model, saved("children,a\n0,1\n1,1\n2,1\n3+,1"))) == 4


def test_a_sheet_that_describes_the_data_is_passed_over():
    book, buffer = Workbook(), io.BytesIO()
    for row in (["name", "meaning"], ["a", "a length"], ["label", "the kind"]):
        book.active.append(row)
    data = book.create_sheet("Data")
    for row in (["a", "label"], *([n / 3, n % 2] for n in range(20))):
        data.append(row)
    book.save(buffer)
    assert "Read only the sheet Data, of 2." in read(buffer.getvalue()).notes


def test_a_test_file_is_spelt_as_its_training_file():
    files = {
        "train.csv": table(lambda n, a, *_: (a, ("m", "f")[n % 2], ("1", "2", "3+")[n % 3], "xy"[n % 2]), "a,b,c,kind"),
        "test.csv": "A,B,C,Kind\n1,M,1,X.\n2,F,2,Y.",
    }
    contents = read_files({name: text.encode for name, text in files.items()}, "t")
    assert (contents.columns, set(contents.labels)) == (("a", "b=f", "b=m", "c=1", "c=2", "c=3+"), {"x", "y"})
    assert contents.values[-1].tolist() == [2, 1, 0, 0, 1, 0]


@pytest.mark.parametrize(
    ("header", "unlabelled"), [("id,a,b,kind", "group,a,b\n1,2,0.5\n2,-2,0.5"), (None, "1,2,0.5\n2,-2,0.5")]
)
def test_other_numbers_do_not_stand_in_for_missing_labels(saved, header, unlabelled):
    model = nncore.train(data=saved(table(lambda n, a, b, *_: (n + 1, a, b, 1 + (a > 0)), header))).model
    assert [reading.label for reading in nncore.predict(model, saved(unlabelled))] == ["2", "1"]
    with pytest.raises(nncore.InputError, match="labels are missing"):
        nncore.evaluate(model, saved(unlabelled))


def test_a_label_that_the_network_never_met_is_reported(fruit, saved, caplog):
    nncore.evaluate(fruit, saved("weight,colour,fruit\n150,red,plum"))
    assert "has no class plum" in caplog.text


def test_an_older_network_that_learnt_from_row_numbers_still_gets_them(saved):
    path = saved(table(lambda n, a, b, *_: (n + 1, a, b, n // 30)))
    model = nncore.train(data=nncore.load_dataset(path, keep="1")).model
    older = replace(model, transform=replace(model.transform, label=""))
    assert nncore.evaluate(older, path) == nncore.evaluate(model, path)


def test_readings_that_are_at_hand_score_as_the_file_does(saved):
    rows = "".join(f"{n},{n % 3}.5,{'' if n % 7 == 0 else 'high' if n > 14 else 'low'}\n" for n in range(3, 33))
    file = saved(f"hours,tries,label\n{rows}")
    model = nncore.train(data=str(file), epochs=2).model
    contents = contents_for(model, file, {})
    scores = evaluate_readings(model, contents, nncore.predict(model, contents))
    assert scores == nncore.evaluate(model, file)
    assert scores["examples"] == 26
