"""ContraCode: a vector for what a function does, learned from compiler-made variants."""

from jaxcode.contrastive.augmenter import augment

__all__ = ["augment"]
