"""The settings that all builders of edits share, which docs/data.md explains."""

import dataclasses
import re

from jaxcode.errors import InputError


@dataclasses.dataclass(frozen=True)
class Settings:
    sources: tuple[str, ...] = ()
    test_sources: tuple[str, ...] = ()  # never trained on
    seed: int = 0
    max_tokens: int = 100  # of either side


@dataclasses.dataclass(frozen=True)
class Mined(Settings):
    normalise: bool = False  # variables become VAR0, VAR1..., and literals LITERAL
    most_alike: int = 0  # edits of one shape that are kept of a commit; 0 for all
    skip_commits: str = ""  # a pattern for their subjects

    def __post_init__(self) -> None:
        try:
            re.compile(self.skip_commits)
        except re.error as error:
            raise InputError(f"skip_commits: not a regular expression ({error})") from None


@dataclasses.dataclass(frozen=True)
class Synthetic(Settings):
    sources: tuple[str, ...] = ("python:stdlib",)
    rules: int = 10_000
    places: int = 3  # the most that a rule is applied at

    def __post_init__(self) -> None:
        if self.rules < 1 or self.places < 2:
            raise InputError("synthetic_edits needs at least 1 rule and 2 places")


@dataclasses.dataclass(frozen=True)
class Fixed(Settings):
    fixers: tuple[str, ...] = ()  # by default, those listed for each language
    max_files: int = 2000  # of each language
    per_fixer: int = 200
