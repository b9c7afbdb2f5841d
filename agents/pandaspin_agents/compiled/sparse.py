"""Stored pickles of network agents name this module."""

from .layers.sparse import Packed

__all__ = ["Packed"]
