"""Times `jaxcode edits mine` beside `git log -p` on repositories, and `edits.embed` on the edits that it finds."""

import argparse
import json
import tempfile
import time
from pathlib import Path

from commands import timed_command

from jaxcode import edits
from jaxcode.edits.data import formats
from jaxcode.sources import git


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+")
    for source in parser.parse_args().repositories:
        folder = git.Repository(source).folder
        with tempfile.TemporaryDirectory() as scratch:
            peer, _ = timed_command(["git", "-C", folder, "log", "-p"])
            ours, megabytes = timed_command(["jaxcode", "edits", "mine", folder, "-o", out := Path(scratch, "a.jsonl")])
            found = list(formats.read(out))
        pairs = [edit[:2] for edit in found if edit.language == found[-1].language]
        edits.embed(pairs[:200], found[-1].language)  # compiles
        start = time.perf_counter()
        count = len(edits.embed(pairs[200:3200], found[-1].language))
        rate = round(count / (time.perf_counter() - start))
        times = {"git_s": peer, "mine_s": ours, "mine_mb": megabytes, "embed_per_s": rate}
        print(json.dumps({"repository": source, "edits": len(found)} | times), flush=True)


if __name__ == "__main__":
    main()
