"""Stands in for gcloud. A machine is a folder in $CLOUD with a home for each worker, whose commands really run."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

# The flags that Google's reference gives each command, of those that could be meant here.
FLAGS = {
    "tpus tpu-vm create": "accelerator-type version spot",
    "tpus queued-resources create": "accelerator-type runtime-version node-id spot",
    "instances create": "machine-type image-project image-family maintenance-policy boot-disk-size scopes provisioning-model instance-termination-action",
    "tpus queued-resources delete": "force",
    "tpus tpu-vm ssh": "worker command",
    "tpus tpu-vm scp": "worker",
    "ssh": "command",
}
READY = {"tpus tpu-vm": "READY", "tpus queued-resources": "ACTIVE", "instances": "RUNNING"}

words = [word for word in sys.argv[2:] if not word.startswith("--")]
flags = dict(word[2:].partition("=")[::2] for word in sys.argv[2:] if word.startswith("--"))
size = 1 + next(n for n, word in enumerate(words) if word in ("create", "describe", "delete", "ssh", "scp"))
command, names = " ".join(words[:size]), words[size:]
kind, _, verb = command.rpartition(" ")
assert "zone" in flags and flags.keys() <= {
    "zone",
    "project",
    "quiet",
    "format",
    "verbosity",
    *FLAGS.get(command, "").split(),
}
machine = Path(os.environ["CLOUD"], names[-1].partition(":")[0])
with Path(os.environ["CLOUD"], "calls").open("a") as calls:
    print(verb, file=calls)

if verb == "create":
    for worker in range(1 if kind == "instances" else 2):
        (machine / str(worker)).mkdir(parents=True)
    (machine / "state").write_text(READY[kind])
elif not machine.exists():
    sys.exit("ERROR: NOT_FOUND")
elif verb == "describe":
    print((machine / "state").read_text())
elif verb == "delete":
    shutil.rmtree(machine)
elif (machine / "state").read_text() not in READY.values():
    sys.exit("ERROR: it isn't running")
else:
    homes = sorted(machine.glob("[0-9]"))[: None if flags.get("worker") == "all" else 1]
    if verb == "scp":
        for home in homes:
            shutil.copy(names[0], home / names[1].partition(":")[2])
    else:
        own = (
            {"HOME": str(home), "JAXCODE_PROCESS": home.name, "JAXCODE_PROCESSES": str(len(homes))} for home in homes
        )
        started = [
            subprocess.Popen(["sh", "-c", flags["command"]], cwd=each["HOME"], env=os.environ | each) for each in own
        ]
        sys.exit(max(process.wait() for process in started))
