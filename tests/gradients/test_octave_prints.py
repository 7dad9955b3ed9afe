"""Gradients as real Octave prints them."""

import itertools

import pytest
from scipy.io import savemat

import nncore
from tests.gradients.homework import gradients

FORMATS = ["short", "long", "short e", "short g", "long g", "short eng", "short; format compact"]
PRINTS = ["grad", "grad'", "disp(grad')", "disp([right grad])", "A, B", "disp(A); disp(B)", "J = 2.1009, A', B'"]


@pytest.mark.parametrize(("l2", "mistake"), [(0, ""), (3, ""), (0, "missing-slope"), (3, "penalised-bias")])
def test_every_format(octave, tmp_path, l2, mistake):
    savemat(tmp_path / "in.mat", dict(zip("ABCD", gradients(l2, mistake) + gradients(l2), strict=True)))
    ways = list(itertools.product(FORMATS, ["false", "true"], PRINTS))
    statements = [
        f"format; format {form}; fixed_point_format({scaled}); {show}, disp('#')" for form, scaled, show in ways
    ]
    (tmp_path / "show.m").write_text("\n".join(statements))
    octave(
        "load in.mat; grad = [A(:); B(:)]; right = [C(:); D(:)];"
        "f = fopen('out', 'w'); fputs(f, evalc('show')); fclose(f);"
    )
    output = (tmp_path / "out").read_text()
    assert "Columns 1 through" in output and " *\n" in output
    for text in output.split("#")[:-1]:
        report = nncore.check_numbers(text)
        assert (report.passed, report.diagnosis, report.l2) == (not mistake, mistake or None, l2), text
