"""Makes the files that models come with."""

import io
import json

import sentencepiece


def trained_sentencepiece(sentences, **options):
    model = io.BytesIO()
    options |= {"minloglevel": 2, "num_threads": 1}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences), model_writer=model, **options
    )
    return model.getvalue()


def write(folder, files):
    """Each content is a text, or data for JSON."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return folder
