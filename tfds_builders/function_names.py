"""The `function_names` data set."""

from jaxcode.contrastive.names import labelling

from .labelled import LabelledBuilder


class FunctionNames(LabelledBuilder):
    system, labeller = "names", labelling.label
