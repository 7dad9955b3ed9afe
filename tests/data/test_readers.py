import gzip
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

import nncore
from nncore.data.bundled import course_digits, mnist
from nncore.data.own import examine
from nncore.data.readers import read_files, read_path
from nncore.data.readers.contents import Hints
from tests import samples as s
from tests.file_bytes import idx, saved, zipped


def read(data, name="data.csv", **hints):
    return read_files({name: lambda: data.encode() if isinstance(data, str) else data}, name, Hints(**hints))


def lines(rows, header=()):
    return "\n".join(",".join(map(str, row)) for row in [*([header] if header else []), *rows])


@pytest.fixture(scope="module")
def original():
    return mnist()[:2]


@pytest.fixture(scope="module")
def digits(original):
    return original[0][:30], original[1][:30]


PIXELS = [f"{row}x{column}" for row in range(1, 29) for column in range(1, 29)]
FORMS = {
    "label first": lambda x, y: lines(np.c_[y, x]),
    "label last": lambda x, y: lines(np.c_[x, y]),
    "header": lambda x, y: lines(np.c_[y, x], ["Label", *PIXELS]),
    "label in the middle": lambda x, y: lines(np.c_[x[:, :9], y, x[:, 9:]], [*PIXELS[:9], "digit", *PIXELS[9:]]),
    "pandas with its index": lambda x, y: lines(np.c_[range(30), x, y], ["", *range(784), "class"]),
    "0 to 1": lambda x, y: lines(np.c_[y, (x / 255).round(4)]),
    "0 to 1, decimal commas": lambda x, y: lines(np.c_[y, (x / 255).round(4)]).replace(",", ";").replace(".", ","),
    "savetxt": lambda x, y: saved(np.savetxt, np.c_[y, x]),
    "gzipped": lambda x, y: gzip.compress(lines(np.c_[y, x]).encode()),
    "zipped": lambda x, y: zipped({"train.csv": lines(np.c_[y, x]), "__MACOSX/._train.csv": "x"}),
    "npz": lambda x, y: saved(np.savez, X=x / 255, y=np.eye(10)[y]),
    "keras": lambda x, y: saved(
        np.savez, x_train=x[:20].reshape(-1, 28, 28), y_train=y[:20], x_test=x[20:].reshape(-1, 28, 28), y_test=y[20:]
    ),
    "mat from Python": lambda x, y: saved(savemat, {"X": x, "y": y}),
    "mat from MATLAB": lambda x, y: saved(
        savemat, {"X": x.reshape(-1, 28, 28).swapaxes(1, 2).reshape(-1, 784), "y": y}
    ),
    "idx": lambda x, y: zipped(
        {"a-images-idx3-ubyte": idx(x.reshape(-1, 28, 28)), "a-labels-idx1-ubyte.gz": gzip.compress(idx(y))}
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_the_same_digits(digits, form):
    x, y = digits[0].reshape(30, 784), digits[1]
    contents = read(FORMS[form](x, y), "digits")
    assert contents.shape == (28, 28)
    assert (contents.values == x).all()
    assert contents.labels.tolist() == list(map(str, y))


@given(
    st.lists(
        st.tuples(st.floats(-1e4, 1e4), st.floats(0.01, 0.99)),
        min_size=6,
        max_size=12,
        unique_by=lambda row: round(row[0]),
    ),
    st.sampled_from([(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ","), (" ", "."), ("|", ".")]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["", "Größen, Stand 2027\n\n", "Report 7{0}{0}\n{0}{0}\n"]),
    st.booleans(),
    st.booleans(),
)
def test_a_table_however_it_was_saved(rows, marks, ending, encoding, title, header, gaps):
    separator, decimal = marks
    cells = [
        [f"{a:.2f}".replace(".", decimal), f"{b:.4f}".replace(".", decimal), str(n % 2)]
        for n, (a, b) in enumerate(rows)
    ]
    body = [separator.join(row) for row in [["a", "b", "kind"]] * header + cells]
    text = title.format(separator) + ("\n" + (separator * 2 + "\n") * gaps).join(body) + "\n"
    contents = read(text.replace("\n", ending).encode(encoding))
    np.testing.assert_allclose(contents.values, rows, atol=0.006)
    assert contents.labels.tolist() == [row[2] for row in cells]


@given(st.sampled_from(list(FORMS)), st.floats(0, 1), st.binary(max_size=6))
def test_damage_gives_a_sentence_or_data(digits, form, share, junk):
    data = FORMS[form](digits[0].reshape(30, 784), digits[1])
    data = data.encode() if isinstance(data, str) else data
    try:
        assert 0 < len(read(data[: int(share * len(data))] + junk, "digits")) <= 30
    except nncore.InputError as error:
        assert "digits" in str(error)
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        ("a,b,c\n1,2,0\n\n3,oops,1\n5,6,0\n7,8,1", "t.csv", r"Row 4, column 2 \(b\) holds 'oops'"),
        ("1,2,0\n#DIV/0!,4,1\n5,6,0\n7,8,1", "t.csv", "Row 2, column 1 holds '#DIV/0!'"),
        (lines([[1, *[0] * 64]] * 3 + [[2, *[0] * 60]]), "t.csv", "Row 4 lacks a pixel"),
        ("1,2,0\n3,4,1\n5,6,0,9,9\n7,8,1", "t.csv", "Row 3 has more"),
        ("1,234\t0\n5,678\t1\n", "t.tsv", "decimals or thousands"),
        (lines([[1, *[9] * 63, 2]] * 4), "t.csv", "could both be the label"),
        ("", "t.csv", "empty"),
        ("Dear diary", "t.csv", "No table"),
        ("hello", "t.png", "not the kind of file"),
        (saved(np.savez, X=np.array([print])), "t.npz", "pickled"),
        (saved(np.savez, X=np.ones((4, 3)), y=np.ones(5)), "t.npz", "4 examples but 5 labels"),
        ('{"strokes": []}\n{"strokes": [[1, 2]]}', "t.jsonl", "Line 2"),
        (json.dumps({"strokes": [[[0, 0]]] * 201}), "t.json", "strokes in a drawing"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_name_their_cause(data, name, message):
    with pytest.raises(nncore.InputError, match=message):
        read(data, name)


def test_rows_without_labels_are_predicted_but_not_trained_on(classic, digits, tmp_path):
    (tmp_path / "t.csv").write_text(lines(digits[0].reshape(30, 784)))
    assert (
        np.mean(
            [r.label == str(y) for r, y in zip(nncore.predict(classic, tmp_path / "t.csv"), digits[1], strict=True)]
        )
        > 0.9
    )
    with pytest.raises(nncore.InputError, match="labels are missing"):
        nncore.train(data=tmp_path / "t.csv")


@pytest.mark.parametrize("octave_text", [False, True])
def test_the_course_layout_comes_out_upright_and_is_split_fairly(classic, original, tmp_path, octave_text):
    values, labels = (each[::5] for each in course_digits(*original))
    arrays = {
        "X": values.reshape(-1, 20, 20).swapaxes(1, 2).reshape(-1, 400) / 255,
        "y": np.where(labels, labels, 10)[:, None],
    }
    blocks = (
        f"# name: {n}\n# type: matrix\n# rows: {len(a)}\n# columns: {a.shape[1]}\n{lines(a).replace(',', ' ')}\n\n"
        for n, a in arrays.items()
    )
    path = tmp_path / "ex4data1.mat"
    path.write_bytes(("# Created by Octave 9\n" + "".join(blocks)).encode() if octave_text else saved(savemat, arrays))
    np.testing.assert_allclose(read_path(path).values, values, atol=1e-3)
    assert nncore.evaluate(classic, path)["accuracy"] > 0.95
    assert nncore.load_dataset(path).validation.arrays()[1].sum(axis=0).tolist() == [15] * 10


def test_idx_labels_are_found_beside_the_pictures(digits, tmp_path):
    for name, array in zip(("images-idx3", "labels-idx1"), digits, strict=True):
        (tmp_path / f"train-{name}-ubyte.gz").write_bytes(gzip.compress(idx(array)))
    assert read_path(tmp_path / "train-images-idx3-ubyte.gz").labels[:3].tolist() == ["5", "0", "4"]


def test_a_zip_of_drawn_classes_trains_a_network_that_reads_the_pad(tmp_path):
    shapes = {"ring": s.ZERO, "hook": s.SEVEN, "wave": s.SCRIBBLE}
    files = {
        f"set/{name}/{n}.png": s.encoded(s.picture(s.placed(strokes, 0.5 + n / 20)))
        for name, strokes in shapes.items()
        for n in range(8)
    }
    (tmp_path / "set.zip").write_bytes(zipped(files))
    model = nncore.train(data=tmp_path / "set.zip", epochs=100).model
    assert [nncore.predict(model, strokes)[0].label for strokes in shapes.values()] == list(shapes)


def test_words_ids_and_reordered_columns(tmp_path):
    rows = [(n, ("red", "blue")[n % 2], n * 0.37, ("Yes", "no", "yes", "no")[n % 4]) for n in range(40)]
    (tmp_path / "t.csv").write_text(lines(rows, ["id", "colour", "size", "sold"]))
    (tmp_path / "new.csv").write_text("size,colour\n3.5,blue\n4.5,red\n5.5,red\n")
    model = nncore.train(data=tmp_path / "t.csv", output="softmax").model
    assert model.transform.columns == ("colour=blue", "colour=red", "size")
    assert [reading.label for reading in nncore.predict(model, tmp_path / "new.csv")] == ["no", "yes", "yes"]


def test_corrections():
    text = lines([(n % 3, n * 1.5, n % 2) for n in range(12)])
    assert read(text, label_column="1").labels[:3].tolist() == ["0", "1", "2"]
    assert read(text, target="number").labels[:2].tolist() == [0.0, 1.0]


@pytest.mark.parametrize(
    ("name", "examples", "features", "classes"),
    [
        ("ex2data1.txt", 100, 2, 2),
        ("ex2data2.txt", 118, 2, 2),
        ("ex5data1.mat", 54, 1, 0),
        ("kaggle_100.csv", 100, 784, 10),
        ("mnist_train_100.csv", 100, 784, 10),
        ("cats", 259, 12288, 2),
    ],
)
def test_public_files_are_understood_and_learnt(shared, name, examples, features, classes):
    _, summary = examine(read_path(shared / "files" / name), Hints())
    assert (summary["examples"], summary["features"], len(summary["classes"])) == (examples, features, classes)
    run = nncore.train(data=shared / "files" / name)
    assert run.kept.train_cost < 0.65 * run.history[0].train_cost
    result = nncore.evaluate(run.model, shared / "files" / name)
    assert result["accuracy"] > 0.8 if classes else result["root_mean_square_error"] < 8


def test_taught_drawings_join_the_bundled_ones(tmp_path):
    from nncore.models.teaching import taught_jsonl

    (tmp_path / "taught.jsonl").write_text(taught_jsonl([nncore.Taught(s.DASH, "1")]))
    more, base = nncore.load_dataset(f"mnist+{tmp_path}/taught.jsonl"), nncore.load_dataset("mnist")
    assert len(more.train) > len(base.train)
    assert (more.validation.rows == base.validation.rows).all()
    assert nncore.predict(nncore.train(data=more, epochs=5).model, s.DASH)[0].label == "1"
