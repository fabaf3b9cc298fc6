import jax
import numpy as np
import pytest
from flax import nnx

from jaxcode.edits import autoencoder, layouts, rows
from jaxcode.edits.autoencoder import Autoencoder
from jaxcode.edits.data import records
from jaxcode.edits.data.batches import Batches
from jaxcode.edits.edit import Edit
from jaxcode.edits.layouts.example import Example
from jaxcode.edits.models import Network
from jaxcode.edits.rows import Packer, Vocabulary
from jaxcode.edits.task import Objective
from jaxcode.training import config as configs
from jaxcode.training import sharding
from jaxcode.training.step import Stepper

EDITS = [("f(a == b);", "f(a === b);"), ("x = g(y);", "x = unseen(g(y), 1);"), ("p ? q : r;", "p ? r : q;")]
SYMBOLS = [
    *"( ) , 1 === ; = ? : x p f".split(),
    *(
        f"\0{type}"
        for type in "expression_statement call_expression arguments binary_expression assignment_expression ternary_expression".split()
    ),
]
PAIRS = [("script", "spans"), ("graph", "tree"), ("sequence", "sequence"), ("bag", "spans")]


def untrained(encoder, editor):
    config = configs.override(
        configs.load("edits/tiny"), {"model.encoder": encoder, "model.editor": editor, "model.context": 4}
    )
    rng = np.random.default_rng(0)
    graph, state = nnx.split(nnx.eval_shape(lambda: Network(config, nnx.Rngs(0))))
    state = jax.tree.map(lambda x: (0.15 * rng.normal(size=x.shape)).astype(np.float32), nnx.to_pure_dict(state))
    return Autoencoder(nnx.merge(graph, state), Vocabulary([rows.UNKNOWN, rows.STOP, *SYMBOLS]), config)


@pytest.mark.parametrize(("encoder", "editor"), PAIRS[:3])
def test_packing_and_decoding_step_by_step_change_no_probability(encoder, editor):
    model, examples = untrained(encoder, editor), [Example(Edit(*pair, "javascript", "unseen();")) for pair in EDITS]
    deltas, writers = model.deltas(examples), [layouts.EDITORS[editor](example, 4) for example in examples]
    laid = [
        writer.lay()._replace(words=rows.hashed_words(delta.words))
        for writer, delta in zip(writers, deltas, strict=True)
    ]
    packer = Packer(1, 64, 64, laid[0])
    assert [packer.add(each) for each in laid] == [0, 1, 2]
    targets = packer.finish(model.vocabulary)
    taught = np.asarray(
        autoencoder._teach(model.network, targets, np.stack([delta.vector for delta in deltas])[None])[0][0]
    )

    writer, delta, own = writers[1], deltas[1], taught[targets.owners[0] == 2]
    packer = Packer(1, 32, 32, laid[1])
    packer.add(laid[1])
    memory, cache = autoencoder._begin(model.network, packer.finish(model.vocabulary), delta.vector[None, None], 1, 32)
    referee, draft = autoencoder._Referee([writer], [delta], model.vocabulary, 128), writer.start
    step = jax.jit(autoencoder._step)
    for place, action in enumerate(writer.actions()):
        scores, cache = step((model.network.editor, memory), cache, place, referee.inputs([[draft]]))
        scores, wanted = np.asarray(scores[0, 0]), writer.extend(draft, action)
        assert np.exp(scores).sum() == pytest.approx(1, abs=1e-4)
        offers = [
            (token, referee.extend(0, draft, token, 0))
            for token in np.flatnonzero(scores > -1e6).tolist()
            if token < 148 + len(laid[1].items)
        ]
        # A word of the example is taught by its place among them, which comes last.
        same = [token for token, each in offers if each and each.last == wanted.last]
        assert scores[same[-1]] == pytest.approx(own[place], abs=2e-3)
        draft = wanted


@pytest.mark.parametrize(("encoder", "editor"), PAIRS)
def test_delta_depends_on_the_edit_and_not_on_its_company(encoder, editor):
    model, examples = untrained(encoder, editor), [Example(Edit(*pair, "javascript")) for pair in EDITS]
    together = model.vectors(examples)
    np.testing.assert_allclose(model.vectors(examples[:0:-1]), together[:0:-1], atol=1e-4)
    assert np.abs(together[0] - together[1]).max() > 1e-3


@pytest.mark.parametrize(("name", "platform"), [("default", "cuda"), ("paper", "tpu")])
def test_the_step_lowers_for_accelerators_on_a_mesh(name, platform):
    config = configs.override(
        configs.load(f"edits/{name}"), {"dtype": "bfloat16", "model.layers": 1, "mesh.fsdp": 2, "mesh.tensor": 2}
    )
    (record,) = records.make([(1, [Example(Edit(*pair, "javascript")) for pair in EDITS])])
    batches, mesh = Batches([([record], 1.0)], config, Vocabulary([rows.UNKNOWN])), sharding.make_mesh(config)
    with jax.set_mesh(mesh):
        stepper = Stepper(config, lambda rngs: Network(config, rngs), Objective(config), mesh)
        batch = jax.tree.map(lambda x: x[None], batches[0])
        assert "xbf16>" in stepper.step.trace(stepper.abstract, batch).lower(lowering_platforms=(platform,)).as_text()
