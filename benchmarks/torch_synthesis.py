"""Attention-B in PyTorch, as fast as we can make it: the same network, sizes and batch as `jax_synthesis.py`.

The input's LSTM is the library's fused one. The two that attend are loops over one compiled cell, or with `whole`
are compiled entire and replayed as CUDA graphs. Embeddings are multiplied once a symbol, as in ours.
"""

import argparse
import json
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn

WIDTH, EMBEDDING, CHARACTERS, TOKENS = 512, 128, 128, 593
INPUT, OUTPUT, PROGRAM = 48, 32, 24


def cell(weights: list[Tensor], sources: list[Tensor], fed: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, Tensor]:
    joined = h
    for number, source in enumerate(sources):
        query = torch.addmm(fed[:, number * WIDTH : (number + 1) * WIDTH], joined, weights[number]) * WIDTH**-0.25
        attention = torch.bmm(query[:, None], source.mT).softmax(-1)
        joined = torch.cat([joined, torch.bmm(attention.to(source.dtype), source)[:, 0]], -1)
    i, f, g, o = torch.addmm(fed[:, -4 * WIDTH :], joined, weights[-1]).float().chunk(4, -1)
    c = torch.sigmoid(f + 1) * c + torch.sigmoid(i) * torch.tanh(g)
    return (torch.sigmoid(o) * torch.tanh(c)).to(h.dtype), c


class Attending(nn.Module):
    def __init__(self, sources: int, step: Callable) -> None:
        super().__init__()
        self.step, self.up = step, nn.Linear(EMBEDDING, (4 + sources) * WIDTH)
        shapes = [((1 + number) * WIDTH, WIDTH) for number in range(sources)] + [((1 + sources) * WIDTH, 4 * WIDTH)]
        self.weights = nn.ParameterList([torch.randn(shape) * shape[0] ** -0.5 for shape in shapes])

    def forward(self, table: Tensor, ids: Tensor, h: Tensor, c: Tensor, sources: list[Tensor]) -> tuple[Tensor, ...]:
        weights, states = [weight.to(h.dtype) for weight in self.weights], []
        for fed in nn.functional.embedding(ids.T, self.up(table)).unbind():
            h, c = self.step(weights, sources, fed, h, c)
            states.append(h)
        return torch.stack(states, 1), h, c


class AttentionB(nn.Module):
    def __init__(self, step: Callable) -> None:
        super().__init__()
        self.characters, self.symbols = nn.Embedding(CHARACTERS, EMBEDDING), nn.Embedding(TOKENS, EMBEDDING)
        self.inputs = nn.LSTM(EMBEDDING, WIDTH, batch_first=True)
        self.outputs, self.decoder = Attending(1, step), Attending(2, step)
        self.up, self.out = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, TOKENS)

    def loss(self, read: Tensor, h: Tensor, c: Tensor, outputs: Tensor, targets: Tensor) -> Tensor:
        written, h, c = self.outputs(self.characters.weight, outputs, h, c, [read])
        previous = nn.functional.pad(targets[:, :-1], (1, 0)).repeat_interleave(4, 0)
        states, _, _ = self.decoder(self.symbols.weight, previous, h, c, [written, read])
        logits = self.out(torch.tanh(self.up(states)).unflatten(0, (-1, 4)).amax(1))
        return nn.functional.cross_entropy(logits.flatten(0, 1).float(), targets.flatten()) * PROGRAM


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["eager", "cell", "whole"])
    parser.add_argument("--float32", action="store_true")
    parser.add_argument("--seconds", type=float, default=3.0)
    parser.add_argument("--tasks", type=int, default=1024)
    args = parser.parse_args()
    device, dtype = "cuda" if torch.cuda.is_available() else "cpu", torch.float32 if args.float32 else torch.bfloat16
    torch.set_float32_matmul_precision("high")
    model = AttentionB(torch.compile(cell, dynamic=False) if args.mode == "cell" else cell).to(device)
    loss_of = torch.compile(model.loss, mode="reduce-overhead") if args.mode == "whole" else model.loss
    optimizer = torch.optim.AdamW(model.parameters(), 1e-3, fused=True)
    inputs, outputs = (torch.randint(32, 127, (4 * args.tasks, size), device=device) for size in (INPUT, OUTPUT))
    targets = torch.randint(TOKENS, (args.tasks, PROGRAM), device=device)

    def step() -> Tensor:
        with torch.autocast(device, dtype, enabled=not args.float32):
            read, (h, c) = model.inputs(model.characters(inputs))
            loss = loss_of(read.to(dtype).contiguous(), h[0].to(dtype), c[0].float(), outputs, targets)
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return loss.detach()

    losses = [float(step()) for _ in range(3 if device == "cuda" else 1)]
    start, steps = time.perf_counter(), 0
    while time.perf_counter() - start < args.seconds:
        losses += map(float, [step().clone() for _ in range(4)])
        steps += 4
    if not torch.tensor(losses).isfinite().all():
        raise SystemExit("the loss is not finite, so the timing doesn't count")
    print(json.dumps({"tasks_per_s": round(steps * args.tasks / (time.perf_counter() - start), 1)}))


if __name__ == "__main__":
    main()
