"""What a compiled step computes and sends, read from its program."""

import collections
import math
import re
from typing import Any, NamedTuple

from jax.extend import core

_COMPUTATION = re.compile(r"^(ENTRY )?%?([\w.-]+) \(.*?\{\n(.*?)^\}", re.MULTILINE | re.DOTALL)
_COLLECTIVE = re.compile(r" = (.*?) (all-reduce|all-gather|reduce-scatter|all-to-all|collective-permute)(?:-start)?\(")
_ARRAY = re.compile(r"\b[a-z]+(\d*)\[([\d,]*)\]")
_CALLED = re.compile(r"\b(?:body|calls|to_apply|true_computation|false_computation)=%?([\w.-]+)")
_TRIPS = re.compile(r'"known_trip_count":\{"n":"(\d+)"')


class Collective(NamedTuple):
    kind: str
    shapes: tuple[tuple[int, ...], ...]  # of its results, on one device
    bytes: int
    times: int  # a step


def collectives(hlo: str) -> list[Collective]:
    """Of a partitioned program. Those in a loop count once for each trip."""
    bodies = {name: body for _, name, body in _COMPUTATION.findall(hlo)}
    todo, found = [(name, 1) for entry, name, _ in _COMPUTATION.findall(hlo) if entry], []
    while todo:
        name, times = todo.pop()
        for line in bodies[name].splitlines():
            if match := _COLLECTIVE.search(line):
                arrays = [
                    (int(bits or 8), tuple(map(int, filter(None, dims.split(",")))))
                    for bits, dims in _ARRAY.findall(match[1])
                ]
                size = sum(bits * math.prod(shape) for bits, shape in arrays) // 8
                found.append(Collective(match[2], tuple(shape for _, shape in arrays), size, times))
            else:
                trips = int(count[1]) if (count := _TRIPS.search(line)) else 1
                todo += [(called, times * trips) for called in _CALLED.findall(line)]
    return found


def sent(found: list[Collective]) -> dict[str, int]:
    """Bytes a device and a step, by kind. A ring sends its whole result once, and twice for a sum."""
    totals: collections.Counter[str] = collections.Counter()
    for each in found:
        totals[each.kind] += each.bytes * each.times * (2 if each.kind == "all-reduce" else 1)
    return dict(totals)


def flops(jaxpr: Any) -> float:
    """In matrix products, over all devices."""
    total = 0.0
    for equation in jaxpr.eqns:
        if equation.primitive.name == "dot_general":
            contracted = equation.params["dimension_numbers"][0][0]
            total += (
                2.0 * equation.outvars[0].aval.size * math.prod(equation.invars[0].aval.shape[n] for n in contracted)
            )
        times = (
            equation.params["mesh"].size if equation.primitive.name == "shard_map" else equation.params.get("length", 1)
        )
        total += sum(times * flops(inner) for inner in core.jaxprs_in_params(equation.params))
    return total
