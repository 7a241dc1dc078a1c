"""Training shards: `pack` writes them and `Shards` reads them."""

from lexmill.shards.manifest import Manifest, ShardError
from lexmill.shards.packing import pack
from lexmill.shards.reader import Shards, Windows

__all__ = ["Manifest", "ShardError", "Shards", "Windows", "pack"]
