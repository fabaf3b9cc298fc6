"""The paper's best pair: an aligned-sequence encoder and a graph-to-tree editor, trained to rebuild C# edits."""

from ml_collections import ConfigDict

from jaxcode.edits.config import base

REPOSITORIES = """AutoMapper/AutoMapper JamesNK/Newtonsoft.Json NLog/NLog NancyFx/Nancy akkadotnet/akka.net aspnet/Mvc
    dotnet/efcore dotnet/msbuild dotnet/orleans dotnet/reactive icsharpcode/ILSpy""".split()


def get_config() -> ConfigDict:
    config = base()
    config.data.update(sources=tuple(f"github:{name}" for name in REPOSITORIES), normalise=True)
    config.update(steps=100_000, batch_size=32, log_every_steps=100, eval_every_steps=2000, checkpoint_every_steps=2000)
    config.rows.update(seed_items=256, target_items=256, target_steps=96)
    config.model.update(
        encoder="sequence", editor="tree", delta=512, vocabulary=10_000, width=256, layers=2, context=32
    )
    config.objective.update(transfer=False, contrast=0.0)
    return config
