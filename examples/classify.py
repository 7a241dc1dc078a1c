"""Learns to label texts from a tab-separated table with a label and a text on each line.

Usage: python classify.py TABLE.tsv
"""

import sys

from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import lexmill as lm


def accuracy(path, vectorizer):
    labels, texts = (
        list(lm.read(path, field=column, header=False, progress=False)) for column in (1, 2)
    )
    return cross_val_score(make_pipeline(vectorizer, LinearSVC()), texts, labels, cv=5).mean()


if __name__ == "__main__":
    score = accuracy(sys.argv[1], lm.Vectorizer(weighting="tfidf"))
    print(f"{score:.2%} of held-out texts labelled right")
