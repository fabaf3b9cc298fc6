"""Orbax checkpoints, written in the background. The newest few are kept, and the best."""

from pathlib import Path
from typing import Any, Self

import jax
import orbax.checkpoint as ocp
from orbax.checkpoint import checkpoint_managers as policies

from jaxcode.training.step import State


def _score(metrics: dict[str, float]) -> float:
    return metrics["score"]


def _items(state: State) -> dict[str, Any]:
    """The parameters are an item of their own, so that exporting needn't read the rest."""
    return {"params": state.params, "rest": {"leaves": jax.tree.leaves(state._replace(params=None))}}


class Checkpoints:
    def __init__(self, folder: Path, keep: int | None = None) -> None:
        """Without `keep` they are only read."""
        best = policies.BestN(get_metric_fn=_score, n=1, keep_checkpoints_without_metrics=False)
        options = ocp.CheckpointManagerOptions(
            preservation_policy=policies.AnyPreservationPolicy([policies.LatestN(keep), best]),
            best_fn=_score,
            create=keep is not None,
            cleanup_tmp_directories=keep is not None,
        )
        handlers = {item: ocp.StandardCheckpointHandler() for item in ("params", "rest")}
        self._manager = ocp.CheckpointManager(folder.resolve(), options=options, item_handlers=handlers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._manager.close()  # waits for a save in progress

    def latest(self) -> int | None:
        return self._manager.latest_step()

    def best(self) -> int | None:
        return self._manager.best_step() or self.latest()

    def save(self, step: int, state: State, score: float | None) -> None:
        arguments = {name: ocp.args.StandardSave(item) for name, item in _items(state).items()}
        metrics = None if score is None else {"score": score}
        self._manager.save(step, args=ocp.args.Composite(**arguments), metrics=metrics, force=True)

    def restore(self, step: int, abstract: State) -> State:
        """Onto the shardings of `abstract`, whatever mesh wrote it."""
        arguments = {name: ocp.args.StandardRestore(item) for name, item in _items(abstract).items()}
        found = self._manager.restore(step, args=ocp.args.Composite(**arguments))
        rest = jax.tree.unflatten(jax.tree.structure(abstract._replace(params=None)), found["rest"]["leaves"])
        return rest._replace(params=found["params"])

    def params(self, step: int) -> Any:
        device = jax.sharding.SingleDeviceSharding(jax.local_devices()[0])
        shapes = self._manager.item_metadata(step)["params"].tree
        abstract = jax.tree.map(lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=device), shapes)
        return self._manager.restore(step, args=ocp.args.Composite(params=ocp.args.StandardRestore(abstract)))["params"]
