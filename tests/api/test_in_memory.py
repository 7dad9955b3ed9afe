"""Arrays and DataFrames are understood as their files are."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse
from sklearn.datasets import load_diabetes, load_digits, load_iris

import nncore
from nncore.data.bundled import mnist
from nncore.engine.gradcheck import numerical_gradient
from nncore.gradients.student import course_problem, places
from tests import samples as s

IRIS, DIGITS = load_iris(as_frame=True), load_digits()
X, Y = IRIS.data.to_numpy(), IRIS.target.to_numpy()


def labels(model, source, **corrections):
    return [reading.label for reading in nncore.predict(model, source, **corrections)]


def assert_same_run(first, second):
    one, other = (nncore.train(data=data, epochs=2) for data in (first, second))
    assert (one.model.classes, one.model.transform) == (other.model.classes, other.model.transform)
    notes, other_notes = (  # Only rows in memory get the note that they were taken for pictures.
        [note for note in run.dataset.notes if not note.startswith("Read each row")] for run in (one, other)
    )
    assert notes == other_notes
    assert np.array_equal(one.network.parameters, other.network.parameters)


@pytest.fixture(scope="module")
def mixed():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": range(60),
            "size": rng.normal(size=60).round(3),
            "count": pd.array([None, *rng.integers(9, size=59)], "Int64"),
            "share": pd.array([*rng.random(59).round(2), None], "Float64"),
            "colour": pd.Categorical(rng.choice(["red", "Red", "blue", None], 60)),
            "floor": pd.Categorical(rng.integers(3, size=60)),
            "town": pd.array(rng.choice(["Oslo", "Lima", None], 60), "string"),
            "new": rng.random(60) > 0.5,
            "paid": pd.array([None, *(rng.random(59) > 0.5)], "boolean"),
            "day": pd.date_range("2020-01-01", periods=60),
            "label": [None, *rng.choice(["yes", "no"], 59)],
        }
    )
    return frame.sample(frac=1, random_state=0)


def test_a_frame_gives_the_same_run_as_its_csv(mixed, tmp_path):
    mixed.to_csv(tmp_path / "mixed.csv", index=False)
    assert_same_run(mixed, tmp_path / "mixed.csv")
    assert_same_run((mixed.drop(columns="label"), mixed["label"]), tmp_path / "mixed.csv")
    model = nncore.train(data=mixed, epochs=2).model
    expected = nncore.predict(model, tmp_path / "mixed.csv")
    assert nncore.predict(model, mixed[mixed.columns[::-1]]) == expected
    for row in (mixed.iloc[3], mixed.iloc[[3]], mixed[list(model.transform.sources)].iloc[3].tolist()):
        assert nncore.predict(model, row)[0].confidence == pytest.approx(expected[3].confidence)


@pytest.mark.parametrize(("name", "label"), [("penguins", "species"), ("titanic", "survived"), ("mpg", "mpg")])
def test_public_tables_give_the_same_run_through_pandas(shared, name, label):
    path = shared / "files" / "tables" / f"{name}.csv"
    assert_same_run(*(nncore.load_dataset(data, label_column=label) for data in (pd.read_csv(path), path)))


@pytest.mark.parametrize(("x", "y"), [(X, Y), (DIGITS.data, DIGITS.target), (DIGITS.images, DIGITS.target)])
def test_arrays_give_the_same_run_as_their_npz(x, y, tmp_path):
    np.savez(tmp_path / "data.npz", X=x, y=y)
    assert_same_run((x, y), tmp_path / "data.npz")


@pytest.mark.parametrize(
    "pair",
    [
        (X.tolist(), Y.tolist()),
        (X, Y[:, None]),
        (X, np.eye(3)[Y]),
        (X, IRIS.target.astype("category")),
        (X, IRIS.target.astype("Int64")),
        (X, Y.astype(str)),
        (X, pd.get_dummies(Y, prefix="kind")),
        (sparse.csr_array(X), Y),
    ],
)
def test_other_forms_of_the_same_numbers(pair):
    assert_same_run(pair, (X, Y))


def test_iris_by_name_and_by_position():
    names = IRIS.target_names[Y]
    model = nncore.train(data=(IRIS.data, names), epochs=30).model
    assert nncore.evaluate(model, (X, names))["accuracy"] > 0.9
    assert nncore.evaluate(model, (IRIS.data.iloc[:, ::-1], names))["accuracy"] > 0.9
    for row in (X[0], X[:1], X[0].tolist(), tuple(X[0]), IRIS.data.iloc[0], pd.Series(X[0])):
        assert labels(model, row) == ["setosa"]
    assert labels(model, (tuple(X[0]), tuple(X[-1]))) == ["setosa", "virginica"]


def test_a_number_to_predict_and_a_single_input():
    x, y = load_diabetes(return_X_y=True)
    model = nncore.train(data=(x, y), epochs=10).model
    assert nncore.evaluate(model, (x, y))["root_mean_square_error"] < 0.85 * y.std()
    line = nncore.train(data=(pd.Series(np.linspace(0, 1, 50)), np.linspace(0, 10, 50)), hidden="none").model
    assert [reading.value for reading in nncore.predict(line, [0.2, 0.7])] == pytest.approx([2, 7], abs=0.1)


def test_a_column_that_pandas_numbered_is_meant_by_its_own_number():
    frame = pd.DataFrame(np.column_stack([X[:, 0], Y, X[:, 1:]]))
    assert nncore.train(data=frame, label_column=1, epochs=1).model.classes == ("0", "1", "2")


def test_a_named_index_is_left_out_with_a_note():
    dataset = nncore.load_dataset(IRIS.frame.set_index("sepal width (cm)"))
    assert dataset.transform.features == 3
    assert any("Left out the index, sepal width (cm)" in note for note in dataset.notes)


def test_scikit_learns_digits_in_every_form():
    model = nncore.train(data=(DIGITS.data[:1400], DIGITS.target[:1400])).model
    assert nncore.evaluate(model, (DIGITS.data[1400:], DIGITS.target[1400:]))["accuracy"] > 0.9
    expected = labels(model, DIGITS.data[:64])  # As many rows as columns, and yet not one picture.
    assert np.mean(np.array(expected) == DIGITS.target[:64].astype(str)) > 0.9
    frame = load_digits(as_frame=True).data[:64]
    for many in (DIGITS.images[:64], DIGITS.data[:64] / 16, DIGITS.images[:64].tolist(), frame):
        assert labels(model, many) == expected
    for one in (DIGITS.data[3], DIGITS.images[3], DIGITS.images[3].tolist(), DIGITS.data[3:4], frame.iloc[3]):
        assert labels(model, one) == ["3"]


def test_mnist_at_either_scale_and_in_any_shape():
    pictures, digits = (array[:30] for array in mnist()[:2])
    expected = labels("classic", pictures)
    assert np.mean(np.array(expected) == digits.astype(str)) > 0.9
    for many in (pictures / 255, pictures.reshape(30, 784), pictures[..., None], pictures[:, None], list(pictures)):
        assert labels("classic", many) == expected
    for one in (pictures[0], pictures[0] / 255, 255 - pictures[0], pictures[0].ravel(), pictures[0][..., None]):
        assert labels("classic", one) == expected[:1]


@pytest.mark.parametrize("size", [(64, 64), (100, 100), (256, 200), (90, 140)])
@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_one_picture_as_an_array_reads_as_it_does_from_pillow(size, mode):
    picture = s.picture(s.THREE).resize(size).convert(mode)
    [expected] = nncore.predict("classic", picture)
    assert expected.label == "3"
    assert nncore.predict("classic", np.asarray(picture)) == [expected]
    assert nncore.predict("classic", np.asarray(picture) / 255) == [expected]


def test_a_list_of_pillow_pictures():
    pictures, digits = (array[:20] for array in mnist()[:2])
    assert nncore.evaluate("classic", ([Image.fromarray(each) for each in pictures], digits))["accuracy"] > 0.8


def test_the_callers_data_is_neither_changed_nor_shared():
    pictures = mnist()[0][:200].copy()
    dataset = nncore.load_dataset((pictures, mnist()[1][:200]))
    assert np.array_equal(pictures, mnist()[0][:200])
    assert not np.shares_memory(dataset.train.values, pictures)


def test_no_recipe_claims_to_repeat_data_from_memory(tmp_path):
    nncore.save_model(nncore.train(nncore.preset("xor"), (X, Y), epochs=1).model, tmp_path / "iris.npz")
    [cell] = nncore.sweep({"hidden": [2]}, data=IRIS.frame, epochs=1)
    for recipe in (nncore.load_model(tmp_path / "iris.npz").recipe, cell.recipe):
        with pytest.raises(nncore.InputError, match="made in Python and is not stored"):
            nncore.train(recipe)


def test_a_name_or_a_path_stands_for_a_model(classic, tmp_path):
    path = tmp_path / "copy.npz"
    nncore.save_model("classic", path)
    assert nncore.predict(path, s.THREE) == nncore.predict(str(path), s.THREE) == nncore.predict(classic, s.THREE)
    assert nncore.check_gradient(path).passed
    assert nncore.train(start=path, epochs=1, train_size=100).history[0].validation_accuracy > 0.9


def test_a_gradient_as_an_array():
    gradient = numerical_gradient(*course_problem(3))[places("C")]
    assert nncore.check_numbers(gradient).passed
    assert nncore.check_numbers(pd.Series(gradient)).passed
    assert not nncore.check_numbers(-gradient).passed


@pytest.mark.parametrize("names", [["x3", "x1", "x4", "x2"], [3, 1, 0, 2]])
def test_numbered_columns_keep_their_order_so_that_the_frames_array_reads_alike(names):
    frame = pd.DataFrame(X, columns=names)
    model = nncore.train(data=(frame, Y), epochs=2).model
    assert nncore.predict(model, X) == nncore.predict(model, frame) == nncore.predict(model, frame.iloc[:, ::-1])
    assert nncore.predict(model, frame.iloc[0].iloc[::-1]) == nncore.predict(model, X[0])


def test_rows_with_unrelated_indexes_are_paired_as_they_stand():
    kept = IRIS.target[::2]
    assert_same_run((pd.DataFrame(X[::2]), kept), (pd.DataFrame(X[::2]), kept.reset_index(drop=True)))


@pytest.mark.parametrize("x", [X, IRIS.data])
@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (pd.get_dummies(5 * Y + 1), {"1", "6", "11"}),
        (np.array(["007", "07", "7"])[Y], {"007", "07", "7"}),
        (pd.Categorical(np.arange(150) % 30), set(map(str, range(30)))),
        ((np.arange(150) % 30).astype(str), set(map(str, range(30)))),
    ],
)
def test_classes_keep_their_names(x, y, classes):
    assert set(nncore.load_dataset((x, y)).classes) == classes


def test_guesses_and_unknown_classes_are_told(caplog):
    assert 'target="classes"' in nncore.load_dataset((X, np.arange(150) % 26)).notes[0]
    assert 'layout="table"' in nncore.load_dataset((np.random.default_rng(0).random((150, 64)), Y)).notes[0]
    assert not nncore.load_dataset((X, Y)).notes
    nncore.evaluate(nncore.train(data=(X, Y), epochs=1).model, (X, Y + 1))
    assert "The network has no class 3" in caplog.text


@pytest.mark.parametrize("y", [Y, X[:, 0] + 0.01])
def test_training_further_on_other_rows_scales_them_as_the_first(y):
    model = nncore.train(data=(IRIS.data[::2], y[::2]), epochs=5).model
    for more in (X[1::2], IRIS.data.iloc[1::2, ::-1]):
        run = nncore.train(data=(more, y[1::2]), start=model, epochs=1)
        assert run.model.transform == model.transform
        rows = nncore.load_dataset((more, y[1::2])).train.rows
        inputs, targets = run.dataset.train.arrays()
        assert inputs == pytest.approx(model.transform.of_table(X[1::2][rows]), abs=1e-5)
        if not model.classes:
            low, high = model.transform.target
            assert low + targets[:, 0] * (high - low) == pytest.approx(y[1::2][rows], abs=1e-5)


def test_strokes_as_one_array():
    assert labels("classic", np.array([[(70, 55), (205, 50), (120, 240)]])) == ["7"]


def test_read_only_and_fortran_arrays_and_frames_are_left_as_they_were(mixed):
    before = mixed.copy(deep=True)
    nncore.evaluate(nncore.train(data=mixed, epochs=1).model, mixed)
    pd.testing.assert_frame_equal(mixed, before)
    for x, y in ((X, Y), (DIGITS.data[:100], DIGITS.target[:100])):
        frozen = np.array(x, order="F")
        frozen.flags.writeable = False
        assert_same_run((frozen, y), (x, y))


def test_slices_are_results_of_the_same_kind():
    cells = nncore.sweep({"hidden": [2]}, data=(X, Y), epochs=2)
    assert cells[:1].to_frame()["hidden"].tolist() == ["2"]
    assert cells[0].history[1:].to_frame()["epoch"].tolist() == [1, 2]
    assert len(cells[0].history) == 3
    assert repr(nncore.predict("classic", DIGITS.images[:3])[:2]).startswith("<Readings of 2")
