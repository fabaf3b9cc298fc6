"""The paper's networks: LSTMs for the input, the output and the program, each starting from the state of the last."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from flax import nnx
from ml_collections import ConfigDict

from jaxcode.synthesis import characters
from jaxcode.synthesis.characters import PAD, Examples
from jaxcode.synthesis.language.tokens import Vocabulary
from jaxcode.synthesis.models import recurrence
from jaxcode.synthesis.models.common import Network, pool, spread, weights_in
from jaxcode.synthesis.models.recurrence import Source, State, Weights

# What the decoder of each variant attends to, in order. In all but the first, the output attends to the input.
ATTENDS = {
    "basic": (),
    "attention_a": ("outputs",),
    "attention_b": ("outputs", "inputs"),
    "attention_c": ("outputs", "inputs"),
    "induction": ("outputs", "queries"),
}


class Memory(NamedTuple):
    """Here R is B times E."""

    state: State  # R x D
    sources: tuple[Source, ...]
    groups: jax.Array


class Lstm(nnx.Module):
    """Before each step it attends to its sources in turn; each query also has the contexts found before it."""

    def __init__(self, in_width: int, width: int, sources: int, dtype: jnp.dtype, rngs: nnx.Rngs) -> None:
        linear = functools.partial(nnx.Linear, use_bias=False, rngs=rngs)
        self.dtype, self.width = dtype, width
        self.up = nnx.Linear(in_width, (4 + sources) * width, dtype=dtype, rngs=rngs)
        self.queries = nnx.List([linear((1 + number) * width, width) for number in range(sources)])
        self.gates = linear((1 + sources) * width, 4 * width)

    def weights(self) -> Weights:
        return tuple(layer.kernel[...].astype(self.dtype) for layer in (*self.queries, self.gates))

    def __call__(
        self, table_VxC: jax.Array, ids_RxL: jax.Array, real_RxL: Any, state: State, sources: Sequence[Source]
    ) -> tuple[jax.Array, State]:
        # Few symbols and many steps: the product with the embeddings is taken once for each symbol.
        fed_LxRxG = self.up(table_VxC)[ids_RxL.T]
        h_LxRxD, state = recurrence.recur(self.weights(), tuple(sources), state, fed_LxRxG, real_RxL.T)
        return h_LxRxD.swapaxes(0, 1), state


class Encoder(nnx.Module):
    def __init__(self, model: ConfigDict, sources: int, dtype: jnp.dtype, rngs: nnx.Rngs) -> None:
        ways = 2 if model.variant == "attention_c" else 1
        self.ways = nnx.List([Lstm(model.embedding, model.width, sources, dtype, rngs) for _ in range(ways)])
        if ways == 2:
            self.down = nnx.Linear(2 * model.width, model.width, dtype=dtype, rngs=rngs)

    def __call__(
        self, table_VxC: jax.Array, chars_BxExL: jax.Array, state: State, sources: Sequence[Source]
    ) -> tuple[Source, State]:
        chars_RxL = chars_BxExL.reshape(-1, chars_BxExL.shape[-1]).astype(jnp.int32)
        real_RxL = chars_RxL != PAD
        h_RxLxD, last = self.ways[0](table_VxC, chars_RxL, real_RxL, state, sources)
        if len(self.ways) == 2:
            back_RxLxD, first = self.ways[1](table_VxC, chars_RxL[:, ::-1], real_RxL[:, ::-1], state, sources)
            h_RxLxD = self.down(jnp.concatenate([h_RxLxD, back_RxLxD[:, ::-1]], -1))
            last = jax.tree.map(lambda x, y: (x + y) / 2, last, first)
        return Source(h_RxLxD, real_RxL), last


class LstmNetwork(Network):
    def __init__(self, config: ConfigDict, vocabulary: Vocabulary, dtype: jnp.dtype, rngs: nnx.Rngs) -> None:
        model, self.dtype = config.model, dtype
        self.attends = ATTENDS[model.variant]
        symbols = characters.COUNT if model.variant == "induction" else len(vocabulary.tokens)
        embed = functools.partial(nnx.Embed, features=model.embedding, embedding_init=nnx.initializers.normal(1.0))
        self.characters, self.symbols = embed(characters.COUNT, rngs=rngs), embed(symbols, rngs=rngs)
        self.inputs, self.outputs = Encoder(model, 0, dtype, rngs), Encoder(model, len(self.attends[:1]), dtype, rngs)
        if "queries" in self.attends:
            self.queries = Encoder(model, 0, dtype, rngs)
        self.decoder = Lstm(model.embedding, model.width, len(self.attends), dtype, rngs)
        self.up = nnx.Linear(model.width, model.width, dtype=dtype, rngs=rngs)
        self.out = nnx.Linear(model.width, symbols, dtype=dtype, rngs=rngs)

    def encode(self, examples: Examples) -> Memory:
        table, zeros = self.characters.embedding[...], jnp.zeros((examples.groups[:, 0].size, self.decoder.width))
        start, read = State(zeros.astype(self.dtype), zeros), {}
        read["inputs"], state = self.inputs(table, examples.inputs, start, ())
        read["outputs"], state = self.outputs(table, examples.outputs, state, [read["inputs"]] if self.attends else [])
        if "queries" in self.attends:
            read["queries"], _ = self.queries(table, examples.queries, start, ())
        return Memory(state, tuple(read[name] for name in self.attends), examples.groups)

    def _pooled(self, h_RxTxD: jax.Array, groups_BxGxE: jax.Array) -> jax.Array:
        """Late pooling."""
        h_BxExTxD = jnp.tanh(self.up(h_RxTxD)).reshape(len(groups_BxGxE), -1, *h_RxTxD.shape[1:])
        return self.out(pool(h_BxExTxD, groups_BxGxE).clip(-1)).astype(jnp.float32)

    def logits(self, memory: Memory, previous_BxGxT: jax.Array, cursors_BxExT: jax.Array) -> jax.Array:
        ids_RxT = spread(previous_BxGxT[..., None], memory.groups).reshape(-1, previous_BxGxT.shape[-1])
        real_RxT = jnp.ones(ids_RxT.shape, bool)
        h_RxTxD, _ = self.decoder(self.symbols.embedding[...], ids_RxT, real_RxT, memory.state, memory.sources)
        return self._pooled(h_RxTxD, memory.groups)

    def start(self, memory: Memory, hypotheses: int, length: int) -> Any:
        rows, _, examples = memory.groups.shape
        return jax.tree.map(lambda x: x.reshape(rows, 1, examples, -1).repeat(hypotheses, 1), memory.state)

    def step(
        self, memory: Memory, cache: Any, place: jax.Array, previous_BxK: jax.Array, cursors_BxExK: jax.Array
    ) -> tuple[jax.Array, Any]:
        rows, hypotheses, examples, width = cache.h.shape
        state = jax.tree.map(lambda x: x.swapaxes(1, 2).reshape(-1, hypotheses, width), cache)
        fed_RxKxG = self.decoder.up(self.symbols(previous_BxK)).repeat(examples, 0)
        cell = functools.partial(recurrence.cell, self.decoder.weights(), memory.sources)
        state = jax.vmap(lambda state, fed: cell(state, fed)[0], 1, 1)(state, fed_RxKxG)
        cache = jax.tree.map(lambda x: x.reshape(rows, examples, hypotheses, width).swapaxes(1, 2), state)
        return self._pooled(state.h, memory.groups)[:, 0], cache

    def flops(self, examples: Examples, tokens_BxE: jax.Array) -> jax.Array:
        def recurrent(lstms: Sequence[Lstm]) -> float:
            return weights_in([(lstm.queries, lstm.gates) for lstm in lstms])

        texts = [name for name in Examples._fields if hasattr(self, name)]
        read = sum(recurrent(getattr(self, name).ways) * (getattr(examples, name) != PAD).sum() for name in texts)
        return 2 * (read + (recurrent([self.decoder]) + weights_in(self.up)) * tokens_BxE.sum())
