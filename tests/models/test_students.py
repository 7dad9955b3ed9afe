"""Networks that were trained and saved by other people's code."""

import io
import pickle
import zipfile

import h5py
import numpy as np
import onnx
import pytest
from click.testing import CliRunner
from scipy.io import savemat
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier

import nncore
from nncore.cli import digitlab
from nncore.data.bundled import mnist
from tests import samples as s

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(scope="module")
def digits():
    pictures, labels, _ = mnist()
    return pictures[2000:6000].reshape(-1, 784).astype(np.float32), labels[2000:6000]


def fitted(x, y, activation="logistic"):
    return MLPClassifier((20,), activation, max_iter=12, learning_rate_init=0.005, random_state=0).fit(x, y)


@pytest.fixture(scope="module")
def theirs(digits):
    return fitted(digits[0] / 255, digits[1])


def answers(model, pixels):
    return model.network.outputs(model.transform.inputs(pixels)).argmax(axis=1)


def save(path, arrays):
    savemat(path, arrays) if path.suffix == ".mat" else np.savez(path, **arrays)
    return path


def thetas(w, b, v, c):
    return {"Theta1": np.c_[b, w], "Theta2": np.c_[c, v]}


def course(w, b, v, c):
    return thetas(w.reshape(-1, 28, 28).swapaxes(1, 2).reshape(-1, 784), b, np.roll(v, -1, 0), np.roll(c, -1))


def cells(*arrays):
    return np.array([*arrays, None], object)[:-1]


SAVED = {
    "columns.npz": lambda w, b, v, c: {"W1": w, "b1": b[:, None], "W2": v, "b2": c[:, None]},
    "rows.mat": lambda w, b, v, c: {"w1": w.T, "b1": b[None], "w2": v.T, "b2": c[None]},
    "with-the-rest.npz": lambda w, b, v, c: {"dW1": 0 * w, "dW2": 0 * v, "W1": w, "W2": v, "b1": b, "b2": c},
    "torch.npz": lambda w, b, v, c: {"fc1.weight": w, "fc1.bias": b, "out.weight": v, "out.bias": c},
    "keras.npz": lambda w, b, v, c: {"arr_0": w.T, "arr_1": b, "arr_2": v.T, "arr_3": c},
    "words.npz": lambda w, b, v, c: {"w_output": v, "b_output": c, "w_hidden": w, "b_hidden": b},
    "struct.mat": lambda w, b, v, c: {"net": {"W": cells(w, v), "b": cells(b, c)}},
    "python-thetas.mat": thetas,
    "course.npz": course,
    "biases-last.npz": lambda w, b, v, c: {"W1": np.c_[w, b], "W2": np.c_[v, c]},
    "octave-unrolled.mat": lambda *p: {"nn_params": np.concatenate([t.ravel("F") for t in course(*p).values()])},
    "numpy-unrolled.npz": lambda *p: {"nn_params": np.concatenate([t.ravel() for t in thetas(*p).values()])},
}


def parts(theirs):
    return theirs.coefs_[0].T, theirs.intercepts_[0], theirs.coefs_[1].T, theirs.intercepts_[1]


@pytest.mark.parametrize("name", SAVED)
def test_weights_give_their_own_answers_however_they_were_saved(digits, theirs, tmp_path, name):
    model = nncore.load_model(save(tmp_path / name, SAVED[name](*parts(theirs))))
    outputs = model.network.outputs(model.transform.inputs(digits[0]))
    np.testing.assert_allclose(outputs, theirs.predict_proba(digits[0] / 255), atol=1e-4)
    assert "MNIST digits right" in model.notes[0]
    assert ("dW1" in model.notes[-1]) == (name == "with-the-rest.npz")


@pytest.mark.parametrize(
    ("activation", "gain", "offset", "words"),
    [("relu", 1 / 255, 0, "0 to 1; relu"), ("tanh", 1 / 255 / 0.3081, -0.1307 / 0.3081, "standardised; tanh")],
)
def test_the_scale_and_the_activation_are_found(digits, tmp_path, activation, gain, offset, words):
    x = digits[0] * gain + offset
    theirs = fitted(x, digits[1], activation)
    model = nncore.load_model(save(tmp_path / "w.npz", SAVED["columns.npz"](*parts(theirs))))
    assert words in model.notes[0]
    assert np.mean(answers(model, digits[0]) == theirs.predict(x)) > 0.999


def test_a_square_number_of_hidden_units_is_not_taken_for_a_picture(theirs, tmp_path):
    w, _, v, _ = parts(theirs)
    wih, who = np.pad(w, ((0, 80), (0, 0))), np.pad(v, ((0, 0), (0, 80)))  # Rashid's names, and no biases.
    assert nncore.load_model(save(tmp_path / "w.npz", {"who": who, "wih": wih})).shape == "784-100-10"
    with pytest.raises(nncore.InputError, match="not those of a plain digit network"):
        nncore.load_model(save(tmp_path / "w.npz", {"conv.weight": np.ones((4, 1, 3, 3)), "fc.weight": who}))


def test_a_network_for_8_by_8_digits_reads_them(tmp_path):
    x, y = load_digits(return_X_y=True)
    theirs = fitted(x, y, "relu")
    model = nncore.load_model(save(tmp_path / "w.npz", SAVED["columns.npz"](*parts(theirs))))
    assert nncore.evaluate(model, save(tmp_path / "d.npz", {"X": x, "y": y}))["accuracy"] > theirs.score(x, y) - 0.03
    assert "fill their frame" in model.notes[-1]


def test_corrections_win_and_the_command_tells_what_it_found(digits, theirs, tmp_path):
    path = save(tmp_path / "w.npz", thetas(*parts(theirs)))
    model = nncore.load_model(path, layout="rows", zero="last", scale="0..1", activation="sigmoid")
    assert np.mean(answers(model, digits[0]) == (theirs.predict(digits[0] / 255) + 1) % 10) > 0.999
    result = CliRunner().invoke(
        digitlab, ["export", str(tmp_path / "m.npz"), "--model", str(path), "--model-activation", "gelu"]
    )
    assert "gelu neurons" in result.stderr
    back = nncore.load_model(tmp_path / "m.npz")
    assert (back.recipe.activation, back.notes) == ("gelu", ())
    with pytest.raises(nncore.InputError, match="nothing to correct"):
        nncore.load_model(tmp_path / "m.npz", layout="columns")
    with pytest.raises(nncore.InputError, match="scale must be one of"):
        nncore.load_model(path, scale="big")


def test_untrained_thetas_keep_the_course_layout_with_a_warning(tmp_path):
    rng = np.random.default_rng(0)
    arrays = {"Theta1": rng.uniform(-0.12, 0.12, (25, 401)), "Theta2": rng.uniform(-0.12, 0.12, (10, 26))}
    model = nncore.load_model(save(tmp_path / "w.mat", arrays))
    assert model.suits(nncore.load_dataset("ng"))
    assert "by columns" in model.notes[0]
    assert "a guess" in model.notes[1]


@pytest.mark.parametrize("name", ["python-thetas.mat", "own-weights.npz"])
def test_weak_networks_are_still_read_the_right_way(shared, name):
    cases = shared / "files/cases"
    assert nncore.evaluate(nncore.load_model(cases / name), cases / "upright.csv")["accuracy"] == 1


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def torch_file(buffer):
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("model/data.pkl", pickle.dumps({}))


def keras_file(buffer):
    with h5py.File(buffer, "w") as file:
        file["model_weights/dense/kernel"] = np.ones((784, 10))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (pickle.dumps({"W1": 1}), "Python pickle"),
        (written(torch_file), "PyTorch"),
        (written(keras_file), "Keras"),
        (onnx.helper.make_model(onnx.helper.make_graph([], "g", [], [])).SerializeToString(), "another program"),
        (written(lambda file: np.savez(file, X=np.ones((10, 784)), y=np.arange(10))), "no network's weights"),
        (written(lambda file: np.savez(file, W1=np.ones((5, 4)), W2=np.ones((3, 5)))), r"W1 \(5×4\)"),
        (written(lambda file: np.save(file, {"W1": 1})), "pickled"),
        (s.encoded(s.picture(s.ONE)), "a picture"),
        (b"# weights\n1,2,3\n", "text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_read_is_called_what_it_is(tmp_path, data, words):
    (tmp_path / "model.bin").write_bytes(data)
    with pytest.raises(nncore.InputError, match=words):
        nncore.load_model(tmp_path / "model.bin")


def test_our_own_onnx_opens_whole(classic, tmp_path):
    nncore.save_model(classic, tmp_path / "m.onnx")
    back = nncore.load_model(tmp_path / "m.onnx")
    assert (back.recipe, back.classes, back.transform) == (classic.recipe, classic.classes, classic.transform)
    assert (back.network.parameters == classic.network.parameters).all()
