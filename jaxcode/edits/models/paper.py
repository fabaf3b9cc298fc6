"""The paper's edit encoders, and its editors: sequence to sequence with copying, and graph to tree."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from flax import nnx

from jaxcode.edits import rows as layout
from jaxcode.edits.layouts import paper
from jaxcode.edits.models.common import Editor, Encoder, Maker, members, pool, take, weights_of
from jaxcode.edits.rows import HASH, ID, Rows
from jaxcode.nn import lstm
from jaxcode.nn.attention import MASKED

_EDGE_KINDS = paper.COLUMNS - paper.EDGES
_ROUNDS = 3  # of messages, for each layer of a graph network


class GraphLayer(nnx.Module):
    """Of a gated graph network (Li et al., 2016). Each kind of edge has a message for each direction."""

    def __init__(self, make: Maker) -> None:
        width = make.model.width
        self.message = make.linear(2 * _EDGE_KINDS * width, width, 2.0)
        self.cell = nnx.GRUCell(width, width, dtype=make.dtype, rngs=make.rngs)
        del self.cell.rngs  # it is only for an initial state, which the embeddings give here

    def __call__(self, x_BxLxD: jax.Array, edges_BxLxExL: jax.Array) -> jax.Array:
        for _ in range(_ROUNDS):
            heard = jnp.einsum("blem,bmd->bled", edges_BxLxExL, x_BxLxD).reshape(*x_BxLxD.shape[:2], -1)
            x_BxLxD = self.cell(x_BxLxD, self.message(heard))[0]
        return x_BxLxD


class Body(nnx.Module):
    """A state for each item: its embedding, or what a BiLSTM or a graph network makes of that."""

    def __init__(self, make: Maker, kind: str) -> None:
        model, self.kind = make.model, kind
        self.tokens, self.marks = make.table(model.vocabulary, model.width), make.table(len(paper.MARKS), model.width)
        self.width = model.width * (2 if kind == "sequence" else 1)
        if kind == "sequence":
            sizes = {"layers": model.layers, "width": model.width}
            self.lstm = lstm.BiLstm(**sizes, remat=False, dtype=make.dtype, rngs=make.rngs)
        elif kind == "graph":
            self.layers = nnx.List([GraphLayer(make) for _ in range(model.layers)])

    def __call__(self, rows: Rows) -> jax.Array:
        x = self.tokens(rows.items[..., ID]) + self.marks(rows.items[..., paper.MARK])
        if self.kind == "sequence":
            return self.lstm(x, rows.segments)
        if self.kind == "graph":
            ends_BxLxE, places = rows.items[..., paper.EDGES :], jnp.arange(x.shape[1])
            ends = jnp.where(
                (ends_BxLxE >= 0) & (rows.segments > 0)[..., None],
                ends_BxLxE + (places - rows.positions)[..., None],
                -1,
            )
            forward = ends[..., None] == places
            edges = jnp.concatenate([forward, forward.swapaxes(1, 3)], 2)
            edges = (edges / edges.sum(-1, keepdims=True).clip(1)).astype(x.dtype)
            for layer in self.layers:
                x = layer(x, edges)
        return x

    def flops(self, rows: Rows) -> jax.Array:
        return 2 * (rows.segments > 0).sum() * weights_of(self) * (_ROUNDS if self.kind == "graph" else 1)


class PaperEncoder(Encoder):
    def __init__(self, make: Maker) -> None:
        self.body = Body(make, make.model.encoder)
        self.gate = make.linear(self.body.width, 1, bias=True)
        self.project = make.linear(2 * self.body.width, make.model.delta)

    def __call__(self, seeds: Rows, reader: Any) -> jax.Array:
        x, own_BxSxL, marks = (
            self.body(seeds),
            members(seeds.segments, seeds.slots),
            seeds.items[:, None, :, paper.MARK],
        )
        if self.body.kind == "bag":
            parts = [pool(x, own_BxSxL & (marks == paper.MARKS.index(mark)), 0.5) for mark in ("delete", "insert")]
        elif self.body.kind == "sequence":  # the last state of each direction
            last = seeds.segments != jnp.roll(seeds.segments, -1, 1).at[:, -1].set(0)
            parts = [pool(x, own_BxSxL & end[:, None]) for end in (last, seeds.positions == 0)]
        else:  # a weighted mean of the nodes, and another of those that changed
            x, changed = x * jax.nn.sigmoid(self.gate(x)), (marks > 0) & (marks < paper.MARKS.index("inner"))
            parts = [pool(x, own_BxSxL, 0.5), pool(x, own_BxSxL & changed, 0.5)]
        return self.project(jnp.concatenate(parts, -1))

    def flops(self, seeds: Rows, reader: Any) -> jax.Array:
        return self.body.flops(seeds)


class Memory(NamedTuple):
    targets: Rows
    states: jax.Array  # BxLxD
    deltas: jax.Array  # BxSxG: what Δ adds to the gates
    starts: jax.Array  # BxSxD


class PaperEditor(Editor):
    """An LSTM with attention and input feeding. An action is right if it writes the right tokens, however it does."""

    def __init__(self, make: Maker) -> None:
        model, width = make.model, make.model.width
        self.body = Body(make, "graph" if model.editor == "tree" else "sequence")
        self.narrow, self.types = make.linear(self.body.width, width), make.table(layout.TAGS, width)
        self.delta, self.first = make.linear(model.delta, 4 * width, 0.5, True), make.linear(model.delta + width, width)
        self.given, self.fed = make.linear(3 * width, 4 * width, 0.5), make.linear(2 * width, 4 * width, 0.5)
        self.query, self.join = make.linear(width, width), make.linear(2 * width, width)
        self.pointer, self.symbols = make.linear(width, width), make.linear(width, model.vocabulary, 0.5, True)

    def read(self, targets: Rows, delta_BxSxE: jax.Array, reader: Any) -> Memory:
        states = self.narrow(self.body(targets))
        whole = jnp.concatenate([delta_BxSxE, pool(states, members(targets.segments, delta_BxSxE.shape[1]))], -1)
        return Memory(targets, states, self.delta(delta_BxSxE), jnp.tanh(self.first(whole)))

    def _equal(self, memory: Memory, steps: jax.Array, owners: jax.Array) -> jax.Array:
        """BxTxL: the items that hold what each step wrote."""
        own = memory.targets.segments[:, None] == owners[..., None]
        return own & (memory.targets.items[:, None, :, paper.SPAN] == steps[..., paper.WRITTEN, None])

    def _gates(self, memory: Memory, last: jax.Array, present: jax.Array, owners: jax.Array) -> jax.Array:
        copied = pool(memory.states, self._equal(memory, last, owners))
        inputs = [self.body.tokens(last[..., ID]), copied, self.types(present[..., paper.WITHIN])]
        return self.given(jnp.concatenate(inputs, -1)) + take(memory.deltas, (owners - 1).clip(0))

    def _turn(self, memory: Memory, carry: Any, gates_BxKxG: jax.Array, owners: jax.Array, first: jax.Array) -> Any:
        fresh = (start := take(memory.starts, (owners - 1).clip(0))), start.astype(jnp.float32), start * 0
        h, c, fed = (jnp.where(first[..., None], new, old) for new, old in zip(fresh, carry, strict=True))
        h, c = lstm.cell(gates_BxKxG + self.fed(jnp.concatenate([h, fed], -1)), c)
        weights = jax.nn.softmax(self._scores(memory, self.query(h), owners)).astype(h.dtype)
        return h, c, jnp.tanh(self.join(jnp.concatenate([h, weights @ memory.states], -1)))

    def _scores(self, memory: Memory, queries: jax.Array, owners: jax.Array) -> jax.Array:
        scores = (queries @ memory.states.mT).astype(jnp.float32) * queries.shape[-1] ** -0.5
        return jnp.where(memory.targets.segments[:, None] == owners[..., None], scores, MASKED)

    def _probabilities(self, memory: Memory, x: jax.Array, owners: jax.Array) -> tuple[jax.Array, jax.Array]:
        """Of symbols, and of items. Actions that write the same are added up, under the first item that has it."""
        symbols, items = self.symbols(x).astype(jnp.float32), memory.targets.items
        every = jax.nn.softmax(jnp.concatenate([symbols, self._scores(memory, 4 * self.pointer(x), owners)], -1))
        of_symbols, of_items = jnp.split(every, [symbols.shape[-1]], -1)
        segments, spans = memory.targets.segments, items[..., paper.SPAN]
        same = (spans[:, :, None] == spans[:, None]) & (segments[:, :, None] == segments[:, None])
        leads = (same.argmax(-1) == jnp.arange(same.shape[-1]))[:, None] & (segments[:, None] == owners[..., None])
        known = jnp.where((items[..., HASH] == spans) & (items[..., ID] > 0), items[..., ID], -1)
        spelled_BxLxV = jax.nn.one_hot(known, symbols.shape[-1])
        of_items = (of_items @ same.astype(jnp.float32) + of_symbols @ spelled_BxLxV.mT) * leads
        return of_symbols * (leads.astype(jnp.float32) @ spelled_BxLxV == 0), of_items

    def teach(self, memory: Memory, targets: Rows) -> tuple[jax.Array, jax.Array]:
        steps, owners, first = targets.steps, targets.owners, targets.places == 0
        gates = self._gates(memory, jnp.roll(steps, 1, 1) * ~first[..., None], steps, owners)

        def turn(carry: Any, inputs: Any) -> tuple[Any, jax.Array]:
            carry = self._turn(memory, carry, *inputs)
            return carry, carry[2][:, 0]

        inputs = tuple(x.swapaxes(0, 1)[:, :, None] for x in (gates, owners, first))
        x = jax.lax.scan(turn, self.start(memory, 1, 0), inputs)[1].swapaxes(0, 1)
        of_symbols, of_items = self._probabilities(memory, x, owners)
        equal = self._equal(memory, steps, owners)
        written = jnp.take_along_axis(of_symbols, steps[..., ID, None], -1)[..., 0]
        own = jnp.where(equal.any(-1), (of_items * equal).sum(-1), written)
        best = jnp.maximum(of_symbols.max(-1), of_items.max(-1))
        return jnp.log(own + 1e-20), (own >= best) & (equal.any(-1) | (steps[..., ID] > 0))

    def start(self, memory: Memory, width: int, length: int) -> Any:
        shape, dtype = (len(memory.states), width, memory.states.shape[-1]), memory.states.dtype
        return jnp.zeros(shape, dtype), jnp.zeros(shape, jnp.float32), jnp.zeros(shape, dtype)

    def step(
        self, memory: Memory, cache: Any, place: jax.Array, last_BxKxG: Any, present_BxKxG: Any
    ) -> tuple[Any, Any]:
        owners = jnp.ones(last_BxKxG.shape[:2], int)
        gates = self._gates(memory, last_BxKxG * (place > 0), present_BxKxG, owners)
        cache = self._turn(memory, cache, gates, owners, owners * place == 0)
        of_symbols, of_items = self._probabilities(memory, cache[2], owners)
        return jnp.log(jnp.concatenate([of_symbols, jnp.zeros((*owners.shape, layout.WORDS)), of_items], -1)), cache

    def flops(self, targets: Rows, reader: Any) -> jax.Array:
        a_step = weights_of(self.given, self.fed, self.query, self.join, self.pointer, self.symbols)
        return self.body.flops(targets) + 2 * (targets.owners > 0).sum() * a_step
