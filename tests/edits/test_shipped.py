import json

import numpy as np
import pytest

from jaxcode import edits
from jaxcode.edits import autoencoder, baselines, transfer
from jaxcode.edits.edit import Edit
from jaxcode.edits.layouts.example import Example
from jaxcode.edits.snippets import Snippet

KINDS = {
    "rename": lambda a, b: (f"{a} = store.zorble({b});", f"{a} = store.quuxify({b});"),
    "argument": lambda a, b: (f"send({a}, {b});", f"send({a}, {b}, frobnitz);"),
    "swap": lambda a, b: (f"assert.same({a}, {b});", f"assert.same({b}, {a});"),
}
FILLERS = [("x", "y"), ("this.total", "items[0]"), ("result", "f(1, 2)"), ("a.b.c", "'text'")]


def example(before, after=None, label=""):
    return Example(Edit(before, before if after is None else after, "javascript", label=label))


def test_embed_groups_edits_by_their_kind():
    vectors = edits.embed([make(*fillers) for make in KINDS.values() for fillers in FILLERS])
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert transfer.grouping(vectors, np.repeat(list(KINDS), len(FILLERS)).tolist()) == {"neighbour": 100, "NMI": 100}


def test_embed_takes_anything_that_is_text():
    body = "".join(f"v{n} = f({n});\n" for n in range(2000))
    pairs = [
        ("", ""),
        ("same", "same"),
        ("", "new"),
        ("if ((", "}}"),
        (body, body.replace("f(", "g(")),
        (body + "a == b", body + "a === b"),
        ("a == b", "a === b"),
    ]
    vectors = edits.embed(pairs)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[-2] @ vectors[-1] > 0.8
    assert edits.embed([]).shape == (0, vectors.shape[1])
    for bad, message in [
        ({"pairs": ("ab", "cd")}, "a pair"),
        ({"pairs": [], "language": "c#"}, "unknown language"),
        ({"pairs": [], "model": "code"}, "knows no edits"),
    ]:
        with pytest.raises(ValueError, match=message):
            edits.embed(**bad)


def test_delta_carries_an_edit_with_unseen_names_elsewhere():
    model = autoencoder.load()
    deltas = model.deltas([example(*make(*FILLERS[0])) for make in KINDS.values()])
    targets = [example(*make(*FILLERS[1])) for make in KINDS.values()]
    clean = [example("return total + 1;")] * len(deltas)
    assert model.apply(deltas * 2, targets + clean) == [each.edit.after for each in targets + clean]


def test_anti_unification_makes_holes_of_what_is_kept():
    rule = baselines.anti_unification(example("y = f(a, 1);", "y = g(a);"))
    assert rule(Snippet("use(f(p.q, 1), f(p, 2));\n", "javascript")) == "use(g(p.q), f(p, 2));\n"


def test_the_protocol_keeps_seeds_and_targets_apart():
    examples = [example(f"a{n};", f"b{n};", "rule") for n in range(8)] + [example("c;", label="unchanged")]
    protocol = transfer.Protocol(examples, 2, 4)
    assert protocol.seeds == {"rule": examples[:2]} and protocol.targets == {"rule": examples[4:8]}

    def only_the_first_seed_works(pairs):
        return [target.edit.after if seed is examples[0] else "wrong;" for seed, target in pairs]

    assert protocol.score(only_the_first_seed_works) == {"rule": {"mean seed": 50, "best seed": 100, "left alone": 50}}


def test_eval_scores_a_file_of_labelled_edits_beside_the_baselines(jaxcode, tmp_path):
    lines = [
        dict(zip(("before", "after"), make(*fillers), strict=True), label=label)
        for label, make in KINDS.items()
        for fillers in FILLERS
    ]
    (tmp_path / "mine.jsonl").write_text("\n".join(map(json.dumps, lines)))
    code, out, err = jaxcode("eval", "edits", "--data", tmp_path / "mine.jsonl", "--json")
    assert code == 0, err
    scores = json.loads(out)["scores"]
    assert scores["mine: rebuilt"]["true Δ"]["exact"] > 90 > 20 > scores["mine: rebuilt"]["no Δ"]["exact"]
    assert list(scores["mine: one-shot"]) == ["network", "network, centroid", "anti-unification"]
    assert list(scores["mine: grouped"]) == ["network", "bag of edits"]
