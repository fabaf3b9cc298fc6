"""The shipped `edits` model. Building its data clones these repositories; its size and steps suit two CPU cores."""

from ml_collections import ConfigDict

from jaxcode.edits.config import base

JAVASCRIPT = """Automattic/mongoose ReactiveX/rxjs emberjs/ember.js expressjs/express hapijs/hapi
    jquery/jquery sequelize/sequelize typeorm/typeorm vuejs/core webpack/webpack fastify/fastify""".split()
CSHARP = "AutoMapper/AutoMapper JamesNK/Newtonsoft.Json NLog/NLog icsharpcode/ILSpy".split()
PYTHON = """celery/celery encode/django-rest-framework psf/requests pytest-dev/pytest scrapy/scrapy
    tornadoweb/tornado""".split()
PROSE = "python/peps rust-lang/book encode/django-rest-framework scrapy/scrapy eslint/eslint".split()
TEST = "mochajs/mocha NancyFx/Nancy pallets/flask".split()
# Commits that may hold a fixer's output, which would spoil the evaluation on fixers.
BY_TOOLS = (
    r"lint|auto-?fix|--fix|codemod|unicorn|jscs|lebab|prettier|biome|roslyn|resharper|curly|eqeqeq|shorthand"
    r"|dot.notation|\b(xo|standard|rules?)\b|\b(no|prefer)-\w"
)


def github(names: list[str]) -> tuple[str, ...]:
    return tuple(f"github:{name}" for name in names)


def get_config() -> ConfigDict:
    config = base()
    code = github(JAVASCRIPT + CSHARP + PYTHON)
    config.data.update(sources=code, test_sources=github(TEST), most_alike=16, skip_commits=BY_TOOLS, share=0.36)
    config.text.update(sources=github(PROSE), test_sources=github(TEST), share=0.04)
    config.synthetic.update(sources=code, rules=100_000, share=0.6)
    config.data.max_tokens = config.text.max_tokens = 62
    config.synthetic.max_tokens = 50
    config.update(steps=7500, batch_size=32, log_every_steps=100, eval_every_steps=1000, checkpoint_every_steps=500)
    config.optimizer.update(name="muon", learning_rate=4e-3, warmup=0.02)
    return config
