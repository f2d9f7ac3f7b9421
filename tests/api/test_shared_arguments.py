"""Arguments that are defined once work, and are documented, wherever they make sense."""

import ast
import inspect
import re
from pathlib import Path

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import glmreport as gr
from tests.samples import study

DATA = study()
FUNCTIONS = [name for name in gr.__all__ if inspect.isfunction(getattr(gr, name))]


@pytest.fixture(scope="module")
def model():
    return gr.fit("score ~ x * t + g * t", DATA, "linear", ci="delta")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_names_and_explains_every_argument(name):
    function = getattr(gr, name)
    documented = inspect.getdoc(function).partition("Parameters\n")[2].partition("Examples\n")[0]
    headings = re.findall(r"\w+", " ".join(re.findall(r"(?m)^\S.*", documented)))
    parameters = inspect.signature(function).parameters
    assert "options" not in parameters
    assert [own for own in parameters if own not in headings] == []
    if model := parameters.get("model"):
        assert "Model" in str(model.annotation)


def test_editors_see_the_same_names():
    stub = ast.parse(Path(gr.__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    *imports, names = stub.body
    homes = {own.name: line.module for line in imports for own in line.names}
    assert sorted(homes) == sorted(ast.literal_eval(names.value)) == sorted(gr.__all__)
    assert all(getattr(gr, name).__module__.startswith(home) for name, home in homes.items())


def test_a_keyword_that_makes_no_sense_is_refused(model):
    with pytest.raises(TypeError, match=r"qoi_table\(\) got an unexpected keyword.*'adjust'"):
        gr.qoi_table(model, "x", adjust="holm")


def test_by_is_at_with_the_usual_values(model):
    both = {"t": [0, 1]}
    assert_frame_equal(gr.contrasts(model, "g", by="t"), gr.contrasts(model, "g", at=both))
    assert_frame_equal(gr.slopes(model, "x", by="t"), gr.slopes(model, "x", at=both))
    found = gr.predictions(model, both, by="x")
    assert found.x.unique() == pytest.approx(DATA.x.mean() + DATA.x.std() * np.array([-1, 0, 1]))


def test_across_gives_the_product_term_of_a_linear_model(model):
    product = gr.coefficients(model).set_index("term").loc["x:t"]
    slope = gr.slopes(model, "x", across="t").iloc[0]
    assert slope.to_numpy() == pytest.approx(product.to_numpy(), rel=1e-5)
    figure = gr.contrast_plot(model, "x", across="t")
    assert figure.data.estimate.to_numpy() == pytest.approx(product.estimate)
    assert figure.labels.y.startswith("Second difference")
    text = gr.inline(model, "x", [0, 1], across="t", interval=False)
    assert str(text) == f"{product.estimate:.2f}".replace("-", "−")


def test_slopes_can_be_adjusted(model):
    found = gr.slopes(model, "x", by="t", adjust="holm")
    assert found.p_holm.min() == pytest.approx(2 * found.p_value.min())
