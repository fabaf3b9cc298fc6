"""A PyTorch model with the layers, widths, rows and losses of `edits/default`. Prints one JSON line.

It is spared the making of attention biases, of the pointers' relations and of the gist's bag, which come as inputs or
are left out, and it uses fused AdamW. Its utilisation counts the padding as useful.
"""

import argparse
import json
import time

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.flop_counter import FlopCounterMode

WIDTH, HEADS, HIDDEN, CODE, SLOTS, GIST, SYMBOLS, CLASSES = 128, 4, 256, 64, 16, 256, 1044, 132
SEED, TARGET, STEPS, EXAMPLES = 48, 64, 24, (4, 6)


def norm(x: Tensor) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:])


def linear(inputs: int, outputs: int) -> nn.Linear:
    return nn.Linear(inputs, outputs, bias=False)


def take(x: Tensor, places: Tensor) -> Tensor:
    return x.gather(1, places[..., None].expand(-1, -1, x.shape[-1]))


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.qkv, self.out = linear(WIDTH, 3 * WIDTH), linear(WIDTH, WIDTH)
        self.up, self.down = linear(WIDTH, HIDDEN), linear(HIDDEN, WIDTH)

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        q, k, v = self.qkv(norm(x)).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        x = x + self.out(functional.scaled_dot_product_attention(q, k, v, bias.to(q.dtype)).transpose(1, 2).flatten(2))
        return x + self.down(self.up(norm(x)).relu())


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tags, self.tokens, self.roles = nn.Embedding(2048, 24), nn.Embedding(1024, 64), nn.Embedding(21, WIDTH)
        self.symbols, self.relations = nn.Embedding(SYMBOLS, CODE), nn.Embedding(CLASSES, CODE)
        self.mix, self.neighbours = linear(12 * 24 + 64, WIDTH), nn.Parameter(0.25 * torch.randn(4, WIDTH))
        self.trunk, self.decoder = (nn.ModuleList([Block(), Block()]) for _ in range(2))
        self.script, self.editing = Block(), Block()
        self.gap, self.edited_gap, self.answer = (linear(WIDTH, 2 * CODE) for _ in range(3))
        self.action, self.slot, self.gist = linear(CODE + 64, WIDTH), linear(WIDTH, CODE), linear(3 * WIDTH, GIST)
        self.of_steps, self.of_dropped = linear(WIDTH, WIDTH), linear(WIDTH, WIDTH)
        self.film, self.likeness, self.key = linear(GIST, 3 * WIDTH), linear(SLOTS, WIDTH), linear(2 * CODE, CODE)
        self.previous = linear(CODE, WIDTH)
        self.queries = nn.ModuleList([linear(WIDTH, heads * CODE) for heads in (2, 2, 1)])
        self.seen = nn.ModuleList([linear(2 * CODE, WIDTH) for _ in range(2)])

    def read(self, side: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        own = self.mix(torch.cat([self.tags(side["tags"]).flatten(2), self.tokens(side["ids"])], -1))
        x = own = own + self.roles(side["ids"] % 21)
        for offset, weights in zip((-2, -1, 1, 2), self.neighbours, strict=True):
            x = x + own.roll(offset, 1) * weights
        for block in self.trunk:
            x = block(x, side["bias"])
        left, right = self.gap(x := norm(x)).chunk(2, -1)
        return x, left.roll(1, 1) + right

    def codes(self, side: dict[str, Tensor], gaps: Tensor) -> Tensor:
        pointed = take(gaps, side["pointers"]) + self.relations(side["classes"][..., 0]).sum(0)
        return torch.where(side["pointers"][..., None] % 2 > 0, pointed, self.symbols(side["written"]))

    def forward(self, seeds: dict[str, Tensor], targets: dict[str, Tensor], sources: Tensor) -> Tensor:
        states, gaps = self.read(seeds)
        codes = self.codes(seeds, gaps)
        x = self.action(torch.cat([codes, self.tokens(seeds["written"])], -1)) + take(states, seeds["pointers"])
        x = norm(self.script(x, seeds["causal"]))
        slots = (seeds["slots"] @ (codes + self.slot(x))).reshape(-1, SLOTS * CODE)
        of_steps, of_dropped = seeds["steps"] @ self.of_steps(x).relu(), seeds["items"] @ self.of_dropped(states).relu()
        gists = norm(self.gist(torch.cat([of_steps, of_dropped, of_steps], -1))).flatten(0, 1)
        contrast = functional.cross_entropy((gists @ gists.T).float() / GIST, sources.flatten()[: len(gists)])

        slots, gists = slots[sources].reshape(len(sources), -1, CODE), gists[sources]
        keys = self.key(torch.cat([slots, slots.roll(1, 1)], -1))
        (states, gaps), own = self.read(targets), targets["items"].mT
        scale, shift, gists = self.film(gists).chunk(3, -1)
        likeness = ((gaps @ slots.mT).unflatten(-1, (-1, SLOTS)) * own[..., None]).sum(2) / CODE
        x = norm(self.editing(states * (1 + own @ scale) + own @ shift + self.likeness(likeness), targets["bias"]))
        left, right = self.edited_gap(x).chunk(2, -1)
        gaps = gaps + left.roll(1, 1) + right
        x = (self.previous(self.codes(targets, gaps)) + take(x + x.roll(1, 1), targets["pointers"])).roll(1, 1)
        x = x + targets["steps"].mT @ gists

        def glance(layer: int, x: Tensor) -> Tensor:
            queries = self.queries[layer](norm(x)).reshape(len(x), 1, -1, CODE)
            seen = functional.scaled_dot_product_attention(queries, keys[:, None], slots[:, None].to(keys.dtype))
            return seen.reshape(*x.shape[:2], -1)

        for layer, block in enumerate(self.decoder):
            x = block(x + self.seen[layer](glance(layer, x)), targets["causal"])
        gate, own = self.answer(norm(x)).chunk(2, -1)
        query = (glance(2, x) * (1 + gate) + own) / 8
        by_class = query @ self.relations.weight.T
        pointers = query @ gaps.mT + sum(by_class.gather(-1, each) for each in targets["classes"])
        logits = torch.cat([query @ self.symbols.weight.T, pointers], -1).float()
        return functional.cross_entropy(logits.flatten(0, 1), targets["written"].flatten()) + 0.3 * contrast


def side(rows: int, length: int, examples: int) -> dict[str, Tensor]:
    return {
        "tags": torch.randint(2048, (rows, length, 12)),
        "ids": torch.randint(1024, (rows, length)),
        "bias": torch.randn(rows, HEADS, length, length),
        "causal": torch.randn(rows, 1, STEPS, STEPS),
        "pointers": torch.randint(length, (rows, STEPS)),
        "written": torch.randint(1024, (rows, STEPS)),
        "classes": torch.randint(CLASSES, (3, rows, STEPS, length)),
        "slots": torch.rand(rows, examples * SLOTS, STEPS) / STEPS,
        "steps": torch.rand(rows, examples, STEPS) / STEPS,
        "items": torch.rand(rows, examples, length) / length,
    }


def peak_flops(device: str, dtype: torch.dtype) -> float:
    """Of a large product, as `jaxcode.training.hardware` measures a CPU's."""
    x, times = torch.ones((size := 1024 if device == "cpu" else 8192, size), dtype=dtype), []
    for _ in range(8):
        start = time.perf_counter()
        float((x @ x)[0, 0])
        times.append(time.perf_counter() - start)
    return 2 * size**3 / min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["eager", "compiled"])
    parser.add_argument("--float32", action="store_true")
    parser.add_argument("--seconds", type=float, default=3.0)
    parser.add_argument("--rows", type=int, default=2048)
    args = parser.parse_args()
    device, dtype = "cuda" if torch.cuda.is_available() else "cpu", torch.float32 if args.float32 else torch.bfloat16
    torch.set_default_device(device)
    model = Model()
    sources = torch.randint(args.rows * EXAMPLES[0], (args.rows, EXAMPLES[1]))
    batch = side(args.rows, SEED, EXAMPLES[0]), side(args.rows, TARGET, EXAMPLES[1]), sources
    with FlopCounterMode(display=False) as counter:
        model(*batch)
    run = (
        torch.compile(model, mode="reduce-overhead" if device == "cuda" else None) if args.mode == "compiled" else model
    )
    optimizer = torch.optim.AdamW(model.parameters(), 1e-3, fused=True)

    def step() -> Tensor:
        with torch.autocast(device, dtype, enabled=not args.float32):
            loss = run(*batch)
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return loss.detach().clone()

    losses = [float(step()) for _ in range(3)]
    start, steps = time.perf_counter(), 0
    while time.perf_counter() - start < args.seconds:
        losses += map(float, [step() for _ in range(4)])
        steps += 4
    rate = steps / (time.perf_counter() - start)
    if not torch.tensor(losses).isfinite().all():
        raise SystemExit("the loss is not finite, so the timing doesn't count")
    flops = 3 * counter.get_total_flops() * rate
    rates = {"rows_per_s": round(rate * args.rows, 1), "gflop_per_s": round(flops / 1e9)}
    print(json.dumps(rates | {"flop_utilisation": round(flops / peak_flops(device, dtype), 3)}))


if __name__ == "__main__":
    main()
