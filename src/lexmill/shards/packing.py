"""`pack`: documents to a folder of shards."""

import contextlib
import errno
import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lexmill.core.errors import InputError
from lexmill.core.progress import Progress
from lexmill.corpus.documents import Documents, Input, read
from lexmill.corpus.options import SHARD_TOKENS
from lexmill.corpus.outputs import check_local, without_outputs
from lexmill.corpus.report import ReadWarning
from lexmill.jobs.running import Workers, run, workers_for
from lexmill.shards.encoding import Encoding
from lexmill.shards.fingerprints import Fingerprint
from lexmill.shards.folder import Folder
from lexmill.shards.job import describe, input_of, with_vocabulary
from lexmill.shards.journal import JournaledWriter
from lexmill.shards.manifest import UNFINISHED, Job, Manifest, ShardError, is_own_name
from lexmill.shards.reader import Shards

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def pack(
    inputs: Documents | Input | Iterable[Input],
    tokenizer: Any,
    output: str | os.PathLike[str],
    *,
    separator: str | int | None = None,
    validation: float = 0.0,
    shard_tokens: int = SHARD_TOKENS,
    dtype: Any = None,
    allow_special: bool | Iterable[str] = False,
    overwrite: bool = False,
    threads: int | None = None,
    scheduler: Any = None,
) -> Shards:
    """Write the documents' ids into a folder of `*.bin` shards. The same call resumes a broken run.

    Args:
        inputs: What `read` returns, or what it takes.
        tokenizer: A `Tokenizer` or `Vocabulary`, or the name or path of one.
        separator: The token, or id, that ends each document; by default the end-of-text token.
        validation: The share of documents to keep apart, chosen by a hash of their text.
        shard_tokens: The number of ids in each shard but the last.
        dtype: `uint8`, `uint16` or `uint32`; by default the smallest that holds every id.
        allow_special: Take a special token's spelling in a text for that token: True for all, or
            a set of those that may be.
        overwrite: Replace whatever output is there. An unfinished run of this job still resumes.
        threads: How many to use on this machine; by default one for each core.
        scheduler: The address of a Dask scheduler, or a `Client`, whose workers are used instead.

    >>> from pathlib import Path
    >>> _ = Path("story.txt").write_text("red fox")
    >>> lm.pack("story.txt", lm.Vocabulary(["red", "fox"], specials=["</s>"]), "out")[0].tolist()
    [2, 1, 0]
    """
    check_local(output)
    path = Path(os.path.expanduser(output))
    documents = inputs if isinstance(inputs, Documents) else read(inputs)
    # Files of these names that no manifest lists are refused, and so never replaced.
    own = [
        *(file for file in path.glob("*") if is_own_name(file.name)),
        *path.glob(f"{UNFINISHED}/*"),
    ]
    documents = without_outputs(documents, own, lambda _: True)
    tokenizer = with_vocabulary(tokenizer)
    fingerprint = Fingerprint(tokenizer)
    job = describe(
        documents,
        tokenizer,
        fingerprint=fingerprint.value,
        separator=separator,
        validation=validation,
        shard_tokens=shard_tokens,
        dtype=dtype,
        allow_special=allow_special,
    )
    folder = Folder(path, job, fingerprint, overwrite)
    if not folder.is_done():
        with workers_for(threads, scheduler) as workers, folder.claimed() as has_work:
            if has_work:
                _finish(folder, documents, tokenizer, workers)
    shards = Shards(path)
    _warn(shards.manifest)
    return shards


def _finish(folder: Folder, documents: Documents, tokenizer: Any, workers: Workers) -> None:
    try:
        folder.publish(_write(folder.work, folder.job, documents, tokenizer, workers))
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        remedy = f"{error.strerror}; make room, and run the same command again to resume"
        raise OSError(error.errno, remedy, str(folder.path)) from None
    except ShardError:
        raise
    except InputError:
        folder.note_bad_input()
        raise


def _write(
    work: Path, job: Job, documents: Documents, tokenizer: Any, workers: Workers
) -> Manifest:
    writer = JournaledWriter(work, job)
    encoding = Encoding(
        tokenizer,
        job.dtype,
        job.separator,
        job.allow_special,
        job.validation,
        work.absolute(),
        workers.remote,
    )
    progress = Progress(documents.total_size(), documents.progress, "Packing")
    outcomes = run(documents, encoding, encoding.cut, workers, writer.cursor, writer.report)
    with contextlib.closing(progress), contextlib.closing(outcomes):
        for outcome in outcomes:
            for rows in encoding.collected(outcome.result):
                writer.add(rows)
            writer.commit(outcome.after, outcome.report)
            progress.show(outcome.stored_end, f"{writer.tokens:,} tokens")
    for source, before in zip(documents.sources, job.inputs, strict=True):
        if not input_of(source, with_sample=False).is_same(before):
            raise InputError(
                f"{source.name} changed while it was read; pack it when it is complete"
            )
    if not writer.tokens:
        notes = " ".join(writer.report.notes())
        raise InputError(f"there are no documents to pack; check the inputs. {notes}".strip())
    return writer.manifest()


def _warn(manifest: Manifest) -> None:
    manifest.report.warn()
    if all(split.tokens == split.documents for split in manifest.splits.values()):
        warnings.warn("Every document is empty; check the inputs.", ReadWarning, stacklevel=3)
    for name, split in manifest.splits.items():
        if not split.documents:
            note = f"No document fell in the {name} split. A text file is one; see --per."
            warnings.warn(note, ReadWarning, stacklevel=3)
