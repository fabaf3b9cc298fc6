"""A built data set, for people."""

from jaxcode.contrastive.tasks.data import histogram, samples, summary

__all__ = ["histogram", "samples", "summary"]
