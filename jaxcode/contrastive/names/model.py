"""A Transformer decoder that writes a name's subwords, or copies them from the body. T is the steps of a row."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from flax import nnx
from ml_collections import ConfigDict

from jaxcode.contrastive.model import TokenEncoder
from jaxcode.contrastive.names.labelling import LONGEST
from jaxcode.nn import attention
from jaxcode.nn.attention import MASKED
from jaxcode.nn.packing import Rows
from jaxcode.nn.transformer import Block


class Memory(NamedTuple):
    rows: Rows
    states: jax.Array  # BxLxD


class Namer(nnx.Module):
    def __init__(self, encoder: TokenEncoder, config: ConfigDict, rngs: nnx.Rngs) -> None:
        sizes, self.encoder, self.vocabulary = config.decoder, encoder, config.data.vocab_size
        width, self.heads, dtype = sizes.width, sizes.heads, encoder.dtype
        self.written = min(sizes.written, self.vocabulary)  # subwords are ranked by use; the rarer are only copied

        def linear(inputs: int, outputs: int) -> nnx.Linear:
            return nnx.Linear(inputs, outputs, dtype=dtype, rngs=rngs)

        self.memory, self.given = linear(encoder.body.out_width, width), linear(config.model.width + width, width)
        self.places = nnx.Embed(LONGEST, width, embedding_init=nnx.initializers.normal(0.5), dtype=dtype, rngs=rngs)
        self.queries, self.seen = (nnx.List([linear(width, width) for _ in range(sizes.layers)]) for _ in range(2))
        shape = (width, sizes.heads, 2 * width, sizes.layers)
        self.blocks = nnx.List([Block(*shape, "xla", dtype, rngs, bare=True) for _ in range(sizes.layers)])
        self.norm = nnx.RMSNorm(width, use_scale=False, dtype=dtype, rngs=rngs)
        self.symbols, self.pointer = linear(width, self.written), linear(width, width)

    def read(self, rows: Rows) -> Memory:
        return Memory(rows, self.memory(self.encoder.states(rows)))

    def _begin(self, memory: Memory, previous_BxT: jax.Array, places: jax.Array, own_BxTxL: jax.Array) -> jax.Array:
        """The subword before, with the mean state of the places that have it; at the start, of all places."""
        chosen = own_BxTxL & ((memory.rows.ids[:, None] == previous_BxT[..., None]) | (places == 0)[..., None])
        around = (chosen / chosen.sum(-1, keepdims=True).clip(1)).astype(memory.states.dtype) @ memory.states
        token = (self.encoder.tokens(previous_BxT) * self.encoder.scale).astype(around.dtype)
        return self.given(jnp.concatenate([token, around], -1)) + self.places(places)

    def _look(self, layer: int, x_BxTxD: jax.Array, memory: Memory, own_BxTxL: jax.Array) -> jax.Array:
        queries, states = (
            x.reshape(*x.shape[:2], self.heads, -1) for x in (self.queries[layer](self.norm(x_BxTxD)), memory.states)
        )
        seen = attention.biased(queries, states, states, jnp.where(own_BxTxL, 0, MASKED)[:, None])
        return x_BxTxD + self.seen[layer](seen.reshape(x_BxTxD.shape))

    def _chances(self, x_BxTxD: jax.Array, memory: Memory, own_BxTxL: jax.Array) -> list[jax.Array]:
        """Of writing each common subword, and of copying from each place."""
        x = self.norm(x_BxTxD)
        pointers = jnp.where(own_BxTxL, self.pointer(x) @ memory.states.mT * x.shape[-1] ** -0.5, MASKED)
        return jnp.split(
            jax.nn.softmax(jnp.concatenate([self.symbols(x), pointers], -1).astype(jnp.float32)), [self.written], -1
        )

    def __call__(self, rows: Rows, names: Rows) -> jax.Array:
        """The probability of each subword of the names, whose segments are those of their functions."""
        memory, own_BxTxL = self.read(rows), names.segments[..., None] == rows.segments[:, None]
        x = self._begin(memory, jnp.roll(names.ids, 1, 1) * (names.positions > 0), names.positions, own_BxTxL)
        earlier = names.positions[:, :, None] >= names.positions[:, None]
        causal = jnp.where(earlier & (names.segments[:, :, None] == names.segments[:, None]), 0, MASKED)[:, None]
        for layer, block in enumerate(self.blocks):
            x = block.biased(self._look(layer, x, memory, own_BxTxL), causal)
        of_symbols, of_places = self._chances(x, memory, own_BxTxL)
        written = jnp.take_along_axis(of_symbols, names.ids[..., None], -1, mode="fill", fill_value=0)[..., 0]
        return written + (of_places * (rows.ids[:, None] == names.ids[..., None])).sum(-1)

    def start(self, rows: Rows, width: int) -> tuple[Memory, list[jax.Array]]:
        """For a beam, over rows of one function."""
        memory = self.read(rows)
        shape = (len(rows.ids), width, 2, LONGEST, self.heads, memory.states.shape[-1] // self.heads)
        return memory, [jnp.zeros(shape, memory.states.dtype) for _ in self.blocks]

    def step(self, memory: Memory, cache: Any, place: jax.Array, previous_BxK: jax.Array) -> tuple[jax.Array, Any]:
        own = jnp.broadcast_to(memory.rows.segments[:, None] > 0, (*previous_BxK.shape, memory.rows.ids.shape[1]))
        x, caches = self._begin(memory, previous_BxK, jnp.full_like(previous_BxK, place), own), []
        for layer, block in enumerate(self.blocks):
            x, kept = block.step(self._look(layer, x, memory, own), cache[layer], place)
            caches.append(kept)
        of_symbols, of_places = self._chances(x, memory, own)
        chances = jnp.pad(of_symbols, ((0, 0), (0, 0), (0, self.vocabulary - self.written)))
        return jnp.log(
            jax.vmap(lambda all, ids, more: all.at[:, ids].add(more))(chances, memory.rows.ids, of_places)
        ), caches
