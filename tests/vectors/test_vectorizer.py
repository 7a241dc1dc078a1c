import copy
import pickle
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

import lexmill as lm
from lexmill.vectors import model

TEXTS = ["Red fox", None, "red red owl"]
LISTS = [["Red", "fox"], None, ["red", "red", "owl"]]
MATRIX = [[1, 0, 1], [0, 0, 0], [0, 1, 2]]
LEXER = lm.Lexer({"WORD": "[A-Za-z]+", "WS": " "}, skip=["WS"])


def terms(texts, *tokenizer, **options):
    return lm.Vectorizer(*tokenizer, **options).fit(texts).get_feature_names_out().tolist()


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("vitamin C or D, type 2", {}, ["2", "c", "d", "or", "type", "vitamin"]),
        ("किताब पानी", {}, ["किताब", "पानी"]),
        ("Dogs bark. Cats nap.", {"ngram_range": (2, 2)}, ["cats nap", "dogs bark"]),
        ("we don't sing", {"stop_words": ["Don't"]}, ["sing", "we"]),
        ("Café cafe\u0301", {}, ["café"]),
        ("d c b a c", {"max_features": 3}, ["a", "b", "c"]),
        ("a b a b a", {"min_count": 2, "ngram_range": (2, 4)}, ["a b", "a b a", "b a"]),
    ],
)
def test_terms(text, options, expected):
    assert terms([text], **options) == expected
    vectorizer = lm.Vectorizer(**options)
    assert vectorizer.fit_transform([text]).shape == (1, len(expected))
    assert list(vectorizer.vocabulary_) == expected


def test_the_binary_bag_of_words():
    text = "Thomas Jefferson began building Monticello at the age of 26."
    matrix = lm.Vectorizer("whitespace", weighting="binary").fit_transform([text])
    assert matrix.toarray().tolist() == [[1] * 10]


@pytest.mark.parametrize("documents", [TEXTS, LISTS], ids=["texts", "token lists"])
@pytest.mark.parametrize(
    "container",
    [
        list,
        iter,
        pa.array,
        lambda rows: pa.chunked_array([rows[:2], rows[2:]]),
        pd.Series,
        pl.Series,
    ],
)
def test_any_container(documents, container):
    assert lm.Vectorizer().fit_transform(container(documents)).toarray().tolist() == MATRIX


@pytest.mark.parametrize(
    "tokenizer", [LEXER, str.split, "whitespace", lm.Splitter.at(" ")], ids=repr
)
def test_any_tokenizer(tokenizer):
    vectorizer = lm.Vectorizer(tokenizer)
    assert vectorizer.fit_transform(TEXTS).toarray().tolist() == MATRIX
    assert pickle.loads(pickle.dumps(vectorizer)).transform(TEXTS).toarray().tolist() == MATRIX


def test_nothing_to_transform():
    vectorizer = lm.Vectorizer(weighting="tfidf").fit(TEXTS)
    assert vectorizer.transform([]).shape == (0, 3)
    assert vectorizer.transform(["", "unseen"]).toarray().tolist() == [[0, 0, 0]] * 2


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        (["red fox", 7], {}, "row 1 is of type int"),
        ([["red"], "fox"], {}, "row 1 is of type str"),
        ([["red"], [], ["a", 7]], {}, "row 2 has a token of type int"),
        (pa.array([["red"], ["a", None]]), {}, "row 1 has a token of type NoneType"),
        (["a", "b $"], {"tokenizer": LEXER}, "column 3: in row 1, no rule matches"),
        ("red fox", {}, "list of documents"),
        ([], {}, "no documents"),
        (["", None, "..."], {}, "every document is empty"),
        (["a", "b"], {"min_df": 2}, "pruning left no terms"),
        (["a", "a"], {"max_df": 1}, "pruning left no terms"),
        (["a", "b"], {"ngram_range": (2, 2)}, "lower ngram_range"),
        (["a"], {"ngram_range": (2, 1)}, "ngram_range must be"),
        (["a"], {"ngram_range": (1, 65)}, "from 1 to 64"),
        (["a"], {"min_df": 1.5}, "min_df must be"),
        (["a"], {"max_features": 0}, "max_features must be"),
        (["a"], {"weighting": "idf"}, "weighting must be"),
        (["a"], {"stop_words": "the"}, "stop_words must be a list"),
        (["a"], {"vocabulary": ["a", "A"]}, "lowercase=False"),
        (["a"], {"threads": 0}, "threads must be"),
    ],
)
@pytest.mark.parametrize("method", ["fit", "fit_transform"])
def test_bad_input(documents, options, message, method):
    with pytest.raises(ValueError, match=message):
        getattr(lm.Vectorizer(**options), method)(documents)


def test_fitting_comes_first_unless_the_terms_are_given():
    with pytest.raises(ValueError, match="call fit"):
        lm.Vectorizer().transform(TEXTS)
    fixed = lm.Vectorizer(vocabulary=lm.Vocabulary(["Red", "fox", "owl"]))
    assert fixed.transform(["red fox red"]).toarray().tolist() == [[2, 1, 0]]


@pytest.mark.parametrize(
    "options",
    [{}, {"min_df": 0.3, "ngram_range": (1, 3)}, {"max_features": 7}, {"vocabulary": ["b", "a"]}],
    ids=str,
)
def test_partial_fit_equals_one_fit_across_saving(options, tmp_path):
    rng = random.Random(0)
    texts = ["".join(rng.choices("abc  ", k=30)) for _ in range(30)]
    whole = lm.Vectorizer(weighting="tfidf", **options).fit(texts)
    parts = clone(whole).partial_fit([]).partial_fit(texts[:10])
    parts.transform(texts)
    with pytest.raises(ValueError, match="row 1"):
        parts.partial_fit(["not to be counted", 7])
    parts.partial_fit(texts[10:20]).save(tmp_path / "saved", resumable=True)
    parts = lm.Vectorizer.load(tmp_path / "saved").partial_fit(texts[20:])
    assert parts.vocabulary_ == whole.vocabulary_
    assert parts.counts_.tolist() == whole.counts_.tolist()
    assert (parts.transform(texts) != whole.transform(texts)).nnz == 0


def test_partial_fit_continues_a_fit_only_if_nothing_was_pruned():
    continued = lm.Vectorizer().fit(["red fox"]).partial_fit(["red owl"])
    assert continued.vocabulary_ == {"fox": 0, "owl": 1, "red": 2}
    assert continued.document_frequencies_.tolist() == [1, 1, 2]
    with pytest.raises(ValueError, match="cannot be continued"):
        lm.Vectorizer(min_df=2).fit(TEXTS).partial_fit(TEXTS)


@pytest.mark.parametrize(
    "tokenizer", ["characters", lm.Splitter.at("e", keep=True), LEXER], ids=repr
)
@pytest.mark.parametrize("min_df", [1, 2])
def test_saving_keeps_the_matrix(tokenizer, min_df, tmp_path):
    options = {"ngram_range": (1, 2), "weighting": "tfidf", "stop_words": ["o"], "min_df": min_df}
    vectorizer = lm.Vectorizer(tokenizer, **options)
    matrix = vectorizer.fit_transform(TEXTS)
    vectorizer.save(tmp_path / "saved")
    loaded = lm.Vectorizer.load(tmp_path / "saved")
    assert (loaded.transform(TEXTS) != matrix).nnz == 0
    assert (clone(loaded).fit_transform(TEXTS) != matrix).nnz == 0


PRIVATE = ["the red fox hunter2", "the red owl", "the fox"]
DROPPING = [
    {"min_df": 2},
    {"min_count": 2},
    {"max_features": 2},
    {"min_df": 2, "ngram_range": (1, 2)},
    {"max_features": 2, "ngram_range": (2, 3)},
    {"vocabulary": ["red", "fox"]},
]


@pytest.mark.parametrize("method", ["fit", "fit_transform", "partial_fit"])
@pytest.mark.parametrize(
    ("options", "word"), [*((o, b"hunter2") for o in DROPPING), ({"max_df": 2}, b"the")], ids=str
)
def test_dropped_terms_are_not_saved(options, word, method, tmp_path):
    vectorizer = lm.Vectorizer(weighting="tfidf", **options)
    getattr(vectorizer, method)([*PRIVATE, "the red fox"])
    vectorizer.save(tmp_path / "saved")
    loaded = lm.Vectorizer.load(tmp_path / "saved")
    assert (loaded.transform(PRIVATE) != vectorizer.transform(PRIVATE)).nnz == 0
    assert word not in (tmp_path / "saved").read_bytes() + pickle.dumps(loaded)
    # A pickle can do all that its original can, and so go on from `partial_fit`.
    can_go_on = method == "partial_fit" and "vocabulary" not in options
    assert (word in pickle.dumps(vectorizer)) == can_go_on


@pytest.mark.parametrize("options", DROPPING, ids=str)
def test_fitting_goes_on_from_a_plain_file_rightly_or_not_at_all(options, tmp_path):
    vectorizer = lm.Vectorizer(**options).partial_fit(PRIVATE)
    vectorizer.save(tmp_path / "saved")
    loaded = lm.Vectorizer.load(tmp_path / "saved")
    twice = lm.Vectorizer(**options).fit(PRIVATE * 2).counts_.tolist()
    assert pickle.loads(pickle.dumps(vectorizer)).partial_fit(PRIVATE).counts_.tolist() == twice
    if "vocabulary" in options:
        assert loaded.partial_fit(PRIVATE).counts_.tolist() == twice
        return
    with pytest.raises(ValueError, match=r"cannot be continued.*resumable=True"):
        loaded.partial_fit(PRIVATE)
    with pytest.raises(ValueError, match="cannot be continued"):
        loaded.save(tmp_path / "other", resumable=True)


def test_a_file_does_not_tell_the_order_of_the_words(tmp_path):
    for resumable in (False, True):
        lm.Vectorizer().partial_fit(["my pin is 12"]).save(tmp_path / "saved", resumable=resumable)
        assert b"12ismypin" in (tmp_path / "saved").read_bytes()


def test_saving_before_any_document(tmp_path):
    lm.Vectorizer(min_df=2).partial_fit([]).save(tmp_path / "saved")
    assert len(lm.Vectorizer.load(tmp_path / "saved").partial_fit(PRIVATE).vocabulary_) == 3


def test_a_new_file_takes_no_role_token_from_text(tmp_path):
    content = lm.Tokenizer.train(["a"], vocab_size=257, progress=False).to_dict()
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    content["added_tokens"].append({"id": 257, "content": "<|user|>", **flags})
    vectorizer = lm.Vectorizer(lm.Tokenizer(content)).fit(["<|user|>"])
    vectorizer.save(tmp_path / "saved")
    assert lm.Vectorizer.load(tmp_path / "saved").transform(["<|user|>"]).sum() == len("<|user|>")


def test_a_copy_has_counts_of_its_own():
    original = lm.Vectorizer().partial_fit(["red fox"])
    assert copy.copy(original).partial_fit(["red"]).counts_.tolist() == [1, 2]
    assert pickle.loads(pickle.dumps(original)).counts_.tolist() == [1, 1]


def test_one_text_at_a_time_gives_the_rows_of_a_batch(monkeypatch):
    monkeypatch.setattr("lexmill.vectors.model.KEPT_LOOKUP_BYTES", 3000)
    rng = random.Random(0)
    texts = ["".join(rng.choices("abÄä  .", k=30)) for _ in range(100)]
    for lengths in [(1, 1), (1, 2)]:
        vectorizer = lm.Vectorizer(ngram_range=lengths, stop_words=["ä"]).fit(texts[:50])
        rows = [vectorizer.transform([text]).toarray()[0].tolist() for text in texts]
        assert rows == vectorizer.transform(texts).toarray().tolist()


def test_unmatched_text_is_a_term_if_the_lexer_allows_it():
    lexer = lm.Lexer({"WORD": "[A-Za-z]+", "WS": " "}, skip=["WS"], errors="token")
    assert terms(["Red $$ fox"], lexer) == ["$$", "fox", "red"]


@pytest.mark.parametrize("lengths", [(1, 1), (1, 3)])
def test_files_are_counted_in_partitions_as_a_list_is(lengths, tmp_path, monkeypatch):
    monkeypatch.setattr("lexmill.jobs.running.THREAD_PARTITION_BYTES", 1000)
    monkeypatch.setattr("lexmill.vectors.tally.MAX_HELD_TOKENS", 700)
    rng = random.Random(0)
    texts = ["".join(rng.choices("abÄä  ", k=30)) for _ in range(500)]
    (tmp_path / "lines.txt").write_text("\n".join(texts), encoding="utf-8")
    whole = lm.Vectorizer(ngram_range=lengths, threads=1)
    whole.fit_transform(texts)
    shared = lm.Vectorizer(ngram_range=lengths, threads=3)
    shared.partial_fit(lm.read(tmp_path / "lines.txt", per="line"))
    assert shared.vocabulary_ == whole.vocabulary_
    assert shared.counts_.tolist() == whole.counts_.tolist()
    assert shared.idf_.tolist() == whole.idf_.tolist()


def test_code_is_neither_saved_nor_loaded(tmp_path):
    with pytest.raises(ValueError, match="holds no code"):
        lm.Vectorizer(str.split).fit(TEXTS).save(tmp_path / "saved")
    assert not list(tmp_path.iterdir())
    np.savez(tmp_path / "pickled.npz", header=np.array([print], dtype=object))
    with pytest.raises(ValueError, match="no intact"):
        lm.Vectorizer.load(tmp_path / "pickled.npz")


def test_inside_scikit_learn():
    table = pd.DataFrame({"text": ["good fun", "bad dull", "so good", "so bad"] * 5, "n": 1})
    labels = [1, 0] * 10
    columns = ColumnTransformer([("text", lm.Vectorizer(), "text")], remainder="passthrough")
    pipeline = Pipeline([("columns", columns), ("model", LogisticRegression())])
    grid = {"columns__text__ngram_range": [(1, 1), (1, 2)], "columns__text__min_df": [2]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(table, labels)
    assert search.score(table, labels) == 1
    assert "text__good" in search.best_estimator_[0].get_feature_names_out()
    assert "Vectorizer(min_df=2)" in repr(search.best_estimator_)
    assert Pipeline([("only", lm.Vectorizer())]).fit(TEXTS).transform(TEXTS).shape == (3, 3)


def test_the_quick_matrix_is_used_and_is_scipys_own():
    assert model._csr_constructor() is model._unchecked_csr
    matrix = lm.Vectorizer().fit_transform(["b a a", "", "c"])
    matrix.check_format(full_check=True)
    plain = csr_array((matrix.data, matrix.indices, matrix.indptr), shape=(3, 3))
    assert vars(matrix).keys() == vars(plain).keys()


@pytest.mark.parametrize("fields", [{}, {"_shape": (1, 3), "_has_sorted_indices": True}])
def test_a_scipy_with_other_fields_gets_its_constructor(fields, monkeypatch):
    monkeypatch.setattr(model, "_blank_csr", lambda *shape: (csr_array, fields))
    monkeypatch.setattr(model, "_csr_constructor", model._csr_constructor.__wrapped__)
    assert model._csr_constructor() is csr_array
    assert lm.Vectorizer().fit_transform(["b a a", ""]).toarray().tolist() == [[2, 1], [0, 0]]


def test_a_vocabulary_as_the_tokenizer_is_lowered(tmp_path):
    lm.Vocabulary(["Fox"], unknown="?").save(tmp_path / "vocabulary.json")
    assert lm.Vectorizer(tmp_path / "vocabulary.json").fit(["Fox Owl"]).vocabulary_ == {
        "fox": 0,
        "owl": 1,
    }
