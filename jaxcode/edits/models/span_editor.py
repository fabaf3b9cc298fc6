"""The default editor. It reads the target once, and then takes a step for each action of the change."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from flax import nnx

from jaxcode.edits.layouts import spans
from jaxcode.edits.models import reader as reading
from jaxcode.edits.models.common import Editor, Maker, members, norm, shifted, take, weights_of
from jaxcode.edits.models.reader import SLOTS, Reader
from jaxcode.edits.rows import POINTER, Rows
from jaxcode.nn.attention import MASKED

_STOP = 1  # its place in the vocabulary
_SLOT_HEADS = 2


class Memory(NamedTuple):
    reader: Any
    targets: Rows
    gaps: jax.Array  # BxLxD
    codes: jax.Array  # BxLxC
    slots: jax.Array  # Bx(S*SLOTS)xC
    keys: jax.Array  # the same
    gists: jax.Array  # BxSxD


class Glance(nnx.Module):
    """Attention to the slots of Δ. All heads of all layers share the keys, and the values are the slots."""

    def __init__(self, make: Maker, heads: int, code: int) -> None:
        self.heads, self.query = heads, make.linear(make.model.width, heads * code, 0.3)

    def __call__(self, x_BxTxD: jax.Array, memory: Memory, bias_BxTxK: jax.Array) -> jax.Array:
        rows, length, _ = x_BxTxD.shape
        queries = self.query(x_BxTxD).reshape(rows, length * self.heads, -1)
        logits = (queries @ memory.keys.mT).astype(jnp.float32) * queries.shape[-1] ** -0.5
        weights = jax.nn.softmax(logits + bias_BxTxK.repeat(self.heads, 1)).astype(x_BxTxD.dtype)
        return (weights @ memory.slots).reshape(rows, length, -1)


class SpanEditor(Editor):
    def __init__(self, make: Maker) -> None:
        model, width, code = make.model, make.model.width, reading.code_width(make.model.delta)
        self.gist_width = model.delta - SLOTS * code
        self.film, self.likeness = make.linear(self.gist_width, 3 * width, 0.3), make.linear(SLOTS, width, 0.5)
        self.editing = reading.blocks(make, model.editor_layers)
        self.gap = make.linear(width, 2 * code, 0.3)
        self.sides = nnx.Param(0.5 * make.rngs.params.normal((width,)))
        self.key, self.slot_places = make.linear(2 * code, code, 0.7), make.table(SLOTS, code, 0.7)
        self.action = make.linear(code, width)
        self.places, self.kinds = make.table(2 * SLOTS, width, 0.5), make.table(4, width, 0.5)
        self.glances = nnx.List([Glance(make, _SLOT_HEADS, code) for _ in range(model.decoder_layers)])
        self.seen = nnx.List([make.linear(_SLOT_HEADS * code, width, 0.7) for _ in range(model.decoder_layers)])
        self.blocks = reading.blocks(make, model.decoder_layers)
        self.replay, self.answer = Glance(make, 1, code), make.linear(width, 2 * code, 0.2)

    def read(self, targets: Rows, delta_BxSxE: jax.Array, reader: Reader) -> Memory:
        gists, slots = jnp.split(delta_BxSxE, [self.gist_width], -1)
        rows, count, _ = gists.shape
        slots_BxSxKxC = slots.reshape(rows, count, SLOTS, -1)
        before = jnp.pad(slots_BxSxKxC[:, :, :-1], ((0, 0), (0, 0), (1, 0), (0, 0)))
        keys = self.key(jnp.concatenate([slots_BxSxKxC, before], -1)) + self.slot_places.all
        slots, keys = (x.reshape(rows, count * SLOTS, -1) for x in (slots_BxSxKxC, keys))

        read, own_BxLxS = reader(targets), members(targets.segments, count).mT.astype(slots.dtype)
        scale, shift, gists = jnp.split(self.film(gists), 3, -1)
        likeness = (read.codes @ slots.mT).reshape(rows, -1, count, SLOTS) * (3 / slots.shape[-1])
        x = read.states * (1 + own_BxLxS @ scale) + own_BxLxS @ shift
        x += self.likeness((likeness * own_BxLxS[..., None]).sum(2))
        for block in self.editing:
            x = block.biased(x, read.bias)
        x = norm(x)
        gaps = 0.7 * x + shifted(x, targets.positions) * self.sides[...].astype(x.dtype)
        return Memory(reader, targets, gaps, read.codes + reading.beside_gaps(self.gap(x), targets), slots, keys, gists)

    def _after(self, memory: Memory, steps: jax.Array, bases: jax.Array, classes: jax.Array) -> jax.Array:
        """What a step that was taken tells the next."""
        points = steps[..., POINTER] >= 0
        x = self.action(memory.reader.codes_of(steps, bases, memory.codes, classes))
        x += take(memory.gaps, bases + steps[..., POINTER].clip(0)) * points[..., None]
        return x + self.kinds(2 * points + steps[..., spans.COPYING])

    def _begin(self, memory: Memory, x: jax.Array, owners: jax.Array, places: jax.Array) -> tuple[jax.Array, jax.Array]:
        """The input, and the bias to the slots: a step leans to the example's step of the same number."""
        owner, slot = jnp.divmod(jnp.arange(memory.slots.shape[1]), SLOTS)
        bias = jnp.where(owner + 1 == owners[..., None], 4.0 * (slot == places[..., None]), MASKED)
        return x + self.places(places) + take(memory.gists, (owners - 1).clip(0)), bias

    def _logits(self, memory: Memory, x: jax.Array, bias: jax.Array, rows: Rows, classes: jax.Array) -> jax.Array:
        x, reader = norm(x), memory.reader
        gate, own = jnp.split(self.answer(x), 2, -1)
        query_BxTxC = (self.replay(x, memory, bias) * (1 + gate) + own) * own.shape[-1] ** -0.5
        symbols = (query_BxTxC @ reader.symbols.all.T).astype(jnp.float32)
        by_class = query_BxTxC @ reader.relations.all.T
        pointers = query_BxTxC @ memory.codes.mT + sum(
            jnp.take_along_axis(by_class, each, -1, mode="clip") for each in classes
        )
        copying = rows.steps[..., spans.COPYING, None] > 0
        allowed = rows.segments[:, None] == rows.owners[..., None]
        allowed &= ~copying | (rows.positions[:, None] > rows.steps[..., spans.RECENT, None])
        symbols = jnp.where(copying == (jnp.arange(symbols.shape[-1]) == _STOP), symbols, MASKED)
        return jnp.concatenate([symbols, jnp.where(allowed, pointers.astype(jnp.float32), MASKED)], -1)

    def teach(self, memory: Memory, targets: Rows) -> tuple[jax.Array, jax.Array]:
        steps, owners, places = targets.steps, targets.owners, targets.places
        classes = reading.relations(steps, targets.bases, targets.items[..., spans.DEPTH])
        x, bias = self._begin(
            memory, shifted(self._after(memory, steps, targets.bases, classes), places), owners, places
        )
        causal = jnp.where(
            (owners[:, :, None] == owners[:, None]) & (places[:, :, None] >= places[:, None]), 0.0, MASKED
        )
        for glance, seen, block in zip(self.glances, self.seen, self.blocks, strict=True):
            x = block.biased(x + seen(glance(norm(x), memory, bias)), causal[:, None])
        logits = self._logits(memory, x, bias, targets, classes)
        pointer = logits.shape[-1] - targets.items.shape[1] + targets.bases + steps[..., POINTER]
        right = jnp.where(steps[..., POINTER] >= 0, pointer, memory.reader.symbol_of(steps))
        own = jnp.take_along_axis(logits, right[..., None], -1)[..., 0]
        return own - jax.nn.logsumexp(logits, -1), (own >= logits.max(-1)) & (right > 0)

    def start(self, memory: Memory, width: int, length: int) -> list[jax.Array]:
        rows, _, size = memory.gaps.shape
        shapes = ((rows, width, 2, length, block.heads, size // block.heads) for block in self.blocks)
        return [jnp.zeros(shape, memory.gaps.dtype) for shape in shapes]

    def step(
        self, memory: Memory, cache: Any, place: jax.Array, last_BxKxG: Any, present_BxKxG: Any
    ) -> tuple[Any, Any]:
        zeros, both = jnp.zeros(last_BxKxG.shape[:2], int), jnp.concatenate([last_BxKxG, present_BxKxG], 1)
        depths = memory.targets.items[..., spans.DEPTH]
        before, classes = jnp.split(reading.relations(both, jnp.zeros(both.shape[:2], int), depths), 2, 2)
        x = self._after(memory, last_BxKxG, zeros, before) * (place > 0)
        x, bias = self._begin(memory, x, zeros + 1, zeros + place)
        caches = []
        for glance, seen, block, own in zip(self.glances, self.seen, self.blocks, cache, strict=True):
            x, own = block.step(x + seen(glance(norm(x), memory, bias)), own, place)
            caches.append(own)
        rows = memory.targets._replace(steps=present_BxKxG, owners=zeros + 1)
        return jax.nn.log_softmax(self._logits(memory, x, bias, rows, classes)), caches

    def flops(self, targets: Rows, reader: Reader) -> jax.Array:
        an_item = weights_of(reader, self.likeness, self.editing, self.gap)
        a_step = weights_of(self.action, self.glances, self.seen, self.blocks, self.replay, self.answer)
        a_step += reader.symbols.embedding.size
        return 2 * ((targets.segments > 0).sum() * an_item + (targets.owners > 0).sum() * a_step)
