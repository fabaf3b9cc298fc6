import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from jaxcode import builders
from jaxcode.synthesis import characters
from jaxcode.synthesis.data import records
from jaxcode.synthesis.data.batches import Batches
from jaxcode.synthesis.data.sampler import Settings, add_noise
from jaxcode.synthesis.language import LANGUAGES, parse
from jaxcode.synthesis.referees import ProgramReferee
from jaxcode.training import config as configs
from jaxcode.training.datasets import Dataset


@pytest.mark.parametrize("language", LANGUAGES)
def test_tasks_are_true_and_varied_and_dp_beam_would_allow_them(language):
    vocabulary = records.vocabulary_of(language)
    samples = list(records.draw(("train", 0, 6000), Settings(language=language, real_share=0.6)))
    for sample in samples[::5]:
        assert all(sample.program(row) == output for row, output in sample.shown + sample.assessed)
        assert len(sample.assessed) == 6 and parse(str(sample.program)) == sample.program
        referee = ProgramReferee(vocabulary, [sample.shown], 4, prune=True)
        (hypothesis,) = referee.starts()
        trained_on = zip(*(characters.cursors(sample.program, row, vocabulary) for row, _ in sample.shown), strict=True)
        for token, cursors in zip(vocabulary.encode(sample.program), trained_on, strict=True):
            assert hypothesis.cursors == cursors
            hypothesis = referee.extend(0, hypothesis, token, 0.0)
        assert hypothesis.program() == sample.program
    assert {len(sample.shown) for sample in samples} == {1, 2, 3, 4}
    drawn = {type(operation) for sample in samples for operation in sample.program.operations()}
    missing = {kind.__name__ for kind in LANGUAGES[language].operations if kind.sampled and kind not in drawn}
    assert missing <= {"Trim", "Squeeze", "Later"}  # too rare for so few tasks


@given(st.text(), st.text(), st.integers())
def test_noise_is_one_character_in_one_example(cell, output, seed):
    clean = [(("a",), "b"), ((cell,), output)]
    first, ((new_cell,), new_output) = add_noise(clean, [1], random.Random(seed))
    assert first == clean[0] and Levenshtein.distance(cell, new_cell) + Levenshtein.distance(output, new_output) == 1


def test_a_build_depends_on_its_seed_and_not_on_its_workers(tmp_path, monkeypatch, jaxcode):
    monkeypatch.setattr(records, "BLOCK", 100)

    def tasks(folder, workers, split="train", **changes):
        built = builders.build("flashfill", {"tasks": 250, "held_out": 20} | changes, tmp_path / folder, workers)
        return list(records.samples_of(Dataset(built).records(split)))

    first = tasks("a", 1)
    assert len(first) == 250 and first == tasks("b", 2) != tasks("a", 1, seed=1)
    assert not {x.shown[0] for x in first} & {x.shown[0] for x in tasks("a", 1, "test")}
    noisy = tasks("a", 1, noise=1.0)
    assert sum(any(x.program(row) != output for row, output in x.shown) for x in noisy) > len(noisy) / 2
    assert all(x.program(row) == output for x in noisy for row, output in x.assessed)
    code, out, _ = jaxcode("data", "show", "flashfill", "--data-dir", tmp_path / "a", "--plot", tmp_path / "plot.png")
    assert code == 0 and "assessed" in out and "train: 250 tasks" in out and (tmp_path / "plot.png").exists()


@pytest.mark.parametrize("setting", ["language=tiny", "noise=2", "max_input=500", "tasks=0"])
def test_bad_settings_are_refused(refused, setting):
    assert setting.partition("=")[0] in refused("data", "build", "flashfill", "--set", setting)


def test_batches_hold_whole_tasks_in_a_few_sizes():
    config = configs.override(configs.load("synthesis/default"), {"batch_size": 8, "accumulate": 2})
    settings = Settings(max_input=72, max_output=40, max_tokens=28)
    batches = Batches(records.make_block(("train", 0, 600), settings), config)
    vocabulary, shapes = records.vocabulary_of("wide"), []
    for batch in itertools.islice(batches, 64):
        shapes.append(batch.examples.inputs.shape)
        for row, task, slot in np.argwhere(batch.examples.groups):
            program = vocabulary.decode(batch.targets[row, task][batch.real[row, task]])
            cells, output = (bytes(x[row, slot]).rstrip(b"\0").decode().split("\1")[:-1] for x in batch.examples[:2])
            assert [program(cells)] == output
    assert 1 < len(set(shapes)) <= 4 and shapes[::2] == shapes[1::2]
    np.testing.assert_array_equal(batches[3].targets, Batches(batches.records, config)[3].targets)
