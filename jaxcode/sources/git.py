"""Git repositories, read with plumbing commands so that their configuration runs nothing and fetches nothing."""

import contextlib
import os
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from jaxcode import files, progress
from jaxcode.errors import InputError

MAX_BYTES = 2 << 20  # git doesn't compare larger files
_SAFE = ("core.fsmonitor=false", "core.hooksPath=/dev/null", "core.quotePath=false", "log.showSignature=false")
_STEADY = (f"core.bigFileThreshold={MAX_BYTES}", "diff.suppressBlankEmpty=false", "i18n.logOutputEncoding=UTF-8")
_PATCHES = "diff-tree --stdin --always -r -p -M --diff-filter=MR --full-index --no-ext-diff --no-textconv --no-color"
_PART = re.compile(rb"\n(?=\0|diff --git )")  # no line of a patch's body starts so
_BLOBS = re.compile(rb"^index (\w+)\.\.(\w+)", re.MULTILINE)
_NEW_PATH = re.compile(rb'^(?:\+\+\+ |Binary files .* and )("?)b/(.*?)"?(?:\t| differ)?$', re.MULTILINE)
_CHANGE = re.compile(rb":100\d+ 100\d+ (\w+) (\w+) (?:M|R\d+\0[^\0]*)\0([^\0]*)\0")
_LOCAL = re.compile(r"GIT_(?!CONFIG_|EXEC_PATH)")
_COMMITS_A_RETRY = 500


class Commit(NamedTuple):
    id: str
    time: int
    subject: str


class Patch(NamedTuple):
    commit: Commit
    path: str
    blobs: tuple[str, str]
    hunks: bytes  # empty where git takes the file for binary


def is_repository(source: str) -> bool:
    path = Path(source).expanduser()
    bare = (path / "HEAD").is_file() and (path / "objects").is_dir()
    return source.startswith("github:") or bare or (path / ".git").exists()


class Repository:
    """Of a folder, or of `github:OWNER/NAME`, which is cloned into the cache once."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.folder = _clone(source) if source.startswith("github:") else Path(source).expanduser()
        own = self.folder.resolve()
        self.name = source.removeprefix("github:") if source.startswith("github:") else _name_of(own)
        if not self.folder.is_dir():
            raise InputError(f"{source}: no such folder")
        self.run("rev-parse", "--git-dir")

    @classmethod
    def around(cls, path: Path) -> "Repository":
        """The one whose working tree has this file or folder, from its top."""
        near = cls(str(path if path.is_dir() else path.parent))
        return cls(str(Path(os.fsdecode(near.run("rev-parse", "--show-toplevel").rstrip(b"\n"))).resolve()))

    def _start(self, arguments: Sequence[str], stdin: IO[bytes] | int, stderr: int) -> subprocess.Popen[bytes]:
        settings = (word for setting in (*_SAFE, *_STEADY) for word in ("-c", setting))
        # The variables that a hook inherits would point git at another repository.
        environment = {key: value for key, value in os.environ.items() if not _LOCAL.match(key)}
        environment |= {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
        command = ["git", "--no-pager", *settings, "-C", str(self.folder), *arguments]
        return subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, env=environment)

    def run(self, *arguments: str) -> bytes:
        process = self._start(arguments, subprocess.DEVNULL, subprocess.PIPE)
        out, errors = process.communicate()
        if process.returncode:
            reason = errors.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
            raise InputError(f"{self.source}: {reason}")
        return out

    @contextlib.contextmanager
    def _stream(self, arguments: Sequence[str], lines: Sequence[str]) -> Iterator[subprocess.Popen[bytes]]:
        with tempfile.TemporaryFile() as given:
            given.write("".join(f"{line}\n" for line in lines).encode())
            given.seek(0)
            with self._start(arguments, given, subprocess.DEVNULL) as process:
                try:
                    yield process
                finally:
                    process.kill()

    def head(self) -> str:
        """Empty where there is no commit yet."""
        return self.run("rev-list", "-1", "--ignore-missing", "HEAD", "--").decode().strip()

    def commit(self, revision: str) -> str:
        try:
            return self.run("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
        except InputError:
            raise InputError(f"{revision}: not a commit of {self.source}") from None

    def commits(self, last: str = "HEAD") -> list[str]:
        """Those that aren't merges, the oldest first."""
        return self.run("rev-list", "--no-merges", "--reverse", "--ignore-missing", last, "--").decode().split()

    def changes(self, commit: str | None) -> Iterator[tuple[str, tuple[str, str]]]:
        """The path and both blobs of each file that a commit changed, against its first parent; or that is staged."""
        parents = self.run("rev-list", "-1", "--parents", commit, "--").decode().split()[1:2] if commit else []
        if parents or (not commit and self.head()):
            compared = ("diff-tree", "-r", *parents, commit) if commit else ("diff-index", "--cached", "HEAD")
            fields = self.run(*compared, "-z", "-M", "--diff-filter=MR", "--no-abbrev", "--raw", "--")
            for old, new, path in _CHANGE.findall(fields):
                yield os.fsdecode(path), (old.decode(), new.decode())

    def blobs(self, ids: Sequence[str]) -> Iterator[bytes | None]:
        """None for one that is missing or too large."""
        with self._stream(["cat-file", "--batch"], ids) as process:
            assert process.stdout
            for _ in ids:
                header = process.stdout.readline().split()
                left, data = int(header[2]) + 1 if len(header) == 3 else 0, b""
                fits = 0 < left <= MAX_BYTES
                while left and (data := process.stdout.read(min(left, MAX_BYTES))):
                    left -= len(data)
                yield data[:-1] if fits else None

    def tree(self, commit: str = "") -> dict[str, str]:
        """The blob of each plain file of a commit, by its path; by default of the newest."""
        commit = commit or self.head()
        entries = self.run("ls-tree", "-r", "-z", commit).split(b"\0")[:-1] if commit else []
        pairs = (entry.decode(errors="replace").split("\t", 1) for entry in entries if entry.startswith(b"100"))
        return {path: facts.split()[2] for facts, path in pairs}

    def patches(
        self, commits: Sequence[str], extensions: Collection[str], context: int, skipped: Counter[str]
    ) -> Iterator[Patch]:
        """Of the files that each commit changed or renamed. Git stops at a missing blob, and is started again."""
        paths = (f":(icase)*{extension}" for extension in sorted(extensions))
        arguments = [*_PATCHES.split(), f"-U{context}", "--format=%x00%H %ct %s", "--", *paths]
        done, size, failed_at = 0, len(commits), -1
        while batch := commits[done : done + size]:
            begun = 0
            with self._stream(arguments, batch) as process:
                assert process.stdout
                for part in _parts(process.stdout):
                    if part.startswith(b"\0"):
                        id, time, subject = (part[1:].decode(errors="replace").rstrip() + " ").split(" ", 2)
                        commit, begun = Commit(id, int(time or 0), subject.strip()), begun + 1
                    elif patch := _patch(commit, part):
                        yield patch
                if process.wait():
                    # It stopped within the last commit begun, or before the next, which then fails again at once.
                    skipped["commits that git couldn't read"] += not (begun == 0 and done == failed_at)
                    done, size = done + max(begun, 1), _COMMITS_A_RETRY
                    failed_at = done if begun else -1
                else:
                    done += len(batch)


def _name_of(folder: Path) -> str:
    return (folder.parent if folder.name == ".git" else folder).name.removesuffix(".git")


def _parts(stream: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while block := stream.read(max(1 << 15, len(rest))):
        *whole, rest = _PART.split(rest + block)
        yield from whole
    if rest:
        yield rest


def _patch(commit: Commit, part: bytes) -> Patch | None:
    head, mark, body = part.partition(b"\n@@")
    blobs, path = _BLOBS.search(head), _NEW_PATH.search(head)
    if not blobs or not path:
        return None
    name = path[2].decode("unicode_escape").encode("latin-1") if path[1] else path[2]
    return Patch(commit, name.decode(errors="replace"), (blobs[1].decode(), blobs[2].decode()), mark + body)


def _clone(source: str) -> Path:
    name = source.removeprefix("github:")
    if not re.fullmatch(r"\w[\w-]*/\w[\w.-]*", name):
        raise InputError(f"{source}: expected a repository's name, as in github:expressjs/express")
    folder = files.cache_dir() / "github" / name
    if not folder.exists():
        progress.say(f"Cloning {name}")
        with files.new_folder(folder) as scratch:
            command = ["git", "clone", "--quiet", "--bare", "--single-branch", f"https://github.com/{name}", scratch]
            environment = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
            done = subprocess.run(command, capture_output=True, text=True, check=False, env=environment)  # type: ignore[arg-type]
            if done.returncode:
                raise InputError(f"{source}: {done.stderr.strip().splitlines()[-1]}")
    return folder
