"""Fits each term's score: the chance that it, alone, gets a record flagged."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from earmuff.arrays import Floats, logit, sigmoid
from earmuff.lexicon.entries import Lexicon
from earmuff.lexicon.evidence import TermScores
from earmuff.result import Kind
from earmuff_training.trainers.job import Labelled

# Where a term starts from, and how many texts it takes to move it: most terms are too rare to stand alone.
_PRIOR = {True: 0.85, False: 0.15}
_PRIOR_TEXTS = 4
# A settling word is one by definition, whatever noise the labels hold.
_LOWEST_SETTLING = 0.7


def fit_term_scores(train: Labelled, lexicon: Lexicon, kind: Kind) -> TermScores:
    pieces, flagged = train.passages.source, train.flagged
    cells = pieces.hits.texts, pieces.hits.entries
    hits = csr_matrix((np.ones(len(cells[0])), cells), (len(pieces.texts), len(lexicon.entries) + 1)).tolil()
    hits[:, -1] = 1
    present = (hits.tocsr()[train.passages.texts] > 0).astype(float)
    settles = [entry.settles(kind) for entry in lexicon.entries] + [False]
    prior = np.array([_PRIOR[settling] for settling in settles])

    def loss(logits: Floats) -> tuple[float, Floats]:
        scores = sigmoid(logits)
        evidence = present @ -np.log1p(-scores)
        chance = -np.expm1(-evidence)
        fit = (1 - flagged) @ evidence - flagged @ np.log(chance)
        pull = -_PRIOR_TEXTS * (prior @ np.log(scores) + (1 - prior) @ np.log1p(-scores))
        return fit + pull, present.T @ (1 - flagged / chance) * scores + _PRIOR_TEXTS * (scores - prior)

    bounds = [(logit(np.array(_LOWEST_SETTLING)) if settling else -8, 5) for settling in settles]
    fitted = minimize(loss, logit(prior), jac=True, method="L-BFGS-B", bounds=bounds).x
    *terms, base = sigmoid(fitted).round(4).tolist()
    return TermScores(base, {entry.term: score for entry, score in zip(lexicon.entries, terms, strict=True)})
