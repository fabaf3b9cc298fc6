import json
import math

import jax
import jax.numpy as jnp
import pytest

from jaxcode.nn import axes
from jaxcode.training import config as configs
from jaxcode.training import costs, planning, topologies

GOLDEN = {
    "body/blocks/0/down/kernel": "128/tensor x 64/fsdp",
    "body/blocks/0/out/kernel": "64/tensor x 64/fsdp",
    "body/blocks/0/qkv/kernel": "64/fsdp x 192/tensor",
    "body/blocks/0/up/kernel": "64/fsdp x 128/tensor",
    "head/layers/0/kernel": "64/fsdp x 64",
    "head/layers/2/kernel": "64/fsdp x 32",
    "places/embedding": "128/fsdp x 64",
    "tokens/embedding": "1024/fsdp x 64",
}


def plan(system, topology="v5e-8", **changes):
    return planning.plan(configs.override(configs.load(f"{system}/tiny"), changes), topologies.named(topology))


def test_the_shardings_are_these(jaxcode):
    code, out, _ = jaxcode(
        "plan", "contrastive/tiny", "--topology", "2xv4-8", "--json", "--config.mesh.fsdp=2", "--config.mesh.tensor=2"
    )
    found = json.loads(out)
    assert (code, found["mesh"]) == (0, {"slices": 2, "data": 1, "fsdp": 2, "tensor": 2})
    assert {name: how for name, how in found["shardings"].items() if "/" in how} == GOLDEN
    assert found["sent_bytes"]["all-gather"] > 0 and 0 < found["compute_seconds"] < found["seconds"]


def moved(found):
    """The most numbers that one collective other than a sum gives a device."""
    return max(
        (math.prod(shape) for each in found.collectives if each.kind != "all-reduce" for shape in each.shapes),
        default=0,
    )


@pytest.mark.parametrize("system", ["contrastive", "edits", "synthesis"])
def test_no_step_gathers_a_batch_or_its_activations(system):
    rows = 1024
    found = plan(system, "h100-8", batch_size=rows, parts=8)
    # The contrast needs each function's vector everywhere, and nothing else may grow with the batch.
    vectors = rows * 8 * configs.load("contrastive/tiny").model.projection * (system == "contrastive")
    summed = max(math.prod(shape) for each in found.collectives for shape in each.shapes)
    assert moved(found) <= vectors and summed <= max(vectors, found.parameters)


def test_a_gathered_activation_would_be_seen(monkeypatch):
    constrain = axes.constrain
    monkeypatch.setattr(axes, "constrain", lambda x, *spec: constrain(constrain(x, *spec) * 2) if x.ndim == 3 else x)
    assert (
        moved(plan("contrastive", batch_size=1024, parts=8)) >= 1024 * configs.load("contrastive/tiny").row_length * 64
    )


def test_what_cannot_work_is_said(jaxcode, refused, monkeypatch):
    assert "must be a multiple of mesh.data times mesh.fsdp (256)" in refused(
        "plan", "edits/tiny", "--topology", "v5e-256"
    )
    assert "not a topology" in refused("plan", "edits/tiny", "--topology", "v9-8")
    monkeypatch.setitem(topologies.CHIPS, "v5e", topologies.CHIPS["v5e"]._replace(gibibytes=1e-4))
    code, _, err = jaxcode("plan", "synthesis/tiny", "--topology", "v5litepod-1")
    assert code == 1 and "won't fit" in err


def test_measuring_runs_the_step(jaxcode):
    assert json.loads(jaxcode("plan", "contrastive/tiny", "--measure", "--json")[1])["seconds"] > 0


def test_costs_count_every_trip_of_a_loop():
    mesh = jax.make_mesh((8,), ("x",), (jax.sharding.AxisType.Auto,))
    rows, whole = (jax.sharding.NamedSharding(mesh, jax.P(*spec)) for spec in (["x"], []))

    def repeated(x):
        return jax.lax.scan(
            lambda w, _: (jax.lax.with_sharding_constraint(x.T @ (x @ w), whole), None), jnp.eye(4), length=5
        )[0]

    step = jax.jit(repeated, in_shardings=rows).trace(jnp.ones((16, 4)))
    assert costs.flops(step.jaxpr.jaxpr) == 5 * 2 * (2 * 16 * 4 * 4)
    assert costs.sent(costs.collectives(step.lower().compile().as_text())) == {"all-reduce": 5 * 2 * 16 * 4}
