"""The output folder: who may write there, what may be resumed, and how the result appears.

All work is done in a subfolder. When it is complete its files are moved up, the manifest last, so
that no `*.bin` is ever seen half written. Each step reaches the disk before the next begins, so
that even after a loss of power a manifest vouches only for what is there.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from lexmill.core.files import sync, written_whole
from lexmill.corpus.report import listed
from lexmill.shards.checks import faults
from lexmill.shards.encoding import SPILL_SUFFIX
from lexmill.shards.fingerprints import Fingerprint
from lexmill.shards.manifest import (
    MANIFEST,
    UNFINISHED,
    Job,
    Manifest,
    ShardError,
    is_own_name,
    load,
    to_json,
)

LOCK = "lock"
JOB = "job.json"
REPLACED = "replaced.json"  # The manifest of an output that is being removed.
BAD_INPUT = "stopped-by-bad-input"
REMEDY = "choose another folder, or replace it with --overwrite"


class Folder:
    def __init__(self, path: Path, job: Job, fingerprint: Fingerprint, overwrite: bool) -> None:
        self.path = path
        self.work = path / UNFINISHED
        self.job = job
        self.fingerprint = fingerprint
        self.overwrite = overwrite

    def is_done(self) -> bool:
        """Whether the job's output is there, and nothing else is under way. Writes nothing."""
        return not self.work.exists() and self._holds_result()

    @contextlib.contextmanager
    def claimed(self) -> Iterator[bool]:
        """Be the only writer. Gives whether there is anything left to write."""
        from filelock import FileLock, Timeout

        if self.path.exists() and not self.path.is_dir():
            raise ShardError(f"{self.path} is a file; name a folder for the shards")
        self.work.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.work / LOCK, blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise ShardError(
                f"another process is writing to {self.path}; wait for it, or choose another folder"
            ) from None
        try:
            yield self._prepare()
        finally:
            is_finished = not (self.work / JOB).exists()
            if is_finished:
                self._clear_work()
            lock.release()
            if is_finished:
                with contextlib.suppress(OSError):
                    (self.work / LOCK).unlink(missing_ok=True)
                    self.work.rmdir()

    def note_bad_input(self) -> None:
        """This job can never finish, so the next one need not ask before it takes its place."""
        (self.work / BAD_INPUT).touch()

    def publish(self, manifest: Manifest) -> None:
        self._refuse_foreign_files()
        for file in manifest.files():
            sync(self.work / file.name)
        sync(self.work)
        self._write(MANIFEST, manifest)
        self._move_up()

    def _prepare(self) -> bool:
        if (self.work / MANIFEST).exists():
            self._move_up()
        if self._holds_result():
            if not self._unfinished_differences():
                (self.work / JOB).unlink(missing_ok=True)
            return False
        differences = self._unfinished_differences()
        had_bad_input = (self.work / BAD_INPUT).exists()
        if differences and not (self.overwrite or had_bad_input):
            raise ShardError(
                f"{self.path} holds an unfinished run that differs in: {', '.join(differences)}; "
                f"repeat that run's command, {REMEDY}"
            )
        # Up to its first broken row, a run that skips them writes the same.
        skips_from_now = had_bad_input and differences == ["skip-broken"]
        fits = not differences or (skips_from_now and self.job.read_options["skip_broken"])
        if self.job.has_pipe or not fits or not self._has_known_inputs():
            self._clear_work()
        for path in [*self.work.glob(f"*{SPILL_SUFFIX}"), self.work / BAD_INPUT]:
            path.unlink(missing_ok=True)
        self._write(JOB, self.job)
        return True

    def _has_known_inputs(self) -> bool:
        """A run of 0.1.0 took no sample of its inputs, and may have read them otherwise."""
        path = self.work / JOB
        return path.exists() and load(path, Job).inputs == self.job.inputs

    def _unfinished_differences(self) -> list[str]:
        path = self.work / JOB
        try:
            return load(path, Job).differences(self.job, self.fingerprint) if path.exists() else []
        except ShardError:
            return [f"its {JOB}, which is damaged"]

    def _holds_result(self) -> bool:
        """Raises if there is another job's, or a damaged one, that may not be replaced."""
        self._refuse_foreign_files()
        if not (self.path / MANIFEST).exists():
            return False
        manifest = load(self.path / MANIFEST, Manifest)
        # Even what seems to be the same job: a file can change and keep its size and time.
        if self.overwrite:
            return False
        if differences := manifest.differences(self.job, self.fingerprint):
            problem = f"holds the output of a run that differs in: {', '.join(differences)}"
        elif self.job.has_pipe:
            problem = "holds the output of a pipe, which may have given other text"
        elif damage := faults(self.path, manifest, thorough=True):
            problem = f"is damaged: {listed(damage, len(damage))}"
        else:
            return True
        raise ShardError(f"{self.path} {problem}; {REMEDY}")

    def _refuse_foreign_files(self) -> None:
        """Other files may stay, unless one would be overwritten or taken for a shard."""
        if not self.path.is_dir():
            return
        own = {MANIFEST, *self._files_of(self.path / MANIFEST)}
        names = (path.name for path in self.path.iterdir() if path.name not in own)
        if foreign := sorted(n for n in names if is_own_name(n) or n.endswith(".bin")):
            raise ShardError(
                f"{self.path} holds files that are not lexmill's own "
                f"({listed(foreign, len(foreign))}); move them, or choose another folder"
            )

    def _move_up(self) -> None:
        """Any step may be the last before a crash, and all can be taken again."""
        if (self.path / MANIFEST).exists():
            (self.path / MANIFEST).replace(self.work / REPLACED)
            sync(self.path)
        for name in self._files_of(self.work / REPLACED):
            (self.path / name).unlink(missing_ok=True)
        (self.work / REPLACED).unlink(missing_ok=True)
        sync(self.work)
        self._move(self._files_of(self.work / MANIFEST))
        self._move([MANIFEST])
        (self.work / JOB).unlink(missing_ok=True)

    def _move(self, names: list[str]) -> None:
        for name in names:
            if (self.work / name).exists():
                if (self.path / name).exists():
                    raise ShardError(f"{self.path / name} is not lexmill's own; move it")
                (self.work / name).rename(self.path / name)
        sync(self.path)

    def _clear_work(self) -> None:
        # The job goes first, so that no remains are ever taken for its progress.
        (self.work / JOB).unlink(missing_ok=True)
        for path in self.work.iterdir():
            if path.name != LOCK and path.is_file():
                path.unlink(missing_ok=True)

    def _write(self, name: str, record: Job) -> None:
        with written_whole(self.work / name) as file:
            file.write(to_json(record, indent=1))
        sync(self.work)

    @staticmethod
    def _files_of(manifest: Path) -> list[str]:
        return [file.name for file in load(manifest, Manifest).files()] if manifest.exists() else []
