"""Files from the Hugging Face hub, through its own client and cache."""

from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

import huggingface_hub
from huggingface_hub import errors

from lexmill.subword.errors import TokenizerError


class OutOfReachError(FileNotFoundError):
    """The hub gave no answer, or may not be asked."""


def fetch_first(model: str, names: list[str], revision: str | None) -> Path | None:
    """The place in the cache of the first of these files that the model has."""
    for number, name in enumerate(names):
        try:
            if path := _fetch(model, name, revision):
                return path
        except OSError:
            # After `snapshot_download`, the client cannot tell that the model lacks the file.
            for later in names[number + 1 :]:
                if isinstance(cached := _cached(model, later, revision), str):
                    return Path(cached)
            raise
    return None


def fetch_beside(model: str, main: Path, needed: list[str], wanted: list[str]) -> str | None:
    """Add files to the folder of `main`, or say why not. Refusing a `needed` one is an error."""
    # The cache names a folder after its commit, and the branch may have moved on since.
    commit = main.parent.name
    listed = _listed(model, commit)
    for name in needed + wanted:
        if _cached(model, name, commit) is None and (not listed or name in listed):
            try:
                _fetch(model, name, commit)
            except OSError as error:
                if name in needed and not isinstance(error, OutOfReachError):
                    raise
                return f"{name} could not be fetched ({error})"
    return None


def _listed(model: str, commit: str) -> set[str]:
    """The names of the model's files, if `snapshot_download` has kept them, as newer ones do."""
    if hasattr(huggingface_hub, "get_cached_repo_tree"):
        with suppress(errors.CachedRepoTreeNotFoundError):
            return {f.path for f in huggingface_hub.get_cached_repo_tree(model, revision=commit)}
    return set()


def _cached(model: str, name: str, revision: str | None) -> object:
    """The file's path; None if nothing is known; another object if the model lacks it."""
    with suppress(errors.HFValidationError):  # No model can have that name.
        return huggingface_hub.try_to_load_from_cache(model, name, revision=revision)
    return None


def _fetch(model: str, name: str, revision: str | None) -> Path | None:
    try:
        return Path(huggingface_hub.hf_hub_download(model, name, revision=revision))
    except errors.LocalEntryNotFoundError as error:
        answer = getattr(error.__cause__, "response", None)
        status = None if answer is None else answer.status_code
        # A mirror's 404 lacks the header by which the client tells that only the file is missing.
        if status == HTTPStatus.NOT_FOUND or _cached(model, name, revision) is not None:
            return None
        if status is not None:
            raise _refusal(model, name, status) from error
        raise OutOfReachError(
            f"{model!r} is no file or folder, its {name} is not cached, and the Hugging Face hub "
            "is out of reach; check the name, the connection and HF_HUB_OFFLINE"
        ) from error
    except errors.EntryNotFoundError:
        return None
    except errors.GatedRepoError as error:
        raise PermissionError(
            f"{model} is gated; accept its terms on the Hugging Face hub and run `hf auth login`"
        ) from error
    except errors.RevisionNotFoundError as error:
        raise TokenizerError(
            f"{model} has no revision {revision!r}; give one of its branches, tags or commits"
        ) from error
    except errors.HfHubHTTPError as error:
        raise _refusal(model, name, error.response.status_code) from error
    except errors.HFValidationError as error:
        raise _refusal(model, name, HTTPStatus.NOT_FOUND) from error


def _refusal(model: str, name: str, status: int) -> OSError:
    # The hub answers 401 for a model that is not there, so as not to reveal private ones.
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.NOT_FOUND):
        return FileNotFoundError(
            f"{model!r} is no file or folder, nor a model that the Hugging Face hub will give; "
            "check the name, and for a private model run `hf auth login`"
        )
    answer = f"the Hugging Face hub answered {status} for {name} of {model}"
    if status == HTTPStatus.FORBIDDEN:
        return PermissionError(
            f"{answer}: access is forbidden; check your token's rights, and any proxy or mirror"
        )
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return OSError(f"{answer}: too many requests; wait, or run `hf auth login` for more")
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return OSError(f"{answer}: the server is failing; try again later")
    return OSError(f"{answer}; check HF_ENDPOINT, and any proxy")
