"""The networks.

Shapes: B rows, each of E examples that belong to G tasks; I, O and L characters; T program tokens, or in a beam search
K hypotheses; D the width, N heads of width H, and V the vocabulary.
"""

from flax import nnx
from ml_collections import ConfigDict

from jaxcode.nn import precision
from jaxcode.synthesis.language.tokens import Vocabulary
from jaxcode.synthesis.models.common import Network
from jaxcode.synthesis.models.lstm import LstmNetwork
from jaxcode.synthesis.models.transformer import TransformerNetwork


def build(config: ConfigDict, vocabulary: Vocabulary, rngs: nnx.Rngs) -> Network:
    kind = TransformerNetwork if config.model.variant == "transformer" else LstmNetwork
    return kind(config, vocabulary, precision.compute_dtype(config.dtype), rngs)
