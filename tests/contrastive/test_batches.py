from pathlib import Path

import jax
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from jaxcode.contrastive import batches, views
from jaxcode.nn import packing
from jaxcode.training.datasets import Dataset


def unpack(rows, slot):
    row, place = divmod(slot, packing.slots(rows.ids.shape[1]))
    own = rows.segments[row] == place + 1
    assert rows.positions[row][own].tolist() == list(range(own.sum()))
    return rows.ids[row][own].tolist()


def pairs_of(batch):
    table = zip(batch.functions.ravel(), batch.query_slots.ravel(), batch.key_slots.ravel(), strict=True)
    return {function: [unpack(batch.query, q), unpack(batch.key, k)] for function, q, k in table if function >= 0}


@given(st.lists(st.tuples(st.integers(1, 64), st.integers(1, 64)), min_size=1, max_size=40), st.integers(1, 4))
def test_packing_keeps_pairs_whole_and_together(sizes, rows):
    pairs = [(n, np.arange(one) + 100 * n + 1, -np.arange(other) - 100 * n - 1) for n, (one, other) in enumerate(sizes)]
    batch = batches.pack(pairs, rows, 64, rows * 3)
    found = pairs_of(batch)
    assert found
    for function, sides in found.items():
        assert sorted(sides) == sorted(side.tolist() for side in pairs[function][1:])
    assert (batch.query.segments > 0).sum() == sum(len(query) for query, _ in found.values())


def test_real_lengths_leave_under_one_percent_of_padding():
    lengths, rng = (
        np.loadtxt(Path(__file__).parents[2] / "benchmarks/function_lengths.txt", int),
        np.random.default_rng(0),
    )
    drawn = rng.choice(lengths, int(batches.supply(64, 1024) / lengths.mean()))
    pairs = [(n, np.ones(size), np.ones(min(1024, int(size * rng.uniform(0.9, 1.1))))) for n, size in enumerate(drawn)]
    batch = batches.pack(pairs, 64, 1024, batches.most_pairs(64, 1024, lengths.mean()))
    assert (batch.query.segments > 0).mean() > 0.99 and (batch.key.segments > 0).mean() > 0.99


def test_a_batch_depends_on_its_number_and_seed_alone(tiny):
    dataset = Dataset(Path(tiny().data.path))
    records, arrays = dataset.records("train"), dataset.arrays("train", batches.COLUMNS)
    one, again, other = (batches.Batches(arrays, 8, 128, seed) for seed in (0, 0, 1))
    assert pairs_of(one[2]) != pairs_of(one[3]) != pairs_of(other[3])
    assert jax.tree.all(jax.tree.map(np.array_equal, one[3], again[3]))
    for function, sides in pairs_of(one[1000]).items():
        own = views.views_of(records[function // 8])[function % 8]
        assert all(side in [view[:128].tolist() for view in own] for side in sides)
