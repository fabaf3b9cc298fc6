import contextlib
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jaxcode.contrastive.task import Task
from jaxcode.errors import InputError
from jaxcode.training import inputs, loop, sharding
from jaxcode.training.checkpoints import Checkpoints
from jaxcode.training.datasets import Dataset
from jaxcode.training.run import Run
from jaxcode.training.step import Stepper

HYBRID = {"objective__contrast": "momentum", "objective__mask_rate": 0.15}
LEXICAL = {"model__lexical": 64, "model__neighbours": 1, "model__attention": "xla_tiled", "model__heads": 4}


def task_of(config):
    return Task(config, Dataset(Path(config.data.path)))


def bare_losses(config, steps=4):
    task, mesh, losses = task_of(config), sharding.make_mesh(config), []
    with (
        jax.set_mesh(mesh),
        contextlib.closing(inputs.prefetch(task.batches, range(steps), config, mesh)) as data,
    ):
        stepper = Stepper(config, task.model, task.objective, mesh)
        state = stepper.start()
        for batches in data:
            state, metrics = stepper.step(state, batches)
            losses.append(float(metrics["loss"]))
        assert stepper.step._cache_size() == 1
    return losses


def train(config, folder, scores=None, task=None):
    """Without real validation, which has tests of its own."""
    task = task or task_of(config)
    task.validate = lambda model: {"score": scores.pop(0)} if scores else {}
    folder.mkdir(exist_ok=True)
    loop.train(config, task, Run(folder), sharding.make_mesh(config))
    return [(record["step"], record["loss"]) for record in Run(folder).metrics()]


def saved(folder):
    return sorted(int(path.name) for path in (folder / "checkpoints").iterdir())


@pytest.mark.parametrize(
    ("changes", "meshes"),
    [
        (LEXICAL, [(8, 1, 1), (1, 8, 1), (1, 1, 8), (2, 2, 2)]),
        (HYBRID | {"accumulate": 2}, [(8, 1, 1), (1, 4, 2)]),
        ({"model__encoder": "lstm", "model__width": 16, "row_length": 64}, [(2, 2, 2)]),
    ],
    ids=["in batch", "hybrid", "lstm"],
)
def test_every_mesh_gives_the_losses_of_one_device(tiny, changes, meshes):
    expected = bare_losses(tiny(mesh__data=1, **changes))
    for data, fsdp, tensor in meshes:
        losses = bare_losses(tiny(mesh__data=data, mesh__fsdp=fsdp, mesh__tensor=tensor, **changes))
        np.testing.assert_allclose(losses, expected, rtol=2e-4)


def test_rematerialisation_and_bfloat16_keep_the_losses(tiny):
    expected = bare_losses(tiny(mesh__data=1))
    np.testing.assert_allclose(bare_losses(tiny(mesh__data=1, remat=True)), expected, rtol=1e-5)
    np.testing.assert_allclose(bare_losses(tiny(mesh__data=1, dtype="bfloat16")), expected, rtol=0.05)


def test_accumulation_averages_the_gradients_of_its_batches(tiny):
    def gradients(numbers):
        config = tiny(mesh__data=1, accumulate=len(numbers), optimizer__clip=0.0)
        task, mesh = task_of(config), sharding.make_mesh(config)
        with jax.set_mesh(mesh):
            stepper = Stepper(config, task.model, task.objective, mesh)
            state, _ = stepper.step(
                stepper.start(), jax.tree.map(lambda *x: np.stack(x), *(task.batches[n] for n in numbers))
            )
        return state.optimizer[1][0].mu["tokens"]["embedding"]

    np.testing.assert_allclose(gradients([0, 1]), (gradients([0]) + gradients([1])) / 2, atol=1e-6)


@pytest.mark.parametrize(
    "changes",
    [HYBRID, {"objective__contrast": "none", "objective__mask_rate": 0.15}, {"objective__contrast": "momentum"}],
)
def test_each_objective_learns(tiny, changes):
    losses = bare_losses(tiny(mesh__data=1, steps=100, **changes), steps=100)
    assert np.mean(losses[-10:]) < 0.8 * max(losses)


def test_state_is_born_sharded(tiny):
    config = tiny(mesh__fsdp=4, mesh__tensor=2, **HYBRID)
    task, mesh = task_of(config), sharding.make_mesh(config)
    with jax.set_mesh(mesh):
        state = Stepper(config, task.model, task.objective, mesh).start()
    for params in (state.params, state.optimizer[1][0].nu, state.objective.params):
        block = params["body"]["blocks"][0]
        shards = [block[name]["kernel"].addressable_shards[0].data.shape for name in ("qkv", "down")]
        assert shards == [(64 // 4, 192 // 2), (128 // 2, 64 // 4)]


def test_resuming_is_exact_and_works_on_another_mesh(tiny, tmp_path, monkeypatch):
    config = tiny(steps=9, log_every_steps=1, checkpoint_every_steps=4, mesh__data=2, **HYBRID)
    expected = train(config, tmp_path / "whole")
    assert [step for step, _ in expected] == list(range(1, 10))
    add = loop.Meter.add
    for name in ("same", "other"):
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(loop.Meter, "add", lambda self, step, metrics: add(self, step + 0 // (7 - step), metrics))
            train(config, tmp_path / name)
        assert saved(tmp_path / name) == [4]
    with (tmp_path / "same" / "metrics.jsonl").open("a") as log:
        log.write('{"step": 7, "lo')
    assert train(config, tmp_path / "same") == expected
    config.mesh.update(data=1, fsdp=4, tensor=2)
    np.testing.assert_allclose(train(config, tmp_path / "other"), expected, rtol=1e-4)


def test_the_newest_and_the_best_checkpoints_stay(tiny, tmp_path):
    config = tiny(steps=10, eval_every_steps=2, checkpoint_every_steps=1, keep_checkpoints=2, mesh__data=1)
    train(config, tmp_path, scores=[1, 9, 2, 3, 4])
    assert saved(tmp_path) == [4, 9, 10]
    with Checkpoints(tmp_path / "checkpoints") as checkpoints:
        assert (checkpoints.best(), checkpoints.latest()) == (4, 10)


def test_a_non_finite_loss_stops_the_run_before_it_is_saved(tiny, tmp_path):
    config = tiny(steps=10, checkpoint_every_steps=2, mesh__data=1)
    task = task_of(config)
    batches, loss = task.batches, task.objective.loss
    task.batches = [batches[n]._replace(functions=batches[n].functions + 10**6 * (n == 3)) for n in range(10)]

    def poisoned(model, state, batch, key):
        outcome = loss(model, state, batch, key)
        return outcome._replace(loss=outcome.loss * jnp.where(batch.functions.max() >= 10**6, jnp.nan, 1))

    task.objective.loss = poisoned
    with pytest.raises(InputError, match="step 4: the loss is not finite"):
        train(config, tmp_path, task=task)
    assert saved(tmp_path) == [2]
    with Checkpoints(tmp_path / "checkpoints") as checkpoints:
        assert all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(checkpoints.params(2)))


def test_the_clock_stops_a_run_with_a_checkpoint(tiny, tmp_path):
    assert [step for step, _ in train(tiny(max_minutes=1e-9, mesh__data=1), tmp_path)] == saved(tmp_path) == [1]


def test_a_profile_on_request(tiny, tmp_path):
    train(tiny(steps=6, profile_steps=2, mesh__data=1), tmp_path)
    assert list(tmp_path.glob("plugins/profile/*/*.xplane.pb"))


def test_a_run_can_start_from_an_export(tiny, trained, tmp_path):
    ((_, loss),) = train(tiny(steps=1, init_from=str(trained), mesh__fsdp=2), tmp_path)
    assert loss < 0.6 * Run(trained).metrics()[0]["loss"]
