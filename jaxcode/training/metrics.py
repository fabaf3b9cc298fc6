"""The logs of a run, as JSON Lines and TensorBoard events."""

import json
from typing import Self

import tensorboardX

from jaxcode import files
from jaxcode.training.run import Run


class Log:
    """Continues after `step`. What was logged beyond it will be computed again, and so is dropped."""

    def __init__(self, run: Run, step: int) -> None:
        kept = [record for record in run.metrics() if record["step"] <= step]
        self.last = kept[-1] if kept else {}
        files.write_text(run.metrics_file, "".join(json.dumps(record) + "\n" for record in kept))
        self._lines = run.metrics_file.open("a", encoding="utf-8", buffering=1)
        self._events = tensorboardX.SummaryWriter(str(run.folder), purge_step=step + 1, flush_secs=30)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lines.close()
        self._events.close()

    def write(self, step: int, values: dict[str, float]) -> None:
        self._lines.write(json.dumps({"step": step, **values}) + "\n")
        for name, value in values.items():
            self._events.add_scalar(name.replace("@", "_at_"), value, step)
