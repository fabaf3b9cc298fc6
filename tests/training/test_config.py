import pytest

from jaxcode.errors import InputError
from jaxcode.training import config as configs
from jaxcode.training import sharding

HEAD = "from jaxcode.training.config import load\ndef get_config():\n    config = load('contrastive/tiny')\n"


@pytest.mark.parametrize("name", configs.named())
def test_every_named_config_is_valid_on_eight_devices(name):
    for point in configs.points(name, {}):
        assert sharding.mesh_shape(point.config, 8) == {"slices": 1, "data": 8, "fsdp": 1, "tensor": 1}


def test_text_is_read_as_the_type_of_its_key():
    changes = {"steps": "1e3", "remat": "true", "max_minutes": "2", "data.sources": "npm:a,/b c", "init_from": "7"}
    (point,) = configs.points("contrastive/tiny", changes | {"data.test_sources": "['x,y']"})
    config = point.config
    assert (config.steps, config.remat, config.max_minutes, config.init_from) == (1000, True, 2.0, "7")
    assert (config.data.sources, config.data.test_sources) == (("npm:a", "/b c"), ("x,y",))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"stpes": "1"}, "did you mean 'steps'"),
        ({"learning_rate": "1"}, "did you mean 'optimizer.learning_rate'"),
        ({"width": "1"}, "did you mean 'model.width'"),
        ({"steps": "1.5"}, "takes int"),
        ({"steps": "0"}, "at least 1"),
        ({"model.encoder": "lsmt"}, "did you mean 'lstm'"),
        ({"model.heads": "7"}, "multiple"),
        ({"objective.contrast": "none"}, "mask_rate"),
    ],
)
def test_bad_changes(changes, message):
    with pytest.raises(InputError, match=message):
        configs.points("contrastive/tiny", changes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "    config.stpes = 3\n", r"mine.py:4: .*steps"),
        (
            "def get_config():\n    return {'system': 'contrastive', 'model': {'widht': 3}}",
            "did you mean 'model.width'",
        ),
        (HEAD + "    return config\ndef sweep():\n    yield {'sed': 1}", "did you mean 'seed'"),
        ("x = (", "mine.py"),
        ("", "get_config"),
    ],
)
def test_bad_files(tmp_path, text, message):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(InputError, match=message):
        configs.points(str(tmp_path / "mine.py"), {})


@pytest.mark.parametrize("changes", [{"mesh.fsdp": 3}, {"mesh.data": 16}, {"mesh.fsdp": -1}, {"batch_size": 12}])
def test_a_mesh_that_does_not_fit(changes):
    with pytest.raises(InputError, match="mesh"):
        sharding.mesh_shape(configs.points("contrastive/tiny", changes)[0].config, 8)
