"""Pods and clusters, by their makers' figures."""

import re
from typing import NamedTuple

from jaxcode.errors import InputError


class Chip(NamedTuple):
    kind: str  # as JAX names it
    teraflops: float  # dense, in bfloat16
    gibibytes: float
    near: float  # GB/s that it can send to the others of its slice or node, over all its links
    far: float  # and to another slice or node
    cores: int = 1  # that a slice's name counts for each chip


CHIPS = {
    "v4": Chip("TPU v4", 275, 32, 270, 6.25, cores=2),
    "v5e": Chip("TPU v5 lite", 197, 16, 180, 3.125),
    "v5p": Chip("TPU v5", 459, 95, 540, 6.25, cores=2),
    "v6e": Chip("TPU v6 lite", 918, 32, 360, 12.5),
    "h100": Chip("H100", 989, 74.5, 450, 50),
}
GPUS_A_NODE = 8


class Topology(NamedTuple):
    name: str
    chip: Chip
    chips: int  # in all
    slices: int

    @property
    def platform(self) -> str:
        return "tpu" if self.chip.kind.startswith("TPU") else "cuda"

    @property
    def islands(self) -> int:
        """The groups of chips between which only the slow network runs."""
        return self.slices if self.platform == "tpu" else -(-self.chips // GPUS_A_NODE)


def named(name: str) -> Topology:
    match = re.fullmatch(r"(?:([1-9]\d*)x)?(\w+)-([1-9]\d*)", name.lower().replace("v5litepod", "v5e"))
    if not match or match[2] not in CHIPS or int(match[3]) % CHIPS[match[2]].cores:
        raise InputError(f"{name}: not a topology, such as v4-32, v5e-256, v5p-128, v6e-64, 2xv5e-256 or h100-16")
    slices, chip = int(match[1] or 1), CHIPS[match[2]]
    chips = slices * int(match[3]) // chip.cores
    return Topology(name, chip, chips, slices if chip.kind.startswith("TPU") else 1)
