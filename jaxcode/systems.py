"""The systems and their tasks, found by name so that nothing they share has to import them.

Each is a package with these modules:

- `config`: `base()` gives all its keys with their defaults, and `validate(config)` checks them;
- `task`: `Task(config, *datasets)` is a `jaxcode.training.task.Task`, given one for each of `data_sections`, and
  `sketch(config)`, if there is one, is what `jaxcode plan` compiles;
- `evaluation`: `evaluate(export, data, plots)` gives a `jaxcode.training.scores.Evaluation`;
- `serving`, which is optional: `served(export)` is the function of a StableHLO file;
- `showing`: `summary`, `samples` and `histogram` of a data set that it built.
"""

import importlib
from types import ModuleType

from jaxcode.errors import unknown

SYSTEMS = {
    "contrastive": "contrastive",
    "names": "contrastive.names",
    "types": "contrastive.types",
    "edits": "edits",
    "synthesis": "synthesis",
}


def module(system: str, part: str) -> ModuleType:
    if system not in SYSTEMS:
        raise unknown("system", system, SYSTEMS)
    return importlib.import_module(f"jaxcode.{SYSTEMS[system]}.{part}")
