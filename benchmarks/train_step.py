"""Times our training step beside PyTorch's, each in a process of its own, in query tokens, rows or tasks a second.

A fused kernel's timing counts only if its losses follow those of plain XLA attention.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

# For a GPU and for a CPU: the size of a step, and the contenders.
PLANS = {
    "contrastive": (
        (
            "--tokens=65536",
            "jax:xla jax:cudnn jax:cudnn_packed torch:paper torch:tuned torch:packed jax:lstm torch:lstm",
        ),
        ("--tokens=4096", "jax:xla jax:xla_tiled torch:paper torch:tuned:float32 jax:lstm torch:lstm:float32"),
    ),
    "edits": (
        ("--rows=2048", "jax:default jax:adamw torch:compiled"),
        ("--rows=32", "jax:default jax:adamw torch:eager:float32 torch:compiled:float32"),
    ),
    "synthesis": (
        ("--tasks=1024", "jax:attention_b torch:cell torch:whole jax:default"),
        ("--tasks=16", "jax:attention_b torch:eager:float32 torch:cell:float32 jax:default"),
    ),
}


def measure(contender: str, args: argparse.Namespace) -> dict[str, Any]:
    side, mode, *flags = contender.split(":")
    script = Path(__file__).with_name(f"{side}_{args.system}.py")
    command = [args.torch_python if side == "torch" else sys.executable, script, mode, *(f"--{flag}" for flag in flags)]
    command += [f"--seconds={args.seconds}", PLANS[args.system][args.cpu][0]]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=args.timeout, check=False)
    except subprocess.TimeoutExpired:
        return {"failed": f"no result in {args.timeout:.0f} s"}
    return {"failed": done.stderr.strip().rpartition("\n")[2]} if done.returncode else json.loads(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contenders", nargs="*", help="by default, all that suit the system and the machine")
    parser.add_argument("--system", choices=PLANS, default="contrastive")
    parser.add_argument("--cpu", action="store_true", help="small steps, and the modes that suit a CPU")
    parser.add_argument("--torch-python", default=sys.executable, help="a Python that has PyTorch")
    parser.add_argument("--seconds", type=float, default=3.0)
    parser.add_argument("--timeout", type=float, default=900.0, help="for each contender")
    args = parser.parse_args()
    reference = None
    for contender in args.contenders or PLANS[args.system][args.cpu][1].split():
        result = measure(contender, args)
        losses = result.get("losses")
        reference = losses if contender == "jax:xla" else reference
        if (
            losses
            and reference
            and "lstm" not in contender
            and not np.allclose(losses, reference, rtol=0.05, atol=0.02)
        ):
            result = {"failed": f"its losses {losses} are not XLA's"}
        print(json.dumps(result | {"peer": contender}), flush=True)


if __name__ == "__main__":
    main()
