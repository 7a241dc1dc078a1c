"""Training shards: `pack` writes them and `Shards` reads them."""

from lexmill.corpus.shards.manifest import Manifest, ShardError
from lexmill.corpus.shards.options import DTYPES
from lexmill.corpus.shards.packing import SHARD_TOKENS, pack
from lexmill.corpus.shards.reader import Shards, Windows

__all__ = ["DTYPES", "SHARD_TOKENS", "Manifest", "ShardError", "Shards", "Windows", "pack"]
