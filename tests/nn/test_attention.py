"""Every kernel against one plain reference. cuDNN can't run on a CPU: its kernel is replaced by its contract."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax._src.cudnn import fused_attention_stablehlo as cudnn

from jaxcode.nn import attention, tiled_attention

LENGTHS = [[100, 1, 120], [256], [], [16] * 16]
SEGMENTS = np.array(
    [np.resize([*np.repeat(np.arange(1, len(row) + 1), np.int32(row)), *[0] * 256], 256) for row in LENGTHS], np.int32
)


def within(spans, q, k, v):
    """Plain attention in each (start, length) of the tokens of all rows, end to end. Other tokens get NaN."""
    flat = [x.reshape(-1, *x.shape[2:]).astype(jnp.float32) for x in (q, k, v)]
    out = jnp.full_like(flat[0], jnp.nan)
    for start, length in spans:
        a, b, c = (x[start : start + length] for x in flat)
        weights = jax.nn.softmax(jnp.einsum("qnh,knh->nqk", a, b) / np.sqrt(a.shape[-1]))
        out = out.at[start : start + length].set(jnp.einsum("nqk,knh->qnh", weights, c))
    return out.reshape(q.shape)


def reference(q, k, v, _):
    lengths = [length for row in LENGTHS for length in [*row, 256 - sum(row)] if length]
    return within(zip(np.cumsum(lengths) - lengths, lengths, strict=True), q, k, v)


def check(kernel, dtype=jnp.float32, tolerance=2e-5):
    q, k, v, cotangent = jax.random.normal(jax.random.key(0), (4, *SEGMENTS.shape, 2, 64), dtype)

    def output_and_gradients(attend, q, k, v, cotangent):  # as constants, the compiler would spend a minute on them
        out, back = jax.vjp(lambda *x: attend(*x, SEGMENTS), q, k, v)
        return out, *back(cotangent.astype(out.dtype))

    results = [
        jax.jit(functools.partial(output_and_gradients, each))(q, k, v, cotangent) for each in (kernel, reference)
    ]
    for ours, expected in zip(*results, strict=True):
        np.testing.assert_allclose(np.float32(ours), np.float32(expected), atol=tolerance, equal_nan=False)


def test_xla():
    check(attention.KERNELS["xla"])
    check(attention.KERNELS["xla"], jnp.bfloat16, 0.08)


@pytest.mark.parametrize("tile", [32, 100, 256])
def test_xla_tiled(tile, monkeypatch):
    monkeypatch.setattr(tiled_attention, "TILE", tile)
    check(attention.KERNELS["xla_tiled"])


def test_splash_in_the_interpreter():
    check(functools.partial(attention.splash, interpret=True))


def test_cudnn_is_given_the_right_mask(monkeypatch):
    def kernel(q, k, v, bias, mask, *lengths, scale, **options):
        return jax.nn.dot_product_attention(q, k, v, mask=mask, scale=scale)

    monkeypatch.setattr("jax._src.nn.functions.cudnn_dot_product_attention", kernel)
    check(attention.KERNELS["cudnn"])


def test_cudnn_is_given_offsets_that_cover_every_token(monkeypatch):
    def kernel(q, k, v, *, q_seqlen, kv_seqlen, q_offsets, kv_offsets, scale):
        assert scale == 64**-0.5
        lengths, _, offsets, _ = cudnn._fix_seqlen_offsets(q_seqlen, kv_seqlen, q_offsets, kv_offsets, q, k)
        starts = offsets.ravel() // (q.shape[2] * q.shape[3])
        places = jnp.arange(SEGMENTS.size).reshape(SEGMENTS.shape)[..., None]
        inside = (places >= starts[: lengths.size]) & (places < starts[: lengths.size] + lengths.ravel())
        out = attention.KERNELS["xla"](q, k, v, inside.argmax(-1))
        return jnp.where((inside.sum(-1) == 1)[..., None, None], out, jnp.nan)

    monkeypatch.setattr(cudnn, "dot_product_attention", kernel)
    check(attention.KERNELS["cudnn_packed"])


def test_auto_on_a_cpu():
    assert attention.choose("auto", jnp.dtype("bfloat16"), 1024, 64) == "xla_tiled"
    assert attention.choose("auto", jnp.dtype("float32"), 100, 64) == "xla"
