import jax
import numpy as np
import pytest

from jaxcode import contrastive
from jaxcode.edits import autoencoder, serving
from jaxcode.edits.edit import Edit
from jaxcode.edits.layouts import spans
from jaxcode.edits.layouts.example import Example
from jaxcode.edits.rows import Packer
from jaxcode.syntax import languages
from jaxcode.syntax.subwords import Subwords
from jaxcode.training import export


@pytest.fixture
def served(jaxcode, tmp_path):
    def load(model):
        path = tmp_path / "model.bin"
        assert jaxcode("export", model, path, "--stablehlo")[0] == 0
        loaded = jax.export.deserialize(bytearray(path.read_bytes()))
        assert set(loaded.platforms) == {"cpu", "cuda", "tpu"}
        return loaded

    return load


def test_the_code_encoder_gives_the_librarys_vectors(served):
    codes, loaded = ["function f(a) { return a + 1; }", "const g = () => h(1, 2, 3);"], served("code")
    runs = [Subwords.load(export.find("code")).encode(code, languages.JAVASCRIPT) for code in codes]
    ids = np.stack([np.pad(run, (0, loaded.in_avals[0].shape[1] - len(run))) for run in runs]).astype(np.int32)
    np.testing.assert_allclose(loaded.call(ids, np.int32(list(map(len, runs)))), contrastive.embed(codes), atol=1e-4)


def test_the_edit_encoder_gives_the_librarys_deltas(served):
    model, example = autoencoder.load(), Example(Edit("f(a);", "g(a, 1);", "javascript"))
    packer = Packer(1, serving.ITEMS, serving.STEPS, seed := spans.seed(example))
    packer.add(seed)
    np.testing.assert_allclose(
        served("edits").call(*packer.finish(model.vocabulary))[0, 0], model.vectors([example])[0], atol=1e-3
    )


def test_the_synthesiser_gives_a_distribution_for_each_token(served, refused):
    loaded = served("fill")
    scores = loaded.call(*(np.ones((3, *each.shape[1:]), each.dtype) for each in loaded.in_avals))
    np.testing.assert_allclose(np.exp(scores).sum(-1), 1, rtol=1e-4)
    assert "no StableHLO form" in refused("export", "names", "x", "--stablehlo")
