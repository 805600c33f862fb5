"""Entropy keywords on their authors' sentences: what the way of scoring adds to a score."""

import numpy as np
from sklearn.model_selection import ShuffleSplit
from sklearn.svm import SVC

from benchmarks.common import parser, report
from placebrief.learn.labels.entropy import COST, fit_keyword_svm
from placebrief.learn.labels.entropy_training import best_point, grid, grid_margins, nested_guesses
from placebrief.learn.labels.grams import Text
from placebrief.learn.labels.keywords import choose_keywords, count_words, entropies, shared_words, words_of
from placebrief.learn.labels.scores import class_f1
from placebrief.learn.labels.splits import folds
from training.files import read_rows

SHUFFLES = 5
DRAWS = 10
PUBLISHED = (3.75, 2.75)  # the negative class first


def guesses_of(texts: list[list[str]], truth: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    counts, splits, points = count_words(texts, shared_words(texts)), folds(truth, 10), grid(2)
    inside = grid_margins(counts, truth, splits, seed, lambda: None)
    outside, bits, tried = np.empty_like(inside), entropies(counts, truth), {}
    for at, factors in enumerate(points):
        columns = np.flatnonzero(choose_keywords(bits, factors).any(0))
        first = tried.setdefault(columns.tobytes(), at)
        for fitted, held in splits if first == at else ():
            outside[at, held] = fit_keyword_svm(counts[fitted], columns, truth[fitted], seed).margins(
                counts[held]
            )
        outside[at] = outside[first]
    return {
        "always positive": np.ones_like(truth),
        "inside, as train labels reports it": nested_guesses(inside, truth, splits),
        "outside, best of the grid": outside[best_point(outside, truth)].argmax(1),
    }


def score(truth: np.ndarray, guesses: np.ndarray) -> tuple[float, float]:
    return np.mean(guesses == truth), class_f1(truth, guesses, [1])[0]


def as_published(texts: list[list[str]], truth: np.ndarray, seed: int) -> dict[str, tuple[float, float]]:
    """The authors' words, factors and SVM, on counts that are not scaled. Each way adds one step of their scoring."""
    counts = count_words(texts, shared_words(texts))
    dense, random = counts.toarray(), np.random.RandomState(seed)

    def tested(splits, factors, inside: bool = False) -> tuple[float, float]:
        wanted, guesses = [], []
        for fitted, held in splits:
            seen = fitted if inside else np.arange(len(truth))
            rows = dense[:, choose_keywords(entropies(counts[seen], truth[seen]), factors).any(0)]
            guesses += (
                SVC(kernel="linear", C=COST).fit(rows[fitted], truth[fitted]).predict(rows[held]).tolist()
            )
            wanted += truth[held].tolist()
        return score(np.array(wanted), np.array(guesses))

    def draws():
        """In place of folds the authors' code draws a random tenth ten times, and anew for each setting."""
        return ShuffleSplit(DRAWS, test_size=len(truth) // DRAWS, random_state=random).split(truth)

    drawn = {factors: tested(draws(), factors) for factors in grid(2)}
    winner = max(drawn, key=lambda factors: drawn[factors][1])
    return {
        "published recipe, keywords inside the folds": tested(folds(truth, 10), PUBLISHED, inside=True),
        "  keywords from all sentences": tested(folds(truth, 10), PUBLISHED),
        "  and the best of the grid, on random draws": drawn[winner],
        "  that same setting, on new draws": tested(draws(), winner),
    }


def main() -> None:
    folder = parser(__doc__).parse_args().data / "polarity" / "aleman-ctrip-sentences-zh"
    # The published figures are of the whole file. No setting was chosen on it.
    rows = [row for split in ("train", "dev") for row in read_rows(folder / f"{split}.jsonl.gz")]
    distinct = list({row["text"]: row for row in rows}.values())
    for name, some in (("as published, with repeats", rows), ("without repeats", distinct)):
        figures: dict[str, list[tuple[float, float]]] = {}
        for seed in range(SHUFFLES):
            shuffled = [some[at] for at in np.random.default_rng(seed).permutation(len(some))]
            truth = np.array([int(row["label"] == "positive") for row in shuffled])
            texts = [words_of(Text("", row["text"])) for row in shuffled]
            ways = {way: score(truth, guesses) for way, guesses in guesses_of(texts, truth, seed).items()}
            ways |= as_published([row["tokens"] for row in shuffled], truth, seed)
            for way, figure in ways.items():
                figures.setdefault(way, []).append(figure)
        print(f"{len(some)} sentences, {name}. Published: accuracy 0.90, F1 0.93")
        for way, found in figures.items():
            (accuracy, f1), deviation = np.mean(found, axis=0), np.std(found, axis=0)[0]
            report(f"  {way}: accuracy", accuracy, note=f"F1 {f1:.3f}; accuracy varies by {deviation:.3f}")


if __name__ == "__main__":
    main()
