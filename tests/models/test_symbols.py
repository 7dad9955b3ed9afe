import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.io import loadmat

import nncore
from benchmarks.symbols import accuracies
from nncore.cli.training import sweep, train
from nncore.ink.drawing import glyphs_of
from nncore.ink.transform import CENTRED, SYMBOL
from nncore.models.teaching import Taught, teach
from nncore.training.advice import symptom
from tests import samples as s
from tests.ink import photos
from tests.symbols import SHAPES, drawn, write_symbols


@pytest.fixture(scope="module")
def three_each(tmp_path_factory):
    return write_symbols(tmp_path_factory.mktemp("symbols") / "symbols.jsonl", 3)


@pytest.fixture(scope="module")
def run(three_each):
    return nncore.train(data=three_each)


@pytest.mark.parametrize("name", SHAPES)
def test_each_symbol_is_read_as_one_from_strokes_and_from_pictures(run, name):
    for seed in range(10, 20):
        assert nncore.predict(run.model, drawn(name, seed))[0].label == name
    picture = s.picture(drawn(name, 10))
    assert nncore.predict(run.model, picture)[0].label == name
    rng, glyph = np.random.default_rng(0), glyphs_of(drawn(name, 10), whole=True)[0]
    photo = photos.photo(photos.plain(rng), photos.written(glyph, 6 * len(glyph)), rng)
    assert nncore.predict(run.model, photo)[0].label == name


@pytest.mark.parametrize("distance", [30, 60, 100])
def test_dots_far_from_the_rest_stay_in_the_frame(distance):
    strokes = [np.array(stroke, float) for stroke in ([(0, 0), (100, 0)], [(50, -distance)], [(50, distance)])]
    rows = SYMBOL.of_glyphs(glyphs_of(strokes, whole=True)).reshape(20, 20).max(axis=1)
    assert min(rows[:6].max(), rows[-6:].max()) >= rows.max() / 3


def test_letters_from_three_drawings_each(shared):
    same, others = accuracies(shared / "drawings/writers.jsonl.gz", choices=1)
    assert same >= 0.98
    assert others >= 0.84


def test_digits_keep_their_transform_unless_the_file_calls_them_symbols(tmp_path):
    for extra, transform in (({}, CENTRED), ({"symbol": True}, SYMBOL)):
        lines = [json.dumps({"label": n % 2, "strokes": SHAPES["/|"[n % 2]], **extra}) for n in range(4)]
        (tmp_path / "d.jsonl").write_text("\n".join(lines))
        assert nncore.load_dataset(tmp_path / "d.jsonl").transform == transform
    assert nncore.load_dataset(tmp_path / "d.jsonl", frame="centred").transform == CENTRED


def test_no_copy_of_a_held_out_drawing_is_trained_on(tmp_path):
    file = write_symbols(tmp_path / "s.jsonl", 6)
    before, lines = nncore.load_dataset(file), file.read_text().splitlines()
    assert (len(before.validation), len(before.test)) == (10, 0)
    assert len(before.train) > 1000
    for row in before.validation.rows:
        lines[row] = json.dumps(json.loads(lines[row]) | {"strokes": [[[0, 0], [9, 5], [0, 9]]]})
    file.write_text("\n".join(lines))
    after = nncore.load_dataset(file)
    assert np.array_equal(before.train.arrays()[0], after.train.arrays()[0])
    assert not np.array_equal(before.validation.arrays()[0], after.validation.arrays()[0])


def test_three_of_each_give_no_score(run):
    assert "too few drawings to validate" in run.dataset.notes[0]
    assert set(range(30)) <= set(run.dataset.train.rows)
    assert {(point.validation_cost, point.validation_accuracy) for point in run.history} == {(None, None)}
    assert symptom(run) is None
    with pytest.raises(nncore.InputError, match="Early stopping needs validation"):
        nncore.train(data=run.dataset, patience=3)


def test_a_score_needs_two_classes_and_says_how_many_it_leaves_out(tmp_path):
    def dataset(counts):
        parts = [write_symbols(tmp_path / "s.jsonl", count, [name]).read_text() for name, count in counts.items()]
        (tmp_path / "s.jsonl").write_text("\n".join(parts))
        return nncore.load_dataset(tmp_path / "s.jsonl")

    assert len(dataset({"/": 30, "|": 2}).validation) == 0
    assert "its score says nothing: 1." in dataset({"/": 30, "|": 10, "=": 2}).notes[1]


def test_the_command_line_shows_no_score_and_no_best(three_each):
    options = ["--data", str(three_each), "--epochs", "1"]
    summary = json.loads(CliRunner().invoke(train, [*options, "--json", "--test"]).stdout)
    assert [summary[f"{part}_{name}"] for part in ("validation", "test") for name in ("cost", "accuracy")] == [None] * 4
    result = CliRunner().invoke(sweep, [*options, "--vary", "lambda=0"])
    assert result.exit_code == 0
    assert "train_cost" in result.stdout
    assert "validation" not in result.stdout
    assert "no best combination" in result.stderr


def test_a_symbol_of_several_pieces_can_be_taught(run):
    wide_apart = [np.array([(40.0, 40), (40, 240)]), np.array([(240.0, 40), (240, 240)])]
    assert nncore.predict(run.model, wide_apart)[0].label != "÷"
    assert nncore.predict(teach(run.model, [Taught(wide_apart, "÷")], run.dataset), wide_apart)[0].label == "÷"


@pytest.mark.parametrize("ending", ["npz", "mat", "onnx"])
def test_a_saved_network_reads_as_before(run, tmp_path, ending):
    nncore.save_model(run.model, tmp_path / f"m.{ending}")
    models = run.model, nncore.load_model(tmp_path / f"m.{ending}")
    before, after = (nncore.predict(model, drawn("smile", 9))[0] for model in models)
    np.testing.assert_allclose(after.outputs, before.outputs, atol=1e-4)


@pytest.mark.parametrize("name", ["/", "smile"])
def test_octave_prepares_a_symbol_as_we_do(run, octave, tmp_path, name):
    [glyph] = glyphs_of(drawn(name, 9), whole=True)
    square = np.pad(glyph, [(0, 60 - side) for side in glyph.shape])
    np.savetxt(tmp_path / "raw.txt", square.T.reshape(1, -1) / 255)
    nncore.save_model(run.model, tmp_path / "m.mat")
    octave("load m.mat; load raw.txt; eval(prepare); save -v7 out.mat X")
    theirs = loadmat(tmp_path / "out.mat")["X"].reshape(20, 20).T / SYMBOL.gain
    np.testing.assert_allclose(theirs.ravel(), SYMBOL.of_glyphs([square])[0], atol=1.01)


def test_a_version_2_model_still_opens():
    model = nncore.load_model(Path(__file__).parents[1] / "fixtures/model-v2.npz")
    assert [nncore.predict(model, drawn(name, 9))[0].label for name in "/|="] == list("/|=")
