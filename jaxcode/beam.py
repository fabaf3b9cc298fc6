"""The slow part of a data build as an Apache Beam pipeline. Its items and results go through files in its
temporary location, so the builder holds neither in memory, and writes the same records as it does alone."""

import itertools
import pickle
import shlex
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, Any

from jaxcode.errors import InputError

try:
    import apache_beam as beam
    from apache_beam.io.filesystems import FileSystems
    from apache_beam.options.pipeline_options import GoogleCloudOptions, PipelineOptions, StandardOptions
except ImportError:
    raise InputError('--beam needs Apache Beam: pip install "jaxcode[beam]"') from None

_BYTES_A_BUNDLE, _ITEMS_A_BUNDLE = 1 << 18, 16


def _loaded(file: IO[bytes]) -> Iterator[Any]:
    with file:
        while size := int.from_bytes(file.read(8)):
            yield pickle.loads(file.read(size))


def _dump(value: Any, file: IO[bytes]) -> int:
    data = pickle.dumps(value)
    file.write(len(data).to_bytes(8) + data)
    return len(data)


def _work(number: int, folder: str) -> None:
    """Its result appears whole or not at all, since a runner may do a bundle twice."""
    function, arguments = next(_loaded(FileSystems.open(f"{folder}/work")))
    partial = f"{folder}/partial-{uuid.uuid4().hex}"
    with FileSystems.create(partial) as out:
        for item in _loaded(FileSystems.open(f"{folder}/in-{number}")):
            _dump(function(item, *arguments), out)
    FileSystems.rename([partial], [f"{folder}/out-{number}"])


def _stage(items: Iterator[Any], folder: str) -> int:
    for number in itertools.count():
        size = 0
        with FileSystems.create(f"{folder}/in-{number}") as out:
            for item in itertools.islice(items, _ITEMS_A_BUNDLE):
                if (size := size + _dump(item, out)) > _BYTES_A_BUNDLE:
                    break
        if not size:
            break
    return number


def map_in_order(
    function: Callable[..., Any], items: Iterable[Any], flags: str, arguments: Sequence[Any]
) -> Iterator[Any]:
    words = shlex.split(flags)
    local = PipelineOptions(words).view_as(StandardOptions).runner in (None, "DirectRunner")
    options = PipelineOptions([*words, *["--runner=FnApiRunner"] * local])
    folder = f"{options.view_as(GoogleCloudOptions).temp_location or tempfile.gettempdir()}/jaxcode-{uuid.uuid4().hex}"
    FileSystems.mkdirs(folder)
    try:
        with FileSystems.create(f"{folder}/work") as out:
            _dump((function, arguments), out)
        count = _stage(iter(items), folder)
        try:
            pipeline = beam.Pipeline(options=options)
        except ValueError as error:
            raise InputError(f"--beam: {error}") from None
        with pipeline:
            pipeline | beam.Create(range(count)) | beam.Reshuffle() | beam.Map(_work, folder)
        for number in range(count - 1):
            yield from _loaded(FileSystems.open(f"{folder}/out-{number}"))
        last = list(_loaded(FileSystems.open(f"{folder}/out-{count - 1}"))) if count else []
    finally:
        FileSystems.delete([f"{folder}/" if FileSystems.get_scheme(folder) else folder])
    yield from last  # after tidying up, since whoever counts the results won't ask for another
