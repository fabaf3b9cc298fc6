"""The Transformer that the default encoder and editor share, and the codes of actions.

Every action has a code of C numbers: a token's is looked up, and a pointer's is made from the two items beside its
gap and from how it lies to the pointers before it. Δ holds the codes of the example's actions, and the editor scores
an action by its code. So from the first step of training, it leans to the places that look like the example's.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from flax import nnx

from jaxcode.edits import rows as layout
from jaxcode.edits.layouts import spans
from jaxcode.edits.models.common import Maker, norm, shifted, take
from jaxcode.edits.rows import HASH, ID, POINTER, ROLE, Rows
from jaxcode.nn import axes
from jaxcode.nn.attention import MASKED
from jaxcode.nn.transformer import Block

SLOTS = 16  # actions of the example that Δ has room for
_OFFSETS = (-2, -1, 1, 2)
_FARTHEST = 6
# How many classes each relation of a pointer to the earlier ones has: by distance, by the tree, by having been there.
_CLASSES = (2 * _FARTHEST + 2, 2 * 4 * 4 * 3 + 1, 3 * (spans.RECENT_COUNT + 1))


def code_width(delta: int) -> int:
    """Four fifths of Δ are slots. The rest is its gist."""
    return delta * 4 // 5 // SLOTS


def blocks(make: Maker, count: int) -> nnx.List:
    model = make.model
    sizes = (model.width, model.heads, model.hidden, model.layers + 1)
    return nnx.List([Block(*sizes, "xla", make.dtype, make.rngs, bare=True) for _ in range(count)])


class Reading(NamedTuple):
    states: jax.Array  # BxLxD
    bias: jax.Array  # BxNxLxL
    codes: jax.Array  # BxLxC, of the gap before each item


class Reader(nnx.Module):
    def __init__(self, make: Maker) -> None:
        model, width = make.model, make.model.width
        self.heads, self.code_width = model.heads, code_width(model.delta)
        tag_width = max(4, 3 * width // 16)
        self.tags, self.tokens = make.table(layout.TAGS, tag_width), make.table(model.vocabulary, width // 2)
        self.mix = make.linear(spans.TAG_COUNT * tag_width + width // 2, width)
        self.roles = make.table(layout.WORDS + 1, width, 0.7)
        self.neighbours = nnx.Param(0.25 * make.rngs.params.normal((len(_OFFSETS), width)))
        self.blocks = blocks(make, model.layers)
        self.gap = make.linear(width, 2 * self.code_width, 0.7)
        self.symbols = make.table(model.vocabulary + layout.WORDS, self.code_width)
        self.relations = make.table(sum(_CLASSES), self.code_width, 0.3)

    def __call__(self, rows: Rows) -> Reading:
        items = rows.items
        tags = self.tags(items[..., spans.TAGGED :]).reshape(*items.shape[:2], -1)
        own = x = self.mix(jnp.concatenate([tags, self.tokens(items[..., ID])], -1)) + self.roles(items[..., ROLE])
        for offset, weights in zip(_OFFSETS, self.neighbours[...].astype(x.dtype), strict=True):
            x += shifted(own, rows.positions, offset) * weights
        x, bias = axes.constrain(x, axes.BATCH), self._bias(rows)
        for block in self.blocks:
            x = block.biased(x, bias)
        x = norm(x)
        return Reading(x, bias, beside_gaps(self.gap(x), rows))

    def _bias(self, rows: Rows) -> jax.Array:
        """Heads lean in turn to siblings, to the levels above and below, to a node's ends, and to equal tokens."""

        def equal(own: int, other: int) -> jax.Array:
            return rows.items[:, :, None, own] == rows.items[:, None, :, other]

        def either(own: int, other: int) -> jax.Array:
            return equal(own, other) | equal(other, own)

        itself = equal(spans.INDEX, spans.INDEX)
        leanings = (
            equal(spans.PARENT, spans.PARENT),
            either(spans.PARENT, spans.GRANDPARENT),
            either(spans.INDEX, spans.FIRST) | either(spans.INDEX, spans.LAST),
            equal(HASH, HASH),
        )
        leans = jnp.stack([leanings[head % 4] & ~itself for head in range(self.heads)], 1)
        distance = jnp.abs(rows.positions[:, :, None] - rows.positions[:, None])[:, None]
        together = (rows.segments[:, :, None] == rows.segments[:, None])[:, None]
        return jnp.where(together, 4.0 * leans - jnp.log1p(distance), MASKED)

    def codes_of(
        self, steps_BxTxG: jax.Array, bases_BxT: jax.Array, gaps_BxLxC: jax.Array, classes: jax.Array
    ) -> jax.Array:
        """Of the actions that were taken, given the `relations` of the steps."""
        places_BxT = bases_BxT + steps_BxTxG[..., POINTER].clip(0)
        taken_3xBxT = jnp.take_along_axis(classes, places_BxT[None, ..., None], -1, mode="clip")[..., 0]
        pointed = take(gaps_BxLxC, places_BxT) + self.relations(taken_3xBxT).sum(0)
        return jnp.where(steps_BxTxG[..., POINTER, None] >= 0, pointed, self.symbols(self.symbol_of(steps_BxTxG)))

    def symbol_of(self, steps: jax.Array) -> jax.Array:
        """A word of the example goes by its place among them, though the vocabulary have it."""
        return jnp.where(steps[..., ROLE] > 0, len(self.tokens.embedding) + steps[..., ROLE] - 1, steps[..., ID])


def beside_gaps(x_BxLx2C: jax.Array, rows: Rows) -> jax.Array:
    """For the gap before each item, one half from the item on its left plus the other from that on its right."""
    left, right = jnp.split(x_BxLx2C, 2, -1)
    return shifted(left, rows.positions) + right


def relations(steps_BxTxG: jax.Array, bases_BxT: jax.Array, depths_BxL: jax.Array) -> jax.Array:
    """3xBxTxL: the classes of each gap, as seen from where each step stands."""
    gaps_L = jnp.arange(depths_BxL.shape[1])
    offsets = gaps_L - (bases_BxT + steps_BxTxG[..., spans.RECENT])[..., None]
    cursors_BxT, begun = bases_BxT + steps_BxTxG[..., spans.RECENT].clip(0), steps_BxTxG[..., spans.RECENT, None] >= 0
    by_distance = (offsets.clip(-_FARTHEST, _FARTHEST) + _FARTHEST + 1) * begun

    # The gaps between two that are no deeper than one of them are the siblings passed, and the nodes left.
    shallow_BxLxL = (depths_BxL[:, None] <= depths_BxL[:, :, None]).astype(jnp.float32)
    counts = shallow_BxLxL @ (gaps_L[:, None] <= gaps_L).astype(jnp.float32)
    own = jnp.diagonal(counts, axis1=1, axis2=2)[..., None]
    passed = jnp.where(gaps_L > gaps_L[:, None], counts - shallow_BxLxL - own, own - 1 - counts).clip(0, 3).astype(int)
    slope = jnp.sign(depths_BxL[:, None] - depths_BxL[:, :, None]) + 1
    tree_BxLxL = (((gaps_L > gaps_L[:, None]) * 4 + passed) * 4 + passed.mT) * 3 + slope + 1
    by_tree = take(tree_BxLxL, cursors_BxT) * begun

    places = gaps_L - bases_BxT[..., None]
    by_past = jnp.zeros_like(offsets)
    for number in reversed(range(spans.RECENT_COUNT)):
        by_past = jnp.where(places == steps_BxTxG[..., spans.RECENT + number, None], number + 1, by_past)
    by_past = 3 * by_past + jnp.sign(places - steps_BxTxG[..., spans.FURTHEST, None]) + 1
    return jnp.stack([by_distance, _CLASSES[0] + by_tree, _CLASSES[0] + _CLASSES[1] + by_past])
