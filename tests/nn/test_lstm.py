import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx

from jaxcode.nn.lstm import Layer


def reference(layer, x):
    """One sequence, a token at a time."""
    outputs = []
    for direction, gates in enumerate(jnp.split(layer.up(x), 2, -1)):
        h = c = jnp.zeros(4)
        states = {}
        for at in range(len(x))[:: -1 if direction else 1]:
            i, f, g, o = jnp.split(gates[at] + h @ layer.recurrent[direction], 4)
            c = jax.nn.sigmoid(f + 1) * c + jax.nn.sigmoid(i) * jnp.tanh(g)
            states[at] = h = jax.nn.sigmoid(o) * jnp.tanh(c)
        outputs.append(jnp.stack([states[at] for at in range(len(x))]))
    return jnp.concatenate(outputs, -1)


def test_packed_rows_match_separate_sequences_with_their_gradients():
    layer, x = Layer(3, 4, jnp.float32, nnx.Rngs(0)), jax.random.normal(jax.random.key(1), (7, 3))
    weights = jax.random.normal(jax.random.key(2), (7, 8))

    def packed(layer, x):
        return (layer(x[None], jnp.array([[1, 1, 1, 2, 3, 3, 3]]))[0] * weights).sum()

    def separate(layer, x):
        return (jnp.concatenate([reference(layer, part) for part in jnp.split(x, [3, 4])]) * weights).sum()

    ours, expected = (jax.tree.leaves(jax.jit(jax.value_and_grad(f, (0, 1)))(layer, x)) for f in (packed, separate))
    for one, other in zip(ours, expected, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-5)
