"""The shipped `types` model. Its size and steps suit a few minutes on two CPU cores."""

from ml_collections import ConfigDict

from jaxcode.contrastive.types.config import base

NPM = """@tiptap/core@3.35.3 apache-arrow@21.2.0 ethers@6.17.0 hls.js@1.7.5 maplibre-gl@6.23.1 mongodb@7.10.1
    puppeteer-core@24.43.1""".split()
GITHUB = """ReactiveX/rxjs emberjs/ember.js sequelize/sequelize typeorm/typeorm vuejs/core pytest-dev/pytest
    scrapy/scrapy tornadoweb/tornado""".split()
PYTHON = "etils flax grain huggingface_hub jinja2 optax packaging PIL rich urllib3".split()  # installed with jaxcode
TEST = ("npm:mobx@7.1.8", "npm:msw@2.15.0", "npm:katex@0.19.6", "github:pallets/flask", "python:click")


def get_config() -> ConfigDict:
    config = base()
    kinds = {"npm": NPM, "github": GITHUB, "python": PYTHON}
    config.data.update(sources=tuple(f"{kind}:{name}" for kind in kinds for name in kinds[kind]), test_sources=TEST)
    config.update(steps=1500, batch_size=32, row_length=96, log_every_steps=50, eval_every_steps=500)
    config.model.update(layers=2, width=96, heads=2, hidden=192, neighbours=2)
    config.optimizer.update(name="muon", learning_rate=5e-3, weight_decay=0.1)
    return config
