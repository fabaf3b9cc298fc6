"""Orbax checkpoints, written in the background. The newest few are kept, and the best."""

import contextlib
import errno
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np
import orbax.checkpoint as ocp
from orbax.checkpoint import checkpoint_managers as policies

from jaxcode import progress, storage
from jaxcode.errors import InputError
from jaxcode.training import cluster
from jaxcode.training.step import State


def _score(metrics: dict[str, float]) -> float:
    return metrics["score"]


def _items(state: State) -> dict[str, Any]:
    """The parameters are an item of their own, so that exporting needn't read the rest."""
    return {"params": state.params, "rest": {"leaves": jax.tree.leaves(state._replace(params=None))}}


@jax.jit
def _checksum(state: State) -> jax.Array:
    """The same on any mesh. Orbax would read a flipped bit of an array without a word."""
    bits = (jax.lax.bitcast_convert_type(x, f"uint{8 * x.dtype.itemsize}") for x in jax.tree.leaves(state))
    return sum((x.sum(dtype=jnp.uint32) for x in bits), jnp.uint32(0))


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].partition(" [")[0][:200] or type(error).__name__


class Checkpoints:
    def __init__(self, folder: Path, keep: int | None = None) -> None:
        """Without `keep` they are only read. All processes must open them, and take each step, together."""
        self._name, self._home = storage.name(folder), storage.home(folder.resolve())
        best = policies.BestN(get_metric_fn=_score, n=1, keep_checkpoints_without_metrics=False)
        self._options = ocp.CheckpointManagerOptions(
            preservation_policy=policies.AnyPreservationPolicy([policies.LatestN(keep), best]),
            best_fn=_score,
            create=keep is not None,
            cleanup_tmp_directories=keep is not None,
        )
        self._manager = self._open()

    def _open(self) -> ocp.CheckpointManager:
        with cluster.together():
            for folder in (
                self._home.iterdir() if self._options.create and cluster.is_leader() and self._home.exists() else ()
            ):
                if folder.name.isdigit() and not _is_listable(folder):
                    self._set_aside(int(folder.name), "its record is unreadable")
        handlers = {item: ocp.StandardCheckpointHandler() for item in ("params", "rest")}
        return ocp.CheckpointManager(self._home, options=self._options, item_handlers=handlers)

    def _set_aside(self, step: int, reason: str) -> None:
        name = f"damaged-{step}-{int(time.time())}x"  # Orbax takes any name that ends in a number for a step
        (self._home / str(step)).rename(self._home / name)
        progress.say(f"The checkpoint of step {step} is damaged ({reason}); it is now {self._name}/{name}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._saving():
            self._manager.close()  # waits for a save in progress

    @contextlib.contextmanager
    def _saving(self) -> Iterator[None]:
        """A failure comes to light at the next save, or at the end."""
        try:
            yield
        except (OSError, ValueError) as error:
            reason = f"couldn't save ({_first_line(error)}). Earlier checkpoints are intact; the same command goes on"
            raise OSError(errno.EIO, reason, self._name) from None

    def latest(self) -> int | None:
        return self._manager.latest_step()

    def best(self) -> int | None:
        return self._manager.best_step() or self.latest()

    def save(self, step: int, state: State, score: float | None) -> None:
        arguments = {name: ocp.args.StandardSave(item) for name, item in _items(state).items()}
        metrics, own = None if score is None else {"score": score}, {"checksum": int(_checksum(state))}
        with self._saving():
            self._manager.save(
                step, args=ocp.args.Composite(**arguments), metrics=metrics, force=True, custom_metadata=own
            )

    def resume(self, abstract: State) -> tuple[int, State | None]:
        """The newest that is whole, on the shardings of `abstract` whatever mesh wrote it. Later ones are moved."""
        damaged: dict[int, str] = {}
        for step in sorted(self._manager.all_steps(), reverse=True):
            state, problem = None, ""
            try:
                state = self._restore(step, abstract)
            except Exception as error:  # Orbax and TensorStore raise errors of many kinds
                problem = _first_line(error)
            if problem := next(filter(None, cluster.gather(problem)), ""):
                damaged[step] = problem
                continue
            if damaged:
                self._manager.close()
                with cluster.together():
                    for each in damaged.items() if cluster.is_leader() else ():
                        self._set_aside(*each)
                self._manager = self._open()
            return step, state
        if damaged:
            reason = damaged[max(damaged)]
            raise InputError(f"{self._name}: no checkpoint can be read ({reason}); move the folder away to start anew")
        return 0, None

    def _restore(self, step: int, abstract: State) -> State:
        arguments = {name: ocp.args.StandardRestore(item) for name, item in _items(abstract).items()}
        found = self._manager.restore(step, args=ocp.args.Composite(**arguments))
        rest = jax.tree.unflatten(jax.tree.structure(abstract._replace(params=None)), found["rest"]["leaves"])
        state = rest._replace(params=found["params"])
        stored = (self._manager.metadata(step).custom_metadata or {}).get("checksum")
        if stored is not None and stored != int(_checksum(state)):
            raise ValueError("its checksum differs")
        return state

    def params(self, step: int) -> Any:
        """In this host's memory."""
        try:
            shapes = self._manager.item_metadata(step)["params"].tree
            like = jax.tree.map(lambda x: np.empty(x.shape, x.dtype), shapes)
            return self._manager.restore(step, args=ocp.args.Composite(params=ocp.args.StandardRestore(like)))["params"]
        except Exception as error:  # as in `resume`
            raise InputError(f"{self._name}/{step}: damaged ({_first_line(error)})") from None


def _is_listable(folder: Any) -> bool:
    """Orbax reads these of every step as it starts, and would fail on one that is cut short."""
    records = (path for path in (folder / "_CHECKPOINT_METADATA", folder / "metrics" / "metrics") if path.exists())
    try:
        return all(isinstance(json.loads(path.read_bytes()), dict) for path in records)
    except ValueError:
        return False
