"""Our default: a Transformer whose decoder attends to the output and then, knowing what it found, to the input."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from ml_collections import ConfigDict

from jaxcode.nn import axes
from jaxcode.nn.transformer import Transformer
from jaxcode.synthesis.characters import IDLE, PAD, Examples
from jaxcode.synthesis.language.tokens import Vocabulary
from jaxcode.synthesis.models import features
from jaxcode.synthesis.models.common import Network, pool, spread, weights_in

_NEIGHBOURS = (-2, -1, 1, 2)
_PLACES = 32  # later tokens of a program share the last position
_SMALL = nnx.initializers.variance_scaling(0.15, "fan_in", "normal")  # branches start small


def _norm(x: jax.Array) -> jax.Array:
    """With no scale of its own: the product that follows can learn one."""
    return x * jax.lax.rsqrt(jnp.square(x.astype(jnp.float32)).mean(-1, keepdims=True) + 1e-6).astype(x.dtype)


class Text(NamedTuple):
    """An input or an output, as every layer of the decoder attends to it."""

    keys: jax.Array  # B x E x L x H
    values: jax.Array
    real: jax.Array  # B x E x L


class Memory(NamedTuple):
    output: Text
    input: Text
    states: jax.Array  # of the output's characters
    agreement: jax.Array
    groups: jax.Array
    reading: jax.Array  # V x D, made here so that a search makes them once
    writing: jax.Array


class CrossAttention(nnx.Module):
    """All heads and layers share one set of keys and values. Links sway where a head looks."""

    def __init__(self, width: int, heads: int, key_width: int, linear: Any, rngs: nnx.Rngs) -> None:
        self.heads = heads
        self.up = linear(width, heads * key_width)
        self.out = linear(heads * key_width, width, kernel_init=_SMALL)
        # Each head starts with a link of its own to follow.
        self.sway = nnx.Param(jnp.eye(features.LINKS)[rngs.params.permutation(features.LINKS)[jnp.arange(heads) % 8]])

    def __call__(self, x_BxExTxD: jax.Array, text: Text, links_FxBxExTxL: jax.Array) -> jax.Array:
        q = self.up(_norm(x_BxExTxD))
        scores = jnp.einsum("betnh,belh->bentl", q.reshape(*q.shape[:3], self.heads, -1), text.keys)
        scores = scores.astype(jnp.float32) * text.keys.shape[-1] ** -0.5
        scores += jnp.einsum("nf,fbetl->bentl", 6 * self.sway[...].astype(q.dtype), links_FxBxExTxL)
        weights = jax.nn.softmax(jnp.where(text.real[:, :, None, None], scores, -1e4)).astype(q.dtype)
        return self.out(jnp.einsum("bentl,belh->betnh", weights, text.values).reshape(q.shape))


class Layer(nnx.Module):
    def __init__(self, model: ConfigDict, dtype: jnp.dtype, rngs: nnx.Rngs) -> None:
        width, self.heads = model.width, model.heads
        linear = functools.partial(nnx.Linear, use_bias=False, dtype=dtype, rngs=rngs)
        self.qkv, self.out = linear(width, 3 * width), linear(width, width, kernel_init=_SMALL)
        self.to_output = CrossAttention(width, model.heads // 2, model.key_width, linear, rngs)
        self.to_input = CrossAttention(width, model.heads, model.key_width, linear, rngs)
        self.pooled = linear(width, width)
        self.up, self.down = linear(width, model.hidden), linear(model.hidden, width, kernel_init=_SMALL)

    def __call__(
        self, task_BxGxTxD: jax.Array, own_BxExTxD: jax.Array, memory: Memory, links: tuple, cache: Any, place: Any
    ) -> tuple[jax.Array, jax.Array, Any]:
        """The task's stream holds what all its examples share; each example's adds what it alone has seen."""
        qkv = self.qkv(_norm(task_BxGxTxD)).reshape(*task_BxGxTxD.shape[:3], self.heads, 3, -1)
        q, k, v = jnp.unstack(qkv, axis=4)
        if cache is None:
            read = jax.vmap(functools.partial(jax.nn.dot_product_attention, is_causal=True))(q, k, v)
        else:
            cache = [old.at[:, :, place].set(new[:, 0]) for old, new in zip(cache, (k, v), strict=True)]
            scores = (q[:, 0, :, None] * cache[0]).sum(-1, dtype=jnp.float32) * q.shape[-1] ** -0.5
            weights = jax.nn.softmax(jnp.where(jnp.arange(scores.shape[2])[:, None] <= place, scores, -1e4), 2)
            read = (weights[..., None].astype(v.dtype) * cache[1]).sum(2)
        task_BxGxTxD += self.out(read.reshape(task_BxGxTxD.shape))

        shared_BxExTxD = spread(task_BxGxTxD, memory.groups)
        own_BxExTxD += self.to_output(shared_BxExTxD + own_BxExTxD, memory.output, links[0])
        own_BxExTxD += self.to_input(shared_BxExTxD + own_BxExTxD, memory.input, links[1])
        own_BxExTxD += self.down(jax.nn.relu(self.up(_norm(shared_BxExTxD + own_BxExTxD))))
        task_BxGxTxD += 0.5 * pool(self.pooled(_norm(own_BxExTxD)), memory.groups)
        return axes.constrain(task_BxGxTxD, axes.BATCH), axes.constrain(own_BxExTxD, axes.BATCH), cache


class TransformerNetwork(Network):
    def __init__(self, config: ConfigDict, vocabulary: Vocabulary, dtype: jnp.dtype, rngs: nnx.Rngs) -> None:
        model, self.dtype, self.remat = config.model, dtype, config.remat
        width, self.heads = model.width, model.heads
        embed = functools.partial(nnx.Embed, features=width, embedding_init=nnx.initializers.normal(0.1), rngs=rngs)
        self.characters, self.sides = embed(features.CHARACTER_FEATURES), embed(2)
        self.neighbours = nnx.Param(0.4 * rngs.params.normal((len(_NEIGHBOURS), width)))
        sizes = {"layers": model.encoder_layers, "width": width, "heads": model.heads // 2, "hidden": model.hidden}
        encoder = functools.partial(Transformer, **sizes, kernel="xla", remat=config.remat, dtype=dtype, rngs=rngs)
        self.encoder = encoder() if model.encoder_layers else None
        linear = functools.partial(nnx.Linear, use_bias=False, dtype=dtype, rngs=rngs)
        self.mix, self.keys, self.values = (linear(width, size) for size in (width, model.key_width, model.key_width))

        # A token is the sum of its parts, so that "the last word" learns from every word and every last.
        parts = {part: None for token in vocabulary.tokens for part in token}
        numbers, most = {part: number for number, part in enumerate(parts, 1)}, max(map(len, vocabulary.tokens))
        self.parts = tuple(
            (*map(numbers.__getitem__, token), *[0] * (most - len(token))) for token in vocabulary.tokens
        )
        self.reading, self.writing = embed(len(parts) + 1), embed(len(parts) + 1)
        self.bias = nnx.Param(jnp.zeros(len(self.parts)))
        self.places, self.stretches = embed(_PLACES), embed(_PLACES + 1)
        self.layers = nnx.List([Layer(model, dtype, rngs) for _ in range(model.layers)])
        self.up, self.down = linear(width, model.hidden), linear(model.hidden, width, kernel_init=_SMALL)

    def _table(self, parts: nnx.Embed) -> jax.Array:
        return parts.embedding[...][np.array(self.parts)].sum(1).astype(self.dtype)

    def _embed(self, chars_BxExL: jax.Array, side: int) -> jax.Array:
        """Each character with its neighbours."""
        hot = features.of_characters(chars_BxExL).astype(self.dtype)
        alone = hot @ (2 * self.characters.embedding[...]).astype(self.dtype)
        around, length = jnp.pad(alone, ((0, 0), (0, 0), (2, 2), (0, 0))), chars_BxExL.shape[-1]
        x = alone + self.sides.embedding[side].astype(self.dtype)
        for weight, offset in zip(self.neighbours[...].astype(self.dtype), _NEIGHBOURS, strict=True):
            x += around[:, :, 2 + offset : 2 + offset + length] * weight
        return (x + 2 * jax.nn.relu(self.mix(x))) / 2

    def encode(self, examples: Examples) -> Memory:
        texts = examples.outputs, examples.inputs
        states = [self._embed(text, side) for side, text in enumerate(texts)]
        if self.encoder is not None:
            x, real = jnp.concatenate(states, 2), jnp.concatenate(texts, 2) != PAD
            x = self.encoder(x.reshape(-1, *x.shape[2:]), real.reshape(-1, real.shape[-1])).reshape(x.shape)
            states = jnp.split(x, [texts[0].shape[-1]], 2)
        output, input_ = (
            Text(self.keys(x), self.values(x), text != PAD) for x, text in zip(states, texts, strict=True)
        )
        tables = map(self._table, (self.reading, self.writing))
        return Memory(output, input_, states[0], features.agreement(*texts), examples.groups, *tables)

    def _decode(
        self, memory: Memory, previous_BxGxT: jax.Array, cursors_BxExT: jax.Array, place: jax.Array, caches: list[Any]
    ) -> tuple[jax.Array, list[Any]]:
        cursors_BxExT = cursors_BxExT.astype(jnp.int32)
        links = tuple(each.astype(self.dtype) for each in features.links(memory.agreement, cursors_BxExT))
        stretch = jnp.where(
            cursors_BxExT == IDLE, _PLACES, links[0][features.STRETCH].sum(-1).astype(int).clip(0, _PLACES - 1)
        )
        own = jnp.einsum("beto,beod->betd", links[0][features.CURSOR], memory.states) / 2
        own += (3 * self.stretches(stretch)).astype(self.dtype)
        task = 3 * (memory.reading[previous_BxGxT] + self.places(place.clip(max=_PLACES - 1)).astype(self.dtype))
        run, kept = jax.checkpoint(Layer.__call__) if self.remat else Layer.__call__, []
        for layer, cache in zip(self.layers, caches, strict=True):
            task, own, cache = run(layer, task, own, memory, links, cache, place)
            kept.append(cache)
        task += self.down(jax.nn.relu(self.up(_norm(task))))
        logits = jnp.matmul(_norm(task), memory.writing.T, preferred_element_type=jnp.float32)
        return logits / 2 + 4 * self.bias[...], kept

    def logits(self, memory: Memory, previous_BxGxT: jax.Array, cursors_BxExT: jax.Array) -> jax.Array:
        places = jnp.arange(previous_BxGxT.shape[-1])
        return self._decode(memory, previous_BxGxT, cursors_BxExT, places, [None] * len(self.layers))[0]

    def start(self, memory: Memory, hypotheses: int, length: int) -> Any:
        shape = (len(memory.groups), hypotheses, length, self.heads, memory.states.shape[-1] // self.heads)
        return [[jnp.zeros(shape, self.dtype) for _ in "kv"] for _ in self.layers]

    def step(
        self, memory: Memory, cache: Any, place: jax.Array, previous_BxK: jax.Array, cursors_BxExK: jax.Array
    ) -> tuple[jax.Array, Any]:
        logits, cache = self._decode(memory, previous_BxK[:, None], cursors_BxExK, place, cache)
        return logits[:, 0], cache

    def flops(self, examples: Examples, tokens_BxE: jax.Array) -> jax.Array:
        characters = (examples.inputs != PAD).sum() + (examples.outputs != PAD).sum()
        a_task = weights_in(self.up, self.down, *((layer.qkv, layer.out) for layer in self.layers))
        an_example = weights_in(self.layers, self.up, self.down) - a_task
        a_task += len(self.parts) * self.neighbours.shape[1]
        tokens_of_tasks = (examples.groups * tokens_BxE[:, None]).max(-1).sum()
        read = weights_in(self.characters, self.mix, self.encoder, self.keys, self.values) * characters
        return 2 * (read + an_example * tokens_BxE.sum() + a_task * tokens_of_tasks)
