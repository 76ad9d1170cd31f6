import numpy as np
import pytest
from scipy import sparse


@pytest.fixture
def documents():
    """Return sparse rows of words for some topics, which only the first 20 words tell apart."""

    def written(topics, n_words=1500, share=0.4):
        rng = np.random.default_rng(0)
        words = rng.random((len(topics), n_words)) < 0.02
        words[:, :20] = rng.random((len(topics), 20)) < share * (np.arange(20) % 2 == topics[:, None])
        return sparse.csr_array(words.astype(float)), topics

    return written


@pytest.fixture(scope="session")
def mislabelled():
    """Rows of a disc and its surroundings, their true labels, and those labels with 15% flipped."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 2))
    truth = ((X**2).sum(axis=1) > 1.4).astype(int)
    return X, truth, truth ^ (rng.random(len(X)) < 0.15)
