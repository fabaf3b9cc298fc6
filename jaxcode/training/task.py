"""What a system hands the trainer."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import jax
from flax import nnx

type Metrics = dict[str, jax.Array]


class Outcome(NamedTuple):
    loss: jax.Array
    metrics: Metrics  # averaged over a step's batches, and logged
    tokens: jax.Array  # real ones, that the loss is taken over
    flops: jax.Array  # useful ones, forward and backward
    carried: Any = None  # to `Objective.advance`


class Objective(Protocol):
    """A loss, and any state that it keeps beside the parameters. All three methods are traced."""

    def start(self, model: Any, params: Any, key: jax.Array) -> Any: ...

    def loss(self, model: Any, state: Any, batch: Any, key: jax.Array) -> Outcome: ...

    def advance(self, state: Any, params: Any, carried: Any) -> Any:
        """The state after an update. `carried` has a leading axis, for the batches of the step."""


class Stateless:
    """Of an objective that keeps nothing beside the parameters."""

    def start(self, model: Any, params: Any, key: Any) -> Any:
        return ()

    def advance(self, state: Any, params: Any, carried: Any) -> Any:
        return state


class Sketch(NamedTuple):
    """All that it takes to compile a step, with no data set."""

    model: Callable[[nnx.Rngs], nnx.Module]
    objective: Objective
    part: Any  # of a batch


class Task(Protocol):
    objective: Objective
    batches: Sequence[Any]  # endless; trees of arrays of fixed shapes, each of the rows of one part of a batch
    assets: Mapping[str, str]  # text files that the export needs, by name

    def model(self, rngs: nnx.Rngs) -> nnx.Module: ...

    def validate(self, model: Any) -> dict[str, float]:
        """Scores on development data, if there is any. The checkpoint with the highest "score" is kept."""
