"""The whole step of `contrastive/paper` lowers for accelerators, here on a CPU."""

import jax
import numpy as np
import pytest
from jax._src.cudnn import fused_attention_stablehlo as cudnn
from jax.sharding import AbstractDevice, AbstractMesh, AxisType

from jaxcode.contrastive import batches
from jaxcode.contrastive.model import CodeEncoder
from jaxcode.contrastive.objectives import Objective
from jaxcode.nn import axes
from jaxcode.syntax.subwords import Subwords
from jaxcode.training import config as configs
from jaxcode.training import sharding
from jaxcode.training.step import Stepper


@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 2, 2)], ids=["one device", "eight"])
@pytest.mark.parametrize(
    ("platform", "changes", "expected"),
    [
        ("cuda", {"model.attention": "cudnn"}, "__cudnn$fmhaScaleBiasSoftmaxBackward"),
        ("cuda", {"model.attention": "cudnn_packed"}, "__cudnn$fmhaSoftmaxBackward"),
        ("cuda", {"model.encoder": "lstm"}, "stablehlo.while"),
        ("tpu", {"model.attention": "splash"}, "tpu_custom_call"),
    ],
)
def test_the_step_lowers(platform, changes, expected, shape, monkeypatch):
    monkeypatch.setattr(cudnn, "check_cudnn_version", lambda: 91200)
    monkeypatch.setattr(cudnn, "check_compute_capability", lambda capability: True)
    config = configs.override(configs.load("contrastive/paper"), changes | {"dtype": "bfloat16", "model.layers": 2})
    names, types, shape = axes.ALL, (AxisType.Auto,) * 4, (1, *shape)
    if platform == "tpu":
        mesh = AbstractMesh(shape, names, types, abstract_device=AbstractDevice("TPU v5 lite", 1, "tpu"))
    else:  # cuDNN's calls lower only for a mesh of devices, of whatever kind
        mesh = jax.make_mesh(shape, names, types, devices=jax.devices()[: np.prod(shape)])
    subwords = Subwords.train({"a": 1}, 512)
    batch = batches.pack([(0, np.ones(9), np.ones(9))], config.batch_size, config.row_length, 512)
    batch = jax.tree.map(
        lambda x: jax.ShapeDtypeStruct((1, *x.shape), x.dtype, sharding=sharding.of_batches(mesh)), batch
    )
    with jax.sharding.use_abstract_mesh(mesh.abstract_mesh):
        stepper = Stepper(config, lambda rngs: CodeEncoder(config, subwords, rngs), Objective(config), mesh)
        text = stepper.step.trace(stepper.abstract, batch).lower(lowering_platforms=(platform,)).as_text()
    assert expected in text and "xbf16>" in text
