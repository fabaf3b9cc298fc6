"""Configs, installed as `jaxcode.experiments`."""
