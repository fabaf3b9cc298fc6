"""A learned edit: exact rules, and the network where they can't tell."""

import functools
import os
from pathlib import Path

from jaxcode import files
from jaxcode.edits.repeating import advice, saving
from jaxcode.edits.rules.book import SURE_ENOUGH, Book
from jaxcode.edits.rules.parts import Document
from jaxcode.edits.rules.writing import Place
from jaxcode.errors import InputError
from jaxcode.syntax import languages
from jaxcode.training import locating


class LearnedEdit:
    def __init__(self, book: Book, model: locating.Model = None, network: bool = True) -> None:
        self.book, self.network = book, network
        self._model = model and locating.find(model)

    def __str__(self) -> str:
        return str(self.book)

    @functools.cached_property
    def adviser(self) -> advice.Adviser:
        return advice.Adviser(self.book, self._model)

    def places(self, document: Document) -> list[Place]:
        """Those where the edit belongs."""
        found = self.book.places(document)
        found = self.adviser.decide(document, found) if self.network else found
        return [place for place in found if place.belief > SURE_ENOUGH]

    def apply(self, code: str) -> str:
        """The code with the edit made wherever it belongs, and as it was everywhere else."""
        if not isinstance(code, str):
            raise InputError(f"apply takes a string, not {type(code).__name__}")
        text = code.removeprefix("\ufeff")
        try:
            document = Document(text.encode(), languages.syntax_named(self.book.language))
            new = self.book.rewrite(document, self.places(document)).document
        except UnicodeEncodeError as error:
            raise InputError(f"not valid Unicode ({error.reason})") from None
        except RecursionError:
            raise InputError("the code is nested too deeply") from None
        return code[: len(code) - len(text)] + new.source.decode()

    def save(self, path: str | os.PathLike[str]) -> None:
        files.write_json(Path(path), saving.to_json([self.book]))
