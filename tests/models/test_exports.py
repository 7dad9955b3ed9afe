"""An export gives our answers in the program that it is for."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
from scipy.io import loadmat, savemat

import nncore
from nncore.data.bundled import course_digits, mnist
from nncore.data.readers import read_path

# As predict.m in Ng's course.
PREDICT = """
sigmoid = @(z) 1 ./ (1 + exp(-z));
h = sigmoid([ones(rows(X), 1), sigmoid([ones(rows(X), 1), X] * Theta1')] * Theta2');
[~, p] = max(h, [], 2);
"""


def test_octave_scores_the_classic_as_we_do(classic, octave, tmp_path):
    values, labels = (each[::10] for each in course_digits(*mnist()[:2]))
    by_columns = values.reshape(-1, 20, 20).swapaxes(1, 2).reshape(-1, 400) / 255
    savemat(tmp_path / "course.mat", {"X": by_columns, "y": np.where(labels, labels, 10)})
    nncore.save_model(classic, tmp_path / "classic.mat")
    octave(f"""load classic.mat; {PREDICT} scores = [mean(p == y), accuracy];
        load course.mat; raw = X; eval(prepare); {PREDICT}
        save -v7 out.mat scores p; save again.mat Theta1 Theta2 digitlab""")
    out = loadmat(tmp_path / "out.mat", squeeze_me=True)
    assert out["scores"][0] == pytest.approx(out["scores"][1])
    assert out["scores"][0] > 0.95
    ours = nncore.predict(classic, tmp_path / "course.mat")
    assert np.mean(out["p"] % 10 == [int(reading.label) for reading in ours]) > 0.99
    assert nncore.predict(nncore.load_model(tmp_path / "again.mat"), tmp_path / "course.mat")[0].label == ours[0].label


def test_octave_standardises_a_table_as_we_do(octave, tmp_path):
    x = np.random.default_rng(0).normal([500, -3], [100, 0.1], (40, 2))
    savemat(tmp_path / "marks.mat", {"X": x, "y": (x[:, 0] > 500) * 1})
    model = nncore.train(data=tmp_path / "marks.mat", epochs=20).model
    nncore.save_model(model, tmp_path / "m.mat")
    octave(f"load marks.mat; load m.mat; raw = X; eval(prepare); {PREDICT} save -v7 out.mat h")
    ours = [reading.outputs[0, 1] for reading in nncore.predict(model, tmp_path / "marks.mat")]
    np.testing.assert_allclose(loadmat(tmp_path / "out.mat")["h"].ravel(), ours, atol=1e-5)


def test_what_octave_saves_is_read(octave, tmp_path):
    pictures, labels = (each[:40] for each in mnist()[:2])
    savemat(tmp_path / "in.mat", {"images": np.moveaxis(pictures, 0, 2), "digits": labels * 1.0})
    octave("""load in.mat; X = sparse(double(reshape(images, 784, [])')); y = digits' == 1;
        labels = arrayfun(@(d) sprintf('digit %d', d), digits, 'UniformOutput', false);
        save text-stack.mat images labels; save -v7 7-stack.mat images labels;
        save text-sparse.mat X y; save -v7 7-sparse.mat X y; y = double(y); save -v4 4-sparse.mat X y;
        save -binary own.mat X y""")
    for name in ("text-stack", "7-stack", "text-sparse", "7-sparse", "4-sparse"):
        contents = read_path(tmp_path / f"{name}.mat")
        assert (contents.values == pictures.reshape(40, 784)).all(), name
        assert contents.labels.tolist() == [f"digit {n}" if "stack" in name else str(int(n == 1)) for n in labels]
    with pytest.raises(nncore.InputError, match="Octave's own binary"):
        read_path(tmp_path / "own.mat")


def test_onnx_carries_examples_that_it_reads_and_says_what_its_inputs_are(classic, tmp_path):
    nncore.save_model(classic, tmp_path / "m.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    examples = json.loads(session.get_modelmeta().custom_metadata_map["examples"])
    [outputs] = session.run(None, {"inputs": np.array(examples["inputs"], np.float32)})
    assert np.mean(outputs.argmax(axis=1) == examples["labels"]) >= 0.9
    assert "centred" in onnx.load(tmp_path / "m.onnx").doc_string
