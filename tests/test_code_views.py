import json
from pathlib import Path

import pytest

from jaxcode import builders
from jaxcode.contrastive import views
from jaxcode.errors import InputError
from jaxcode.syntax import languages
from jaxcode.syntax.subwords import Subwords
from jaxcode.training import datasets
from jaxcode.training.datasets import Dataset

FORMS = {
    "js": "function {name}(list, {arg}) {{ let n = 0; for (const x of list) if (x.size > {n}) n += {arg}; return n; }}\n",
    "ts": "const {name} = ({arg}: number[]): number => {{ const m = {arg}.length * {n}; return m > 2 ? m - 1 : m + 1; }};\n",
    "py": "def {name}(items, {arg}):\n    found = [x.real for x in items if x > {n}]\n    return len(found) + {arg}\n",
}


@pytest.fixture
def source(tmp_path):
    for project in range(6):
        (folder := tmp_path / "code" / f"project{project}").mkdir(parents=True)
        for extension, form in FORMS.items():
            own = [form.format(name=f"f{n}", arg="step", n=10 * project + n) for n in range(4)]
            copy = form.format(name="copied", arg=f"name{project}", n=999)
            (folder / f"main.{extension}").write_text("".join([*own, copy]))
    (folder / "binary.js").write_bytes(bytes(range(256)) * 4)
    (folder / "broken.py").write_text("def f(:\n")
    return tmp_path / "code"


def build(source, root="data", workers=1, **settings):
    return builders.build("code_views", {"sources": str(source), **settings}, source.parent / root, workers)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_functions_are_distinct_and_split_by_project(source):
    dataset = Dataset(build(source))
    records = {split: list(dataset.records(split)) for split in ("train", "validation", "test")}
    projects = [{record["project"] for record in split} for split in records.values()]
    assert all(projects) and sum(map(len, projects)) == len(set.union(*projects)) == 6
    codes = [code for split in records.values() for record in split for code in views.texts_of(record, "code")]
    assert len(codes) == 6 * 3 * 4 + 3 and sum("999" in code for code in codes) == 3
    assert dataset.facts["skipped_files"] == {"binary or unparsable": 2}
    assert sum(dataset.facts["distinct_views"]) == len(codes)

    subwords = Subwords.load(dataset.folder)
    for record in records["train"]:
        functions = views.texts_of(record, "code"), views.texts_of(record, "language"), views.views_of(record)
        for code, language, own in zip(*functions, strict=True):
            assert len(own) == 20 and len({view.tobytes() for view in own}) >= 15
            assert own[0].tolist() == subwords.encode(code, languages.named(language)).tolist()


def test_test_sources_and_copies_of_them_are_never_trained_on(source):
    dataset = Dataset(build(source, test_sources=str(source / "project5" / "main.js")))
    assert "main" in dataset.facts["projects"]["test"]
    trained = [code for record in dataset.records("train") for code in views.texts_of(record, "code")]
    assert not any(f"x.size > {n})" in code for code in trained for n in (50, 999))


def test_the_same_seed_gives_the_same_bytes_on_any_number_of_workers(source):
    first = contents(build(source))
    assert contents(build(source, "elsewhere", workers=2)) == first
    assert contents(build(source, seed=1)) != first


def test_a_build_is_reused_until_a_source_or_setting_changes(source):
    folder = build(source)
    stamp = (folder / datasets.FACTS).stat().st_mtime_ns
    assert build(source) == folder and (folder / datasets.FACTS).stat().st_mtime_ns == stamp
    assert build(source, views=3) != folder
    file = source / "project0" / "main.js"
    file.write_text(file.read_text().replace("> 1", "< 1"))
    assert build(source) != folder


def test_an_interrupted_build_leaves_nothing_finished(source, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(views.Tally, "facts", interrupt)
        build(source)
    assert datasets.built("code_views", source.parent / "data") == []
    assert [build(source)] == datasets.built("code_views", source.parent / "data")


def test_a_lone_project_is_split_within_and_says_so(source, capsys):
    (source / "package.json").write_text("{}")
    assert Dataset(build(source)).facts["split_by"] == "folder"
    assert "only one project" in capsys.readouterr().err


def test_a_handful_of_functions_all_go_to_training(source):
    assert Dataset(build(source / "project0" / "main.py")).facts["functions"] == {"train": {"python": 5}}


def test_no_functions(tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="no functions"):
        build(tmp_path / "empty")


def test_the_data_commands(source, jaxcode, refused):
    root = ("--data-dir", source.parent / "data")
    assert "isn't built" in refused("data", "show", "code_views", *root)
    assert "did you mean 'code_views'" in refused("data", "build", "code_view")
    assert "did you mean 'views'" in refused("data", "build", "code_views", "--set", "view=3")
    code, out, _ = jaxcode("data", "build", "code_views", "--source", *source.iterdir(), "--set", "views=5", *root)
    assert code == 0 and json.loads((Path(out.strip()) / datasets.FACTS).read_text())["settings"]["views"] == 5
    assert out.strip() in jaxcode("data", "list", *root)[1]
    code, out, _ = jaxcode("data", "show", "code_views", "--plot", source.parent / "views.png", *root)
    assert code == 0 and "view 1: " in out and "  5 ####" in out
    assert (source.parent / "views.png").read_bytes().startswith(b"\x89PNG")
