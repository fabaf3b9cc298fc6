import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from flax import nnx
from jax.sharding import AbstractDevice, AbstractMesh, AxisType

from jaxcode.synthesis import models, synthesiser
from jaxcode.synthesis.config import VARIANTS
from jaxcode.synthesis.data import records
from jaxcode.synthesis.data.batches import Batches
from jaxcode.synthesis.data.sampler import Sample, Settings
from jaxcode.synthesis.language import parse
from jaxcode.synthesis.models import recurrence
from jaxcode.synthesis.synthesiser import Synthesiser
from jaxcode.synthesis.task import Objective
from jaxcode.training import config as configs
from jaxcode.training import sharding
from jaxcode.training.step import Stepper

VOCABULARY = records.vocabulary_of("paper")
ROWS = [("Ann Lee 7",), ("Bo Kay 42",), ("Cy Du 9",), ("Di Orr 15",), ("Ed Fox 3",)]
PROGRAMS = list(
    map(parse, ["GetToken(Word, 2)", "GetToken(Number, 1) + '!'", "SubStr(1, 2).ToCase('upper')", "GetToken(Word, 1)"])
)
SAMPLES = [
    Sample(program, [(row, program(row)) for row in ROWS[:count]], [(ROWS[4], program(ROWS[4]))])
    for program, count in zip(PROGRAMS, (1, 3, 2, 2), strict=True)
]


def batch_for(config):
    rows = records._rows([records._encode(sample, Settings(language="paper")) for sample in SAMPLES])
    batches = Batches([records._record(rows)], config)
    whole = jax.tree.map(lambda *arrays: np.concatenate(arrays), *(batches[number] for number in range(16)))
    distinct = np.unique(whole.targets[:, 0, 0], return_index=True)[1]
    return jax.tree.map(lambda array: array[np.resize(distinct, config.batch_size)], whole)


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_variant_memorises_and_then_answers_alike_in_any_order(variant, monkeypatch):
    monkeypatch.setattr(synthesiser, "_WIDTHS", (16,))
    changes = {"model.variant": variant, "batch_size": 2, "model.encoder_layers": 1}
    config = configs.override(
        configs.load("synthesis/tiny"), changes | {"data.max_input": 12, "data.max_output": 6, "data.max_tokens": 6}
    )
    graph, shapes = nnx.split(nnx.eval_shape(lambda: models.build(config, VOCABULARY, nnx.Rngs(0))))
    rng, batch, optimizer = np.random.default_rng(0), batch_for(config), optax.adam(1e-2)
    params = jax.tree.map(lambda x: rng.normal(0, 0.2, x.shape).astype(np.float32), shapes)

    @jax.jit
    def train(params):
        def step(state, _):
            loss, gradients = jax.value_and_grad(lambda p: Objective().loss(nnx.merge(graph, p), (), batch, None).loss)(
                state[0]
            )
            updates, moments = optimizer.update(gradients, state[1])
            return (optax.apply_updates(state[0], updates), moments), loss

        return jax.lax.scan(step, (params, optimizer.init(params)), length=250)

    (params, _), losses = train(params)
    assert losses[-1] < 0.1
    network = Synthesiser(nnx.merge(graph, params), VOCABULARY, config)
    tasks = [sample.shown for sample in SAMPLES] + [SAMPLES[1].shown[::-1] + SAMPLES[1].shown[:1]]
    if variant == "induction":
        assert network.induce([(task, ROWS[4]) for task in tasks]) == ["Fox", "3!", "ED", "Ed", "3!"]
        return
    proposals = network.propose(tasks, 4, prune=False, keep=4)
    assert [own[0].hypothesis for own in proposals] == [*PROGRAMS, PROGRAMS[1]] == network.synthesise(tasks, 4)
    scores = [score for score, _ in proposals[1]]
    np.testing.assert_allclose([score for score, _ in proposals[4]], scores, atol=1e-3)
    if variant in ("attention_b", "transformer"):  # the cached steps agree with the whole pass
        np.testing.assert_allclose(network.score(tasks[1], [each for _, each in proposals[1]]), scores, atol=1e-3)


def test_the_recurrence_has_the_gradients_of_autodiff():
    rng = np.random.default_rng(0)

    def normal(*shape):
        return rng.normal(0, 0.5, shape).astype(np.float32)

    masks = [np.arange(size) < np.array([[2], [size], [1]]) for size in (5, 6)]
    real = np.arange(7)[:, None] < np.array([7, 3, 5])
    arguments = (
        (normal(4, 4), normal(8, 4), normal(12, 16)),
        [normal(3, 5, 4), normal(3, 6, 4)],
        (normal(3, 4), normal(3, 4)),
        normal(7, 3, 24),
    )

    def gradients(run):
        def loss(weights, sources, state, fed):
            h, last = run(weights, tuple(map(recurrence.Source, sources, masks)), recurrence.State(*state), fed, real)
            return jnp.sin(h).sum() + jnp.square(last.c).sum() + last.h.sum()

        return jax.tree.leaves(jax.jit(jax.grad(loss, range(4)))(*arguments))

    for ours, plain in zip(gradients(recurrence.recur), gradients(lambda *x: recurrence.scan(*x)[0]), strict=True):
        np.testing.assert_allclose(ours, plain, atol=1e-4)


@pytest.mark.parametrize(
    ("platform", "variant"), [("cuda", "attention_b"), ("tpu", "attention_c"), ("cuda", "transformer")]
)
def test_the_step_lowers_for_accelerators_in_bfloat16(platform, variant):
    config = configs.override(
        configs.load("synthesis/tiny"), {"model.variant": variant, "dtype": "bfloat16", "remat": True}
    )
    device = AbstractDevice("TPU v5 lite" if platform == "tpu" else "NVIDIA H100", 1, platform)
    mesh = AbstractMesh(
        (1, 2, 2, 2), ("slices", "data", "fsdp", "tensor"), (AxisType.Auto,) * 4, abstract_device=device
    )
    placed = sharding.of_batches(mesh)
    batch = jax.tree.map(lambda x: jax.ShapeDtypeStruct((1, *x.shape), x.dtype, sharding=placed), batch_for(config))
    with jax.sharding.use_abstract_mesh(mesh):
        stepper = Stepper(config, lambda rngs: models.build(config, VOCABULARY, rngs), Objective(), mesh)
        assert "xbf16>" in stepper.step.trace(stepper.abstract, batch).lower(lowering_platforms=(platform,)).as_text()
