"""Files from the Hugging Face hub, through its own client and cache."""

from pathlib import Path

import huggingface_hub
from huggingface_hub import errors


def fetch(model: str, names: list[str], revision: str | None) -> Path | None:
    """The first of these files that the model has."""
    for name in names:
        try:
            return Path(huggingface_hub.hf_hub_download(model, name, revision=revision))
        except errors.LocalEntryNotFoundError as error:
            # Offline, a later file in the cache counts only if this one is known to be absent.
            if huggingface_hub.try_to_load_from_cache(model, name, revision=revision) is None:
                raise _unreachable(model) from error
        except errors.EntryNotFoundError:
            continue
        except (errors.HfHubHTTPError, errors.HFValidationError) as error:
            raise _unreachable(model) from error
    return None


def _unreachable(model: str) -> OSError:
    return FileNotFoundError(
        f"{model!r} is no file or folder, and could not be had from the Hugging Face hub; "
        "check the name and the connection, and for a gated model run `hf auth login`"
    )
