"""A saved vectorizer or vocabulary with any damage is refused by name, or else works."""

import copy
import io
import json
import random
import tracemalloc
import zipfile

import numpy as np
import pytest
from refusals import assert_no_bug_is_behind

import lexmill as lm
from lexmill.vocabulary import WordTokenizer

TEXTS = ["Red fox", "é red red owl", "red fox é"]
ODD_VALUES = [None, True, -1, 0, 2, 65, 2**31, 2**63, 10**400, 0.5, 1e999, float("nan")]
ODD_VALUES += ["", "x", "(", "\ud800", "english", [], [[]], [1, 64], ["a", "a"], {}, {"a": 0}]
ODD_VALUES += [{"a": []}, [{}], [[[], []]]]
ODD_NUMBERS = [-(2**63), -5, 0, 1, 3, 127, 2**31, 2**32, 2**62, 2**63 - 1]


def vectorizers():
    lexer = lm.Lexer({"WORD": r"\w+", "WS": " "}, skip=["WS"])
    words = WordTokenizer(lm.Splitter(), lm.Vocabulary(["red"], unknown="?"))
    yield lm.Vectorizer(weighting="tfidf", stop_words=["owl"])
    yield lm.Vectorizer("characters", ngram_range=(1, 3), min_df=2, weighting="tfidf")
    yield lm.Vectorizer(lexer, ngram_range=(1, 2), max_features=4)
    yield lm.Vectorizer(lm.Splitter.at(" ", keep=True))
    yield lm.Vectorizer(lm.Splitter("treebank", exceptions=["r|ed"]))
    yield lm.Vectorizer(words, vocabulary=["red", "é"], weighting="binary")


def arrays_of(vectorizer, path):
    vectorizer.fit(TEXTS).save(path)
    with np.load(path) as archive:
        return dict(archive)


def write(path, arrays, compression=zipfile.ZIP_STORED):
    """A value may be an array, or the bytes of its member."""
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                member.write(array) if isinstance(array, bytes) else np.save(member, array)


def damaged_bytes(rng, data):
    start = rng.randrange(len(data))
    insert = rng.choice([b"", b"\xff", b"\0", b"9" * 12, b"\xff\xff\xff\x7f", rng.randbytes(2)])
    return data[:start] + insert + data[start + rng.choice([len(insert)] * 4 + [1, len(data)]) :]


def damaged_json(rng, value):
    if not (isinstance(value, dict | list) and value and rng.random() < 0.9):
        return rng.choice(ODD_VALUES)
    value = copy.copy(value)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = damaged_json(rng, value[key])
    return value


def every_damage(value):
    """Each value replaced by each odd one or left out, and each object given a stray key."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        for key, inner in value.items():
            yield {other: value[other] for other in value if other != key}
            yield from (value | {key: damaged} for damaged in every_damage(inner))
        yield from (value | {key: "x"} for key in ("self", "at", "matching", "keep"))
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield value[:index] + value[index + 1 :]
            for damaged in every_damage(inner):
                yield [*value[:index], damaged, *value[index + 1 :]]


def damaged_array(rng, array):
    if rng.random() < 0.3:
        file = io.BytesIO()
        np.save(file, array)
        return damaged_bytes(rng, file.getvalue())
    if rng.random() < 0.2:
        return rng.choice([array[:0], array[1:], array.T, array.astype(float), array.flat[0]])
    array = array.copy()
    for _ in range(rng.randint(1, 2)):
        array.flat[rng.randrange(array.size)] = np.int64(rng.choice(ODD_NUMBERS)).astype(
            array.dtype
        )
    return array


def as_array(header):
    return np.frombuffer(json.dumps(header).encode(), np.uint8)


def refusal(load, path):
    """What was loaded and None, or None and the error."""
    try:
        return load(path), None
    except ValueError as error:
        assert_no_bug_is_behind(error)
        return None, str(error)


def is_refused_or_works(path):
    vectorizer, error = refusal(lm.Vectorizer.load, path)
    if error:
        assert error.startswith(str(path))
        return True
    try:
        matrices = [vectorizer.transform(TEXTS), vectorizer.transform(TEXTS[:1])]
    except ValueError as error:  # The damage made other options, which these texts do not suit.
        reason = str(error)
    else:
        for matrix in matrices:
            matrix.check_format(full_check=True)
            assert (matrix.data > 0).all()
            assert np.isfinite(matrix.data).all()
        terms = vectorizer.get_feature_names_out()
        assert len(set(terms)) == len(vectorizer.idf_) == matrix.shape[1]
        return False
    assert ";" in reason or "line 1" in reason
    return False


@pytest.mark.parametrize("seed", range(2))
def test_random_damage_to_a_vectorizer(seed, tmp_path):
    rng = random.Random(seed)
    path = tmp_path / "saved"
    outcomes = []
    for vectorizer in vectorizers():
        arrays = arrays_of(vectorizer, path)
        intact = path.read_bytes()
        header = json.loads(arrays["header"].tobytes())
        for _ in range(40):
            path.write_bytes(damaged_bytes(rng, intact))
            outcomes.append(is_refused_or_works(path))
            write(path, arrays | {"header": as_array(damaged_json(rng, header))})
            outcomes.append(is_refused_or_works(path))
            name = rng.choice(list(arrays))
            write(path, arrays | {name: damaged_array(rng, arrays[name])})
            outcomes.append(is_refused_or_works(path))
    assert 0.5 < np.mean(outcomes) < 1


@pytest.mark.parametrize("vectorizer", list(vectorizers()), ids=range(6))
def test_every_damage_to_the_tokenizer_or_the_header(vectorizer, tmp_path):
    path = tmp_path / "saved"
    arrays = arrays_of(vectorizer, path)
    header = json.loads(arrays["header"].tobytes())
    headers = (header | {"tokenizer": damaged} for damaged in every_damage(header["tokenizer"]))
    for damaged in every_damage(header) if vectorizer.stop_words else headers:
        write(path, arrays | {"header": as_array(damaged)})
        is_refused_or_works(path)


@pytest.mark.parametrize("bug", [TypeError, IndexError, KeyError])
def test_a_bug_is_not_blamed_on_the_file(bug, tmp_path, monkeypatch):
    def fail(*arguments):
        raise bug

    lm.Vectorizer().fit(TEXTS).save(tmp_path / "saved")
    monkeypatch.setattr("lexmill.vectors.storage.Analyzer", fail)
    with pytest.raises(bug):
        lm.Vectorizer.load(tmp_path / "saved")


def claiming(shape):
    file = io.BytesIO()
    header = {"descr": "<i8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"term_offsets": np.array([0, 2**63 - 1, -5, 8])}, "out of order"),
        ({"term_offsets": np.array([0, 3, 7, 8])}, "inside a character"),
        ({"term_bytes": np.frombuffer(b"foxred\xff\xff", np.uint8)}, "can't decode"),
        ({"term_bytes": np.frombuffer("redredé".encode(), np.uint8)}, "repeated"),
        ({"figures": np.array([[1, 1], [1, 1], [1, -1]])}, "impossible"),
        ({"figures": np.array([[1, 1], [1, 1], [2**63 - 1, 1]])}, "impossible"),
        ({"figures": claiming((2**36, 2))}, "size that it claims"),
        ({"term_offsets": np.int64(0)}, "does not hold rows"),
        ({"header": np.frombuffer(b"[" * 100_000, np.uint8)}, "nested too deeply"),
    ],
)
def test_damage_that_passes_the_checksum(damage, message, tmp_path):
    path = tmp_path / "saved"
    write(path, arrays_of(lm.Vectorizer(min_df=2), path) | damage)
    with pytest.raises(ValueError, match=f"saved is no intact.*{message}"):
        lm.Vectorizer.load(path)


def test_a_small_file_never_unpacks_to_much(tmp_path):
    path = tmp_path / "saved"
    arrays = arrays_of(lm.Vectorizer(), path) | {"header": np.zeros(20_000_000, np.uint8)}
    write(path, arrays, zipfile.ZIP_DEFLATED)
    tracemalloc.start()
    _, error = refusal(lm.Vectorizer.load, path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "compressed" in error
    assert peak < 1_000_000


@pytest.mark.parametrize("seed", range(2))
def test_random_damage_to_a_vocabulary(seed, tmp_path):
    rng = random.Random(seed)
    path = tmp_path / "saved.json"
    lm.Vocabulary(["a", "b", "é"], specials=["<p>"], unknown="?").save(path)
    intact = path.read_bytes()
    for _ in range(200):
        other = json.dumps(damaged_json(rng, json.loads(intact))).encode()
        for content in (damaged_bytes(rng, intact), other):
            path.write_bytes(content)
            vocabulary, error = refusal(lm.Vocabulary.load, path)
            if error:
                assert error.startswith(str(path))
                continue
            document = json.loads(content)
            tokens = document["specials"] + document["tokens"]
            assert vocabulary.encode(tokens) == list(range(len(vocabulary)))
            assert vocabulary.decode(range(len(vocabulary))) == tokens
