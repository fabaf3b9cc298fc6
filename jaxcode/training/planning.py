"""A config's step on a pod that isn't here: compiled for as many simulated devices, and costed by the pod's figures."""

import math
import time
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import AbstractDevice, AbstractMesh, AxisType, Mesh, NamedSharding, PartitionSpec
from ml_collections import ConfigDict

from jaxcode import systems
from jaxcode.errors import InputError
from jaxcode.nn import axes
from jaxcode.training import config as configs
from jaxcode.training import costs, inputs, sharding
from jaxcode.training.step import Stepper
from jaxcode.training.task import Sketch
from jaxcode.training.topologies import Topology

UTILISATION = 0.4  # of the peak, while a chip multiplies
_AUTO = (AxisType.Auto,) * len(axes.ALL)


class Plan(NamedTuple):
    topology: Topology
    mesh: dict[str, int]
    shardings: dict[str, str]  # of the parameters
    parameters: int
    state_bytes: int  # these two are a device's
    working_bytes: int
    collectives: list[costs.Collective]
    flops: float

    @property
    def fits(self) -> bool:
        return self.state_bytes + self.working_bytes <= self.topology.chip.gibibytes * 2**30

    @property
    def compute_seconds(self) -> float:
        return self.flops / (self.topology.chips * self.topology.chip.teraflops * 1e12 * UTILISATION)

    @property
    def network_seconds(self) -> float:
        """Between slices or nodes only the gradients are summed, each chip sending its share of them."""
        chip, islands = self.topology.chip, self.topology.islands
        far = 2 * 4 * self.parameters * islands / self.topology.chips * (islands > 1)
        return sum(costs.sent(self.collectives).values()) / (chip.near * 1e9) + far / (chip.far * 1e9)

    @property
    def seconds(self) -> float:
        return self.compute_seconds + self.network_seconds

    def summary(self) -> dict[str, Any]:
        sizes = {key: getattr(self, key) for key in ("mesh", "shardings", "parameters", "state_bytes", "working_bytes")}
        times = {key: getattr(self, key) for key in ("flops", "compute_seconds", "network_seconds", "seconds", "fits")}
        return {
            "topology": self.topology.name,
            "chips": self.topology.chips,
            **sizes,
            "sent_bytes": costs.sent(self.collectives),
            **times,
        }

    def __str__(self) -> str:
        width, chip = max(map(len, self.shardings)), self.topology.chip
        sent = ", ".join(f"{kind} {size / 2**20:,.1f} MiB" for kind, size in costs.sent(self.collectives).items())
        state, working = self.state_bytes / 2**30, self.working_bytes / 2**30
        lines = [
            *(f"{name:{width}}  {how}" for name, how in self.shardings.items()),
            f"\n{self.topology.chips} x {chip.kind}; mesh " + ", ".join(f"{axis}={n}" for axis, n in self.mesh.items()),
            f"{self.parameters:,} parameters; {self.flops / 1e12:,.2f} TFLOP a step",
            f"Memory a device: state {state:.2f} + working {working:.2f}, of {chip.gibibytes} GiB",
            f"Sent by a device each step: {sent or 'nothing'}",
            f"Predicted step: {1e3 * self.seconds:,.2f} ms, {self.compute_seconds / self.seconds:.0%} of it computing",
        ]
        return "\n".join(lines)


def _sketch(config: ConfigDict) -> Sketch:
    module = systems.module(config.system, "task")
    if not hasattr(module, "sketch"):
        raise InputError(f"a model of {config.system} can't be planned; plan the code encoder that it starts from")
    return module.sketch(config)


def traced(config: ConfigDict, mesh: Any) -> tuple[Stepper, Any]:
    """Its step, for a real or an abstract mesh."""
    model, objective, part = _sketch(config)
    batches = jax.tree.map(
        lambda x: jax.ShapeDtypeStruct(
            (config.accumulate, config.batch_size, *x.shape[1:]), x.dtype, sharding=sharding.of_batches(mesh)
        ),
        part,
    )
    with jax.sharding.use_abstract_mesh(mesh.abstract_mesh):
        stepper = Stepper(config, model, objective, mesh)
        return stepper, stepper.step.trace(stepper.abstract, batches)


def _lower_for(config: ConfigDict, topology: Topology, shape: dict[str, int]) -> None:
    """With the TPU's own attention kernel. cuDNN's lowers only where cuDNN is, so XLA's stands in for it."""
    if config.model.get("attention") == "auto":
        splash = topology.platform == "tpu" and config.row_length % 128 == 0
        config = configs.override(config, {"model.attention": "splash" if splash else "xla"})
    device = AbstractDevice(topology.chip.kind, 1, "tpu") if topology.platform == "tpu" else None
    mesh = AbstractMesh(tuple(shape.values()), axes.ALL, _AUTO, abstract_device=device)
    traced(config, mesh)[1].lower(lowering_platforms=(topology.platform,))


def _bytes(tree: Any) -> int:
    return sum(math.prod(x.sharding.shard_shape(x.shape)) * x.dtype.itemsize for x in jax.tree.leaves(tree))


def plan(config: ConfigDict, topology: Topology) -> Plan:
    """JAX must have been given that many CPU devices."""
    config = configs.override(config, {"dtype": "bfloat16"} if config.dtype == "auto" else {})
    try:
        shape = sharding.mesh_shape(config, topology.chips, topology.slices)
    except InputError as error:
        raise InputError(f"{topology.name}: {str(error).removesuffix(' here')}") from None
    count = math.prod(shape.values())
    _lower_for(config, topology, shape)
    mesh = Mesh(np.reshape(jax.devices("cpu")[:count], tuple(shape.values())), axes.ALL, _AUTO)
    stepper, step = traced(config, mesh)
    compiled, params = step.lower().compile(), stepper.abstract.params
    shardings = {
        jax.tree_util.keystr(path, simple=True, separator="/"): _described(x)
        for path, x in jax.tree.leaves_with_path(params)
    }
    parameters, working = sum(x.size for x in jax.tree.leaves(params)), compiled.memory_analysis().temp_size_in_bytes
    sizes = (parameters, _bytes(stepper.abstract), working, costs.collectives(compiled.as_text()))
    return Plan(topology._replace(chips=count), shape, shardings, *sizes, costs.flops(step.jaxpr.jaxpr))


def _described(x: Any) -> str:
    spec, mesh = (*x.sharding.spec, *[None] * x.ndim), x.sharding.mesh.shape
    return " x ".join(
        f"{size}/{axis}" if axis and mesh[axis] > 1 else str(size) for size, axis in zip(x.shape, spec, strict=False)
    )


def measure(config: ConfigDict, steps: int = 10) -> float:
    """The seconds of a step on the devices that are here, on a blank batch, after a sum over all of them came right."""
    mesh = sharding.make_mesh(config)
    model, objective, part = _sketch(config)
    with jax.set_mesh(mesh):
        numbers = jax.device_put(np.arange(1, mesh.size + 1), NamedSharding(mesh, PartitionSpec(axes.ALL)))
        if (total := int(jax.jit(jnp.sum)(numbers))) != mesh.size * (mesh.size + 1) // 2:
            raise InputError(f"the numbers 1 to {mesh.size}, one on each device, add up to {total}")
        stepper, count = Stepper(config, model, objective, mesh), config.parts * config.accumulate
        batches = next(inputs.prefetch([part] * count, range(1), config, mesh))
        state = jax.block_until_ready(stepper.step(stepper.start(), batches))[0]
        start = time.perf_counter()
        for _ in range(steps):
            state = jax.block_until_ready(stepper.step(state, batches))[0]
    return (time.perf_counter() - start) / steps
