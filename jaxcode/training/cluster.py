"""Several processes that train one model. With one process, all of this does nothing."""

import contextlib
import itertools
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from typing import NamedTuple

import jax
from jax._src import distributed
from jax.experimental import multihost_utils

from jaxcode.errors import InputError

_PATIENCE = 7 * 24 * 3600  # seconds; a peer may be building data, and a dead one is found by its heartbeat
_HEARTBEAT, _JOINING = 60, 600
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_rounds = itertools.count()


class Peers(NamedTuple):
    coordinator: str | None = None  # HOST:PORT of process 0
    processes: int | None = None
    process: int | None = None
    distributed: bool = False  # asks the TPU's metadata server, or Slurm's variables


def join(peers: Peers) -> None:
    """Before JAX touches a device."""
    given = [value is not None for value in peers[:3]]
    if not (any(given) or peers.distributed):
        return
    if not peers.distributed and not (all(given) and 0 <= (peers.process or 0) < (peers.processes or 0)):
        raise InputError("give all of --coordinator, --processes and --process, which counts from 0; or --distributed")
    private = bool(peers.coordinator) and str(peers.coordinator).rpartition(":")[0] in _LOOPBACK
    if private:
        _keep_collectives_on_loopback()
    try:
        jax.distributed.initialize(
            *peers[:3],
            cluster_detection_method="deactivate" if all(given) else None,
            coordinator_bind_address=peers.coordinator if private else None,
            initialization_timeout=_JOINING,
            heartbeat_timeout_seconds=_HEARTBEAT,
            shutdown_timeout_seconds=_HEARTBEAT,  # all end together, unless one has failed by itself
        )
    except (ValueError, RuntimeError) as error:
        raise InputError(f"couldn't join the other processes: {error}") from None


def _keep_collectives_on_loopback() -> None:
    """Gloo would listen on the address of the host's name, and JAX has no setting for that."""
    from jax._src.lib import _jax

    make = _jax.make_gloo_tcp_collectives
    _jax.make_gloo_tcp_collectives = lambda **given: make(**given, hostname="127.0.0.1")  # type: ignore[assignment]


def is_leader() -> bool:
    return jax.process_index() == 0


def is_alone() -> bool:
    return jax.process_count() == 1


def gather(text: str) -> list[str]:
    """That of each process, once all have come."""
    client, key = distributed.global_state.client, f"jaxcode/{next(_rounds)}"
    if is_alone() or not client:
        return [text]
    client.key_value_set(f"{key}/{jax.process_index()}", text)
    return [client.blocking_key_value_get(f"{key}/{n}", 1000 * _PATIENCE) for n in range(jax.process_count())]


@contextlib.contextmanager
def together() -> Iterator[None]:
    """All leave the block at once, and bad input to one is an error of all. The block must run no collective."""
    problem = ""
    try:
        yield
    except (InputError, OSError) as error:
        if is_alone():
            raise
        problem = str(error)
    if first := next(filter(None, gather(problem)), ""):
        raise InputError(first)


@contextlib.contextmanager
def watched() -> Iterator[None]:
    """A process that fails by itself must end at once: tidying up would wait for peers that wait for it."""
    try:
        yield
    except (jax.errors.JaxRuntimeError, OSError, ValueError) as error:
        if is_alone() or isinstance(error, InputError):
            raise
        cause = " ".join(str(error).split())[:300]
        print(f"jaxcode: process {jax.process_index()} lost a peer, or failed ({cause}). ", end="", file=sys.stderr)
        print("The checkpoints are intact; start all processes again to go on.", file=sys.stderr, flush=True)
        os._exit(3)


@contextlib.contextmanager
def terminations() -> Iterator[Callable[[int], bool]]:
    """Gives a function that tells, after each step, whether to stop there since some process got SIGTERM."""
    if distributed.global_state.client:  # which has taken the signal over
        yield multihost_utils.reached_preemption_sync_point
        return
    asked = threading.Event()
    can_listen = threading.current_thread() is threading.main_thread()
    earlier = signal.signal(signal.SIGTERM, lambda *_: asked.set()) if can_listen else None
    try:
        yield lambda step: asked.is_set()
    finally:
        if can_listen:
            signal.signal(signal.SIGTERM, earlier)
