"""What the Transformer is told that it would be slow to learn: where characters stand, and where texts agree."""

import jax
import jax.numpy as jnp

from jaxcode.synthesis.characters import COUNT, END, PAD

_KINDS, _INDEXES, _PLACES, _WITHIN, _COLUMNS, _SORTS = 5, 7, 14, 5, 4, 5
CHARACTER_FEATURES = COUNT - 30 + (2 * _KINDS + 2) * _INDEXES + 2 * _PLACES + 2 * _WITHIN + _COLUMNS + _SORTS
LINKS = 8  # features of a cursor and a character
CURSOR, STRETCH = 1, 6  # the links to the output's next character, and to all that the input could supply from there


def _shifted(x: jax.Array, by: int) -> jax.Array:
    """What stands `by` places further on."""
    padding = [(0, 0)] * (x.ndim - 1) + [(max(-by, 0), max(by, 0))]
    return jnp.pad(x, padding)[..., max(by, 0) : x.shape[-1] + max(by, 0)]


def _between(chars: jax.Array, first: str, last: str) -> jax.Array:
    return (chars >= ord(first)) & (chars <= ord(last))


def of_characters(chars_L: jax.Array) -> jax.Array:
    """One-hot features, side by side: the character, and its token's index and its own from both ends of its column."""
    chars_L = chars_L.astype(jnp.int32)
    upper, lower, digit = _between(chars_L, "A", "Z"), _between(chars_L, "a", "z"), _between(chars_L, "0", "9")
    alphanum = upper | lower | digit
    places = jnp.arange(chars_L.shape[-1])
    real, no_later_LxL = chars_L > END, places[:, None] >= places

    def count(flags: list[jax.Array], among_LxL: jax.Array) -> list[jax.Array]:
        counts = jnp.einsum(
            "...ij,...kj->...ki", among_LxL.astype(jnp.float32), jnp.stack(flags, -2).astype(jnp.float32)
        )
        return list(jnp.unstack(counts, axis=-2))

    def same(x_L: jax.Array) -> jax.Array:
        return x_L[..., None] == x_L[..., None, :]

    column, token = count([_shifted(chars_L, -1) == END, alphanum != _shifted(alphanum, -1)], no_later_LxL)
    found = [((chars_L - 30).clip(0) + (chars_L == END), COUNT - 30), (column, _COLUMNS)]
    found.append((upper + 2 * lower + 3 * digit + 4 * (chars_L == ord(" ")), _SORTS))
    for way, among in ((-1, same(column) & no_later_LxL), (1, same(column) & no_later_LxL.T)):
        edges = [
            inside & ~_shifted(inside, way) for inside in (chars_L > ord(" "), alphanum, upper | lower, digit, upper)
        ]
        counts = (
            count([*edges, real], among) + count([real], among & same(chars_L)) + count([alphanum], among & same(token))
        )
        found += zip(counts, (*[_INDEXES] * _KINDS, _PLACES, _INDEXES, _WITHIN), strict=True)
    hot = [values.clip(max=size - 1)[..., None] == jnp.arange(size) for values, size in found]
    return jnp.concatenate(hot, -1) & (chars_L != PAD)[..., None]


def agreement(outputs_O: jax.Array, inputs_I: jax.Array) -> jax.Array:
    """O x I: for how many characters the two run alike from there on, in any letter case."""
    outputs_O, inputs_I = (jnp.where(_between(x, "A", "Z"), x + 32, x) for x in (outputs_O, inputs_I))
    alike_OxI = (outputs_O[..., None] == inputs_I[..., None, :]) & (outputs_O > END)[..., None]

    def back(later_I: jax.Array, alike_I: jax.Array) -> tuple[jax.Array, jax.Array]:
        own_I = (_shifted(later_I, 1) + 1) * alike_I
        return own_I, own_I

    runs = jax.lax.scan(back, jnp.zeros(inputs_I.shape, jnp.int16), jnp.moveaxis(alike_OxI, -2, 0), reverse=True)[1]
    return jnp.moveaxis(runs, 0, -2)


def links(agreement_OxI: jax.Array, cursors_T: jax.Array) -> tuple[jax.Array, jax.Array]:
    """LINKS x T x O and LINKS x T x I: how each character lies to the stretches that the output goes on with."""
    rows, columns = agreement_OxI.shape[-2:]
    runs_TxI = jnp.take_along_axis(agreement_OxI, cursors_T.clip(0, rows - 1)[..., None], -2).astype(jnp.int32)
    longest_Tx1, places = runs_TxI.max(-1, keepdims=True), jnp.arange(columns)
    starts = (runs_TxI > 0) * runs_TxI / longest_Tx1.clip(1)
    # The stretch that reaches furthest so far: where it ends, and in the lowest digits its length.
    reach, length = jnp.divmod(
        jax.lax.cummax((places + runs_TxI) * 1024 * (runs_TxI > 0) + runs_TxI, runs_TxI.ndim - 1), 1024
    )
    strength = length / longest_Tx1.clip(1)
    ends, inside = (reach == places + 1) * strength, (reach > places) * strength
    to_input = [_shifted(starts, by) for by in (0, 1, 2)] + [_shifted(ends, by) for by in (0, -1, -2)]
    to_input += [inside, jnp.log1p(runs_TxI) / 2]

    ahead = jnp.arange(rows) - cursors_T[..., None]
    to_output = [ahead == by for by in (-1, 0, 1, 2)] + [ahead == longest_Tx1, ahead == longest_Tx1 - 1]
    to_output += [(ahead >= 0) & (ahead < longest_Tx1), ahead < 0]
    return jnp.stack(to_output), jnp.stack(to_input)
