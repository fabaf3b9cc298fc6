"""The default edit encoder. Δ is a gist of the edit, and then a slot for each action of its script."""

import jax
import jax.numpy as jnp

from jaxcode.edits.layouts import spans
from jaxcode.edits.models import reader as reading
from jaxcode.edits.models.common import Encoder, Maker, members, norm, pool, take, weights_of
from jaxcode.edits.models.reader import SLOTS, Reader
from jaxcode.edits.rows import HASH, ID, POINTER, STOP, Rows, hashed
from jaxcode.nn.attention import MASKED


def signs(hashes: jax.Array, width: int, salt: int) -> jax.Array:
    """A fixed random vector of ±1 for each token, seen before or not."""
    code = (
        hashes.astype(jnp.uint32)[..., None] + jnp.arange(salt, salt + -(-width // 32), dtype=jnp.uint32) * 0x3C6EF35F
    )
    for factor in (0x85EBCA6B, 0xC2B2AE35):
        code = (code ^ (code >> 15)) * jnp.uint32(factor)
    bits = (code ^ (code >> 16))[..., None] >> jnp.arange(32, dtype=jnp.uint32) & 1
    return 2.0 * bits.reshape(*hashes.shape, -1)[..., :width] - 1


class ScriptEncoder(Encoder):
    def __init__(self, make: Maker) -> None:
        model, width, code = make.model, make.model.width, reading.code_width(make.model.delta)
        self.gist_width = model.delta - SLOTS * code
        self.action = make.linear(code + width // 2, width, 0.7)
        self.places, self.kinds = make.table(2 * SLOTS, width, 0.3), make.table(4, width, 0.5)
        self.blocks = reading.blocks(make, 1)
        self.slot = make.linear(width, code, 0.2)
        self.of_steps, self.of_dropped = make.linear(width, width, bias=True), make.linear(width, width, bias=True)
        self.counts = make.table(2 * 32, width, 0.3)
        self.gist = make.linear(3 * width, self.gist_width, 0.7)

    def __call__(self, seeds: Rows, reader: Reader) -> jax.Array:
        steps, items, read = seeds.steps, seeds.items, reader(seeds)
        classes = reading.relations(steps, seeds.bases, items[..., spans.DEPTH])
        codes_BxTxC, points = reader.codes_of(steps, seeds.bases, read.codes, classes), steps[..., POINTER] >= 0
        x = self.action(jnp.concatenate([codes_BxTxC, reader.tokens(steps[..., ID])], -1))
        x += self.places(seeds.places) + self.kinds(2 * points + steps[..., spans.COPYING])
        x += take(read.states, seeds.bases + steps[..., POINTER].clip(0)) * points[..., None] * 0.5
        bias = jnp.where(seeds.owners[:, :, None] == seeds.owners[:, None], 0.0, MASKED)
        bias -= jnp.log1p(jnp.abs(seeds.places[:, :, None] - seeds.places[:, None]))
        for block in self.blocks:
            x = block.biased(x, bias[:, None])
        x, own_BxSxT = norm(x), members(seeds.owners, seeds.slots)
        chosen_BxSxKxT = own_BxSxT[:, :, None] & (seeds.places[:, None, None] == jnp.arange(SLOTS)[:, None])
        slots = chosen_BxSxKxT.reshape(x.shape[0], -1, x.shape[1]).astype(x.dtype) @ (codes_BxTxC + self.slot(x))
        gist = self._gist(seeds, x, read.states, own_BxSxT)
        return jnp.concatenate([gist, slots.reshape(*gist.shape[:2], -1)], -1)

    def _gist(self, seeds: Rows, x_BxTxD: jax.Array, states_BxLxD: jax.Array, own_BxSxT: jax.Array) -> jax.Array:
        """Means, so that a change made twice is the same change. It starts as a bag of the tokens added and dropped."""
        steps, items = seeds.steps, seeds.items
        added = own_BxSxT & ((steps[..., POINTER] < 0) & (steps[..., HASH] != hashed(STOP)))[:, None]
        dropped = members(seeds.segments, seeds.slots) & (items[..., spans.USES] == 0)[:, None]
        of_steps, of_dropped = self.of_steps(x_BxTxD), self.of_dropped(states_BxLxD)
        counts = self.counts(added.sum(-1).clip(max=31)) + self.counts(32 + dropped.sum(-1).clip(max=31))
        parts = [pool(jax.nn.relu(of_steps), own_BxSxT), pool(jax.nn.relu(of_dropped), dropped), counts]
        gist = self.gist(jnp.concatenate(parts, -1))
        for salt, values, features, chosen in ((0, steps, of_steps, added), (64, items, of_dropped, dropped)):
            weights = jax.nn.sigmoid(features[:, None, :, 0]) * chosen
            gist += norm(weights @ signs(values[..., HASH], self.gist_width, salt).astype(gist.dtype) + 1e-2) * (
                weights.max(-1, keepdims=True)
            )
        return norm(gist)

    def flops(self, seeds: Rows, reader: Reader) -> jax.Array:
        items, steps = (seeds.segments > 0).sum(), (seeds.owners > 0).sum()
        return 2 * (
            items * weights_of(reader, self.of_dropped)
            + steps * weights_of(self.action, self.blocks, self.slot, self.of_steps)
        )
