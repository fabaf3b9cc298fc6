"""pandas data frames as tables."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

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
        return lambda text: ""


def fill(frame: Any, name: Any, guess: bool, network: learning.Network) -> Any:
    import pandas as pd

    survey = filling.Survey(table := Frame(frame))
    column = survey.column(None if name is None else str(name))
    learned, _ = filling.learn(survey, column, network)
    filler = filling.Filling(survey, learned, column, [n for n in range(len(table.header)) if n != column], guess)
    texts = {place: text for place, cells in table.lines() if (text := filler(place, cells)) is not None}
    old, new = frame.iloc[:, column], pd.Series(list(texts.values()), dtype=object)
    convert = {"f": pd.to_numeric, "i": pd.to_numeric, "u": pd.to_numeric, "M": pd.to_datetime}.get(old.dtype.kind)
    values = old.astype(object) if isinstance(old.dtype, pd.CategoricalDtype) else old.copy()
    values.iloc[list(texts)] = (convert(new, errors="coerce") if convert else new).tolist()
    result = frame.copy()
    result.isetitem(column, values)
    result.attrs["jaxcode"] = f"{learned}\n{filler.report()}"
    return result
