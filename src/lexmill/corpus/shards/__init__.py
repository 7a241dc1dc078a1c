"""Training shards: `pack` writes them and `Shards` reads them."""

from lexmill.corpus.shards.manifest import Manifest, ShardError
from lexmill.corpus.shards.packing import pack
from lexmill.corpus.shards.reader import Shards, Windows

__all__ = ["Manifest", "ShardError", "Shards", "Windows", "pack"]
