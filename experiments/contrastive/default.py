"""The shipped code encoder. Building its data needs npm; its steps suit two CPU cores."""

from ml_collections import ConfigDict

from jaxcode.contrastive.config import base

NPM = """@cesium/engine@24.0.0 @tiptap/core@3.35.3 @trpc/server@11.37.2 apache-arrow@21.2.0 core-js@3.52.0 d3@7.9.2
    effect@4.2.3 eslint@9.39.5 ethers@6.17.0 express@5.3.0 fastify@5.12.10 highlight.js@11.13.0 hls.js@1.7.5
    jsdom@29.1.1 lodash@4.18.1 maplibre-gl@6.23.1 mathjs@15.3.0 mobx@7.1.8 mocha@12.0.3 mongodb@7.10.1 mongoose@9.14.2
    msw@2.15.0 npm@11.21.3 ol@10.11.0 phaser@4.3.0 puppeteer-core@24.43.1 rxjs@7.8.2 svelte@5.64.0 three@0.188.0
    vega@6.4.0 viem@2.58.14 webpack@5.114.5 yjs@13.6.33 zod@4.6.7""".split()
NPM_TEST = ["katex@0.19.6", "leaflet@1.9.4", "matter-js@0.20.0", "ramda@0.32.0", "underscore@1.13.8"]
# All are installed with jaxcode.
PYTHON = """absl click dateutil etils flax fontTools fsspec grain huggingface_hub jax jinja2 joblib matplotlib numpy
    optax orbax packaging PIL psutil pyarrow pygments pyparsing requests rich scipy sklearn tensorflow_datasets tqdm
    urllib3 yaml""".split()


def get_config() -> ConfigDict:
    config = base()
    config.data.sources = (*(f"npm:{name}" for name in NPM), *(f"python:{name}" for name in PYTHON))
    # Every Python has its standard library, so `jaxcode eval` always has unseen code at hand.
    config.data.test_sources = (*(f"npm:{name}" for name in NPM_TEST), "python:stdlib")
    config.data.max_per_project = 6000
    config.update(steps=1400, batch_size=32, row_length=256, eval_functions=2000)
    config.update(log_every_steps=20, eval_every_steps=350, checkpoint_every_steps=175)
    config.model.update(layers=3, width=192, heads=4, hidden=512, neighbours=2, projection=128, lexical=896)
    config.objective.update(contrast="in_batch", temperature=0.05)
    config.optimizer.update(name="muon", learning_rate=3e-3)
    return config
