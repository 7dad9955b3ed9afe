"""Arrays, zips and folders: pixels come out upright under the right labels, and nothing vanishes in silence."""

import io

import h5py
import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import load_digits

import nncore
from nncore import limits
from nncore.data.bundled import TEST, VALIDATION
from nncore.data.readers import read_files, read_path
from nncore.data.readers.contents import UNSPLIT, Hints
from nncore.data.yardstick import digit_outputs, known_digits
from nncore.ink.transform import CENTRED
from tests import samples as s
from tests.file_bytes import idx, saved, zipped

PICTURES, LABELS = (each[:60] for each in known_digits())
X, TURNED = PICTURES.reshape(60, 784), PICTURES.swapaxes(1, 2).reshape(60, 784)
WORDS = np.array(["zéro", "un", "deux", "trois", "quatre", "cinq", "six", "sept", "huit", "neuf"])
PNG = s.encoded(s.picture(s.ONE))


def read(data, name="data", **hints):
    return read_files({name: lambda: data}, name, Hints(**hints))


def csv(*columns):
    return saved(np.savetxt, np.column_stack(columns), fmt="%g", delimiter=",")


def hdf5(buffer, arrays):
    with h5py.File(buffer, "w") as file:
        file.update(arrays)


def version_73(words):
    """As MATLAB's `save -v7.3` lays out a sparse X and a cell of words."""
    buffer, matrix = io.BytesIO(), sparse.csc_array(TURNED.astype(float))
    with h5py.File(buffer, "w", userblock_size=512) as file:
        file.update({"X/data": matrix.data, "X/ir": matrix.indices, "X/jc": matrix.indptr})
        file["X"].attrs["MATLAB_sparse"] = len(TURNED)
        cells = file.create_dataset("y", (1, len(words)), h5py.ref_dtype)
        for number, word in enumerate(words):
            cell = file.create_dataset(f"#refs#/{number}", data=np.frombuffer(word.encode("utf-16-le"), "<u2")[:, None])
            cell.attrs["MATLAB_class"] = np.bytes_("char")
            cells[0, number] = cell.ref
    return b"MATLAB 7.3" + buffer.getvalue()[10:]


def test_the_yardstick_is_the_classic_network(classic):
    expected = classic.network.outputs(CENTRED.inputs(CENTRED.of_glyphs(PICTURES)))
    np.testing.assert_allclose(digit_outputs(PICTURES), expected, atol=1e-5)


@pytest.mark.parametrize("pixels", [X, TURNED], ids=["rows", "columns"])
@pytest.mark.parametrize(
    "labels", [LABELS, LABELS + 1, np.where(LABELS, LABELS, 10), (LABELS + 9) % 10], ids=["0", "1", "10", "9"]
)
def test_order_and_labels_are_measured_and_told(pixels, labels):
    for data in (csv(labels, pixels), saved(savemat, {"X": pixels, "y": labels})):
        contents = read(data)
        assert (contents.values == X).all()
        assert contents.labels.tolist() == LABELS.astype(str).tolist()
        assert any("column by column" in note for note in contents.notes) == (pixels is TURNED)
        assert any("the digit" in note for note in contents.notes) == (labels is not LABELS)


def test_digits_without_labels_are_turned_too():
    assert (read(csv(TURNED)).values == X).all()
    assert (read(csv(255 - TURNED)).values == 255 - X).all()


def test_corrections_win():
    contents = read(csv(LABELS + 1, TURNED), layout="rows", zero_label="0")
    assert (contents.values == TURNED).all()
    assert contents.labels.tolist() == (LABELS + 1).astype(str).tolist()
    assert read(csv(LABELS[:2] + 1, X[:2]), zero_label="1").labels.tolist() == ["5", "0"]
    with pytest.raises(nncore.InputError, match="label 0 is no digit"):
        read(csv(LABELS, X), zero_label="1")


def test_where_nothing_clearly_wins_nothing_changes():
    rings_and_dashes = LABELS < 2
    contents = read(csv(LABELS[rings_and_dashes] + 1, TURNED[rings_and_dashes]), label_column="first")
    assert (contents.values == TURNED[rings_and_dashes]).all()
    assert set(contents.labels) == {"1", "2"}
    upside_down = PICTURES[:, ::-1].reshape(60, 784)
    contents = read(csv(LABELS + 1, upside_down))
    assert (contents.values == upside_down).all()
    assert "10" in contents.labels


FORMS = {
    "-1 to 1": lambda: saved(np.savez, X=X / 127.5 - 1, y=LABELS),
    "standardised": lambda: saved(np.savez, X=(X / 255 - 0.1307) / 0.3081, y=LABELS),
    "28x28xN": lambda: saved(savemat, {"images": np.moveaxis(PICTURES, 0, 2), "labels": LABELS}),
    "28x28x1xN": lambda: saved(savemat, {"XTrain": np.moveaxis(PICTURES, 0, 2)[:, :, None], "YTrain": LABELS}),
    "version 4": lambda: saved(savemat, {"X": TURNED * 1.0, "y": LABELS * 1.0}, format="4"),
    "sparse, logical": lambda: saved(savemat, {"X": sparse.csc_array(X * 1.0), "y": np.eye(10, dtype=bool)[LABELS]}),
    "struct": lambda: saved(savemat, {"dataset": {"train": {"images": TURNED, "labels": LABELS}}}),
    "two arrays": lambda: zipped({"d/X.npy": saved(np.save, X), "d/y.npy": saved(np.save, LABELS), "README": "Hi"}),
}
WORDED = {
    "cells": lambda words: saved(savemat, {"X": TURNED, "y": words.astype(object)}, do_compression=True),
    "version 7.3": version_73,
    "HDF5": lambda words: saved(hdf5, {"train/data": X, "train/target": words.astype(object)}),
    "HDF5 bytes": lambda words: saved(hdf5, {"X": X, "y": LABELS, "classes": np.char.encode(WORDS, "utf-8")}),
}


@pytest.mark.parametrize("form", [*FORMS, *WORDED])
def test_every_form_of_the_same_arrays(form):
    contents = read(FORMS[form]() if form in FORMS else WORDED[form](WORDS[LABELS]))
    assert (contents.values == X).all()
    assert contents.labels.tolist() == (LABELS.astype(str) if form in FORMS else WORDS[LABELS]).tolist()


def test_measurements_from_minus_one_to_one_stay_a_table():
    assert read(saved(np.savez, X=np.random.default_rng(0).uniform(-1, 1, (60, 64)), y=LABELS)).is_table


def test_a_cell_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED", limits.UNPACKED._replace(most=1))
    with pytest.raises(nncore.InputError, match="after unpacking"):
        read(saved(savemat, {"s": {"X": np.zeros((1000, 200))}}, do_compression=True))


def test_labels_are_found_beside_an_array(tmp_path):
    np.save(tmp_path / "X_train.npy", X)
    np.save(tmp_path / "y_train.npy", LABELS)
    for path in (tmp_path, tmp_path / "X_train.npy"):
        assert read_path(path).labels.tolist() == LABELS.astype(str).tolist()


def test_a_network_trained_on_8_by_8_digits_reads_the_pad(tmp_path):
    x, y = load_digits(return_X_y=True)
    (tmp_path / "d.csv").write_bytes(csv(x, y))
    model = nncore.train(data=tmp_path / "d.csv", epochs=15).model
    assert [nncore.predict(model, each)[0].label for each in (s.ZERO, s.TWO, s.THREE)] == ["0", "2", "3"]


@pytest.mark.parametrize("pattern", ["./{}/{}.png", "set\\{}\\{}.png", "/{}/{}.png"])
def test_classes_in_a_zip_keep_their_names(pattern):
    names = {pattern.format(kind, n): PNG for kind in ("license_plate", "readme", "caf--") for n in (1, 2)}
    contents = read(zipped(names).replace(b"caf--", "café".encode()))  # UTF-8, but not marked so.
    assert sorted(set(contents.labels)) == ["café", "license_plate", "readme"]


def test_pictures_that_are_left_out_are_named():
    files = dict.fromkeys(["train/a/1.png", "train/b/1.png", "train/c/1.xcf", "test/9.png", "LICENSE.txt"], PNG)
    contents = read(zipped(files))
    assert contents.labels.tolist() == ["a", "b"]
    assert ["train/c/1.xcf" in contents.notes[0], "test" in contents.notes[1]] == [True, True]


def test_idx_pairs_keep_their_parts():
    parts = {"train": slice(30), "val": slice(30, 50), "t10k": slice(50, 60)}
    files = {f"{part}-images-idx3-ubyte": idx(PICTURES[rows]) for part, rows in parts.items()}
    files |= {f"{part}-labels-idx1-ubyte": idx(LABELS[rows]) for part, rows in parts.items()}
    contents = read(zipped(files))
    assert contents.split.tolist() == [UNSPLIT] * 30 + [VALIDATION] * 20 + [TEST] * 10
    assert contents.labels.tolist() == LABELS.astype(str).tolist()


@pytest.mark.parametrize("label_column", ["auto", "label"])
def test_a_contest_trains_on_its_labelled_file(label_column):
    files = {
        "contest/train.csv": "label,a,b\n" + "".join(f"{n % 2},{n * 1.5},{n % 3}\n" for n in range(12)),
        "contest/test.csv": "a,b\n" + "".join(f"{n * 2.5},{n % 3}\n" for n in range(8)),
        "contest/sample_submission.csv": "id,label\n1,0\n2,0\n",
    }
    contents = read(zipped(files), label_column=label_column)
    assert contents.split.tolist() == [UNSPLIT] * 12
    assert "Left out contest/test.csv, which has no labels." in contents.notes
    assert any("sample_submission.csv" in note for note in contents.notes)


def test_a_test_file_may_lack_a_word_and_reorder_its_columns():
    rows = "".join(f"{n * 1.5},{('red', 'blue', 'tan')[n % 3]},{n % 2}\n" for n in range(12))
    test = "label,colour,size\n" + "1,tan,7.5\n0,red,2.5\n" * 3
    contents = read(zipped({"train.csv": "size,colour,label\n" + rows, "test.csv": test}))
    assert dict(zip(contents.columns, contents.values[12], strict=True)) == {
        "size": 7.5,
        "colour=blue": 0,
        "colour=red": 0,
        "colour=tan": 1,
    }


def test_unlabelled_test_arrays_do_not_cost_the_labels():
    contents = read(saved(np.savez, x_train=X[:40], y_train=LABELS[:40], x_test=X[40:], ids=LABELS))
    assert len(contents.labels) == len(contents) == 40
    assert ["x_test" in contents.notes[0], "ids" in contents.notes[1]] == [True, True]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (zipped({"mimetype": "", "content.xml": ""}), "OpenDocument"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "Word document"),
        (saved(savemat, {"Theta1": np.ones((2, 3))}), "a network's weights"),
    ],
    ids=["ods", "docx", "weights"],
)
def test_other_files_are_called_what_they_are(data, words):
    with pytest.raises(nncore.InputError, match=words):
        read(data)


@pytest.mark.parametrize(
    "name", ["transposed.csv", "course-export.csv", "minus-one-to-one-noisy-corner.txt", "two-arrays"]
)
def test_other_peoples_layouts_score_as_upright_digits_do(shared, classic, name):
    assert nncore.evaluate(classic, shared / "files/cases" / name)["accuracy"] > 0.95
