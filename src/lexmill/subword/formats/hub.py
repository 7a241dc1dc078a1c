"""Files from the Hugging Face hub, through its own client and cache."""

from http import HTTPStatus
from pathlib import Path

import huggingface_hub
from huggingface_hub import errors

from lexmill.subword.errors import TokenizerError


def fetch(model: str, name: str, revision: str | None) -> Path | None:
    """The file's place in the cache, or None if the model is known to lack it."""
    try:
        return Path(huggingface_hub.hf_hub_download(model, name, revision=revision))
    except errors.LocalEntryNotFoundError as error:
        # A mirror's 404 lacks the header by which the client tells that only the file is missing.
        answer = getattr(error.__cause__, "response", None)
        if answer is not None and answer.status_code == HTTPStatus.NOT_FOUND:
            return None
        if huggingface_hub.try_to_load_from_cache(model, name, revision=revision) is not None:
            return None
        raise FileNotFoundError(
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
    except (errors.HfHubHTTPError, errors.HFValidationError) as error:
        raise FileNotFoundError(
            f"{model!r} is no file or folder, nor a model that the Hugging Face hub will give; "
            "check the name, and for a private model run `hf auth login`"
        ) from error
