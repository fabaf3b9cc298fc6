"""Source files from folders, archives, npm and Python packages, and CodeSearchNet's JSON Lines."""

import dataclasses
import hashlib
import importlib.util
import re
import sys
import sysconfig
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from jaxcode import files
from jaxcode.errors import InputError
from jaxcode.sources import git, npm, trees
from jaxcode.syntax import languages

VENDORED = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|site-packages|_?vendor(?:ed|s)?|third[-_]?party|3rdparty|external|deps"
    r"|dist|obj|generated|__generated__)/|[.-](?:min|bundle|designer|g|generated)\.\w+$|_pb2\.py$",
    re.IGNORECASE,
)
_MARKERS = {".git", "package.json", "pyproject.toml", "setup.py", "__init__.py", "PKG-INFO"}
_NOT_LIBRARY = {"test", "idlelib", "lib2to3", "turtledemo", "this", "antigravity", "pydoc_data"}
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_MINIFIED_LINE = 400  # mean length


@dataclasses.dataclass(frozen=True)
class SourceFile:
    project: str
    path: str
    language: str
    data: bytes
    name: str = ""  # of the function, where the file is just one


def read(sources: Sequence[str], skipped: Counter[str], csharp: bool = False) -> Iterator[SourceFile]:
    """The files of all sources, in a fixed order. `skipped` counts those left out, by reason."""
    return (file for file in _read(sources, skipped) if csharp or file.language != "csharp")


def _read(sources: Sequence[str], skipped: Counter[str]) -> Iterator[SourceFile]:
    packages = [source.removeprefix("npm:") for source in sources if source.startswith("npm:")]
    if packages:
        yield from _tree(trees.Folder(npm.install(packages), everything=True), skipped, _npm_project)
    for source in sources:
        if source.startswith("python:"):
            yield from _python(source.removeprefix("python:"), skipped)
        elif source.startswith("github:"):
            yield from (file for file in newest(git.Repository(source)) if not file.path.endswith(_DECLARATIONS))
        elif not source.startswith("npm:"):
            yield from _path(Path(source).expanduser(), skipped)


def newest(repository: git.Repository) -> Iterator[SourceFile]:
    """The project's own code, as of its newest commit."""
    tree = repository.tree()
    names = {path: syntax.name for path in tree if (syntax := _code_of(path)) and not VENDORED.search(path)}
    for path, data in zip(names, repository.blobs([tree[path] for path in names]), strict=True):
        if data:
            yield SourceFile(repository.name, path, names[path], data)


def walk(paths: Iterable[Path], skipped: Counter[str]) -> Iterator[SourceFile]:
    """A user's JavaScript, TypeScript and Python files, each once, and each with the path that opens it."""
    seen: set[Path] = set()
    for path in paths:
        if path.is_dir():
            found = _tree(trees.Folder(path, "node_modules" in path.resolve().parts), skipped, str)
            own = (dataclasses.replace(file, path=str(path / file.path)) for file in found if file.language != "csharp")
        else:
            own = (file for file in [of_file(path)])
        for file in own:
            if (real := Path(file.path).resolve()) not in seen:
                seen.add(real)
                yield file


def of_file(path: Path) -> SourceFile:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not (language := languages.of_path(path)) or path.is_dir():
        raise InputError(f"{path}: not a JavaScript, TypeScript or Python file")
    return SourceFile("", str(path), language.name, contents(path))


def contents(path: str | Path) -> bytes:
    """Of a file that isn't too large to parse."""
    with open(path, "rb") as file:  # noqa: PTH123 (most files of a tree are only glanced at, so a path object counts)
        data = file.read(languages.MAX_BYTES + 1)
    if len(data) > languages.MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {languages.MAX_BYTES >> 20} MiB")
    return data


def digest(sources: Sequence[str], csharp: bool = False) -> str:
    """Changes whenever what `read` gives does."""
    state = hashlib.sha256()
    for file in read(sources, Counter(), csharp):
        state.update(repr((file.project, file.path, file.language, file.name, len(file.data))).encode() + file.data)
    return state.hexdigest()


def is_json_lines(path: Path) -> bool:
    return path.name.lower().endswith((".jsonl", ".jsonl.gz"))


def is_minified(name: str, data: bytes) -> bool:
    return ".min." in name or (len(data) > 5000 and len(data) > _MINIFIED_LINE * len(data.splitlines()))


def _code_of(name: str) -> languages.Syntax | None:
    syntax = languages.syntax_of(name)
    return syntax if syntax and syntax.grammars else None


def _path(path: Path, skipped: Counter[str]) -> Iterator[SourceFile]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder (packages are named npm:NAME or python:NAME)")
    if path.is_dir():
        packages = path.resolve().name == "node_modules"
        folder = trees.Folder(path, everything=packages)
        yield from _tree(folder, skipped, _npm_project if packages else _projects(path.resolve().name, folder.top))
        if not any(map(languages.of_path, folder.names)):
            for name in filter(lambda name: is_json_lines(Path(name)), folder.names):
                yield from _code_search_net(path / name, skipped)
    elif is_json_lines(path):
        yield from _code_search_net(path, skipped)
    elif language := _code_of(path.name):
        yield SourceFile(path.stem, path.name, language.name, path.read_bytes())
    else:
        with trees.open_archive(path) as archive:
            name = re.sub(r"(-v?\d+\.\d.*|\.tar\.\w+|\.\w+)$", "", path.name)
            yield from _tree(archive, skipped, _projects(name, archive.top))


def _tree(tree: trees.Tree, skipped: Counter[str], project_of: Callable[[str], str]) -> Iterator[SourceFile]:
    for name in tree.names:
        if (language := _code_of(name)) and not name.endswith(_DECLARATIONS):
            try:
                data = tree.read(name, languages.MAX_BYTES + 1)
            except OSError:
                skipped["unreadable"] += 1
                continue
            if len(data) > languages.MAX_BYTES:
                skipped["too large"] += 1
            elif is_minified(name, data):
                skipped["minified"] += 1
            else:
                printable = name.encode(errors="replace").decode()
                yield SourceFile(project_of(printable), printable, language.name, data)


def _projects(name: str, top: Iterable[str]) -> Callable[[str], str]:
    """A tree is one project if it looks like one, and otherwise each entry at its top is."""
    if any(entry in _MARKERS or entry.endswith(".dist-info") for entry in top):
        return lambda path: name
    return lambda path: path.partition("/")[0] if "/" in path else name


def _npm_project(path: str) -> str:
    """Packages of one family (`@babel/*`, `d3-*`) share code and authors, and so count as one project."""
    return re.split(r"[-./]", path.rpartition("node_modules/")[2].removeprefix("@"))[0]


def _python(name: str, skipped: Counter[str]) -> Iterator[SourceFile]:
    """An installed package, which is found but not imported; or `stdlib`, where each module is a project."""
    if name == "stdlib":
        for module in sorted(sys.stdlib_module_names - _NOT_LIBRARY):
            yield from _python(module, skipped)
        return
    if name in sys.stdlib_module_names:
        project, home = f"stdlib/{name}", Path(sysconfig.get_path("stdlib"))
        places = [place for place in (home / name, home / f"{name}.py") if place.exists()]
    elif name.isidentifier() and (spec := importlib.util.find_spec(name)):
        project, places = name, [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    else:
        raise InputError(f"python:{name}: no such package is installed")
    for place in places:
        if place.is_dir():
            for file in _tree(trees.Folder(place), skipped, lambda path: project):
                if not {"test", "tests"}.intersection(PurePosixPath(file.path).parts):
                    yield dataclasses.replace(file, path=f"{name}/{file.path}")
        elif place.suffix == ".py":
            yield SourceFile(project, place.name, "python", place.read_bytes())


def _code_search_net(path: Path, skipped: Counter[str]) -> Iterator[SourceFile]:
    for number, record in files.read_json_lines(path):
        code = record.get("code", record.get("function"))
        if not isinstance(code, str):
            raise InputError(f'{path}:{number}: expected the source of a function in "code" or "function"')
        where = str(record.get("path") or f"{path.name}:{number}")
        by_path = languages.of_path(where)
        language = str(record.get("language") or (by_path.name if by_path else "javascript")).strip().lower()
        if language in languages.LANGUAGES:
            project = str(record.get("repo") or record.get("nwo") or path.name)
            name = str(record.get("func_name") or record.get("identifier") or "")
            yield SourceFile(project, where, language, code.encode(errors="replace"), name.rpartition(".")[2])
        else:
            skipped["in another language"] += 1
