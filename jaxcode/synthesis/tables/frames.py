"""pandas data frames as tables."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd

from jaxcode.synthesis import learning
from jaxcode.synthesis.given import as_text
from jaxcode.synthesis.tables import filling
from jaxcode.synthesis.tables.layout import Line, is_blank


class Frame:
    name, header_line = "the data frame", 0

    def __init__(self, frame: Any) -> None:
        self.frame, self.header = frame, list(map(str, frame.columns))

    def lines(self) -> Iterator[Line]:
        rows = (list(map(as_text, row)) for row in self.frame.itertuples(index=False, name=None))
        return ((place, cells) for place, cells in enumerate(rows) if not is_blank(cells))

    def refusals(self, column: int, examples: Sequence[Line]) -> Callable[[str], str]:
        convert, dtype = _conversion(self.frame.iloc[:, column]), self.frame.dtypes.iloc[column]

        def refusal(text: str) -> str:
            try:
                pd.array([convert(text)], dtype=dtype)
            except (ValueError, TypeError, OverflowError):
                return f"its text doesn't suit a column of {dtype}"
            return ""

        return refusal if convert is not str else lambda text: ""


def _conversion(column: Any) -> Callable[[str], Any]:
    return {"f": pd.to_numeric, "i": pd.to_numeric, "u": pd.to_numeric, "M": pd.to_datetime}.get(column.dtype.kind, str)


def fill(frame: Any, name: Any, guess: bool, network: learning.Network) -> Any:
    survey = filling.Survey(table := Frame(frame))
    column = survey.column(None if name is None else str(name))
    learned, _ = filling.learn(survey, column, network)
    filler = filling.Filling(survey, learned, column, [n for n in range(len(table.header)) if n != column], guess)
    texts = {place: text for place, cells in table.lines() if (text := filler(place, cells)) is not None}
    old = frame.iloc[:, column]
    values = old.astype(object) if isinstance(old.dtype, pd.CategoricalDtype) else old.copy()
    values.iloc[list(texts)] = list(map(_conversion(old), texts.values()))
    result = frame.copy()
    result.isetitem(column, values)
    result.attrs["jaxcode"] = f"{learned}\n{filler.report()}"
    return result
