"""Mako's templates, which programs reach through the originals."""

import importlib

template = importlib.import_module("mako.template")
