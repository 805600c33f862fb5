"""First a photo's kind, then its scene, by comparing its vector with those of prompts, or by a trained probe."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from placebrief.analysis.photos.prompts import FOOD, INDOOR, KIND_PROMPTS, MENU, RIVAL_PROMPTS
from placebrief.domains import Domain, Scene
from placebrief.records.embeddings import PhotoEmbedding

KIND_SHARPNESS = 50
"""How far a kind's best prompt outweighs its others."""
KIND_CORRECTION = Path(__file__).with_name("kind_correction.npy")
"""A learned vector for each kind, added to its prompts' fit. Prompts alone overlook people in a setting."""
SAME_SUBJECT_ABOVE = 0.95
"""A rival prompt this like one of a scene's own describes that scene, and is no rival."""
RIVAL_MARGIN = 0.012
"""How far a scene may trail its best rival. Twice that indoors, where all prompts fit much alike."""
MIN_FIT = 0.02

Vectors = Mapping[str, NDArray[np.float32]]


def prompts_of(domain: Domain) -> list[str]:
    """Every prompt whose vector `Classifier` needs."""
    groups = [*KIND_PROMPTS.values(), *(_phrasings(scene) for scene in domain.scenes)]
    return list(dict.fromkeys(prompt for group in groups for prompt in group))


class Classifier:
    def __init__(self, domain: Domain, vectors: Vectors) -> None:
        def stacked(prompts: Iterable[str]) -> NDArray[np.float64]:
            return np.array([vectors[prompt] for prompt in prompts], np.float64)

        self._kinds = [stacked(prompts) for prompts in KIND_PROMPTS.values()]
        self._probe = domain.probe
        learned = self._probe.classes if self._probe else ()
        self._scenes = {s.name: stacked(_phrasings(s)) for s in domain.scenes if s.name not in learned}
        rivals = stacked(RIVAL_PROMPTS)
        self._rivals = {
            scene: rivals[(rivals @ prompts.T).max(axis=1) < SAME_SUBJECT_ABOVE]
            for scene, prompts in self._scenes.items()
        }

    def classify(self, embedding: PhotoEmbedding) -> tuple[str, str | None]:
        """A photo's kind, and its scene if it fits one."""
        vector = embedding.vector.astype(np.float64)
        kind = list(KIND_PROMPTS)[(self.prompt_fits(vector) + _correction() @ vector).argmax()]
        # Whatever the kind: a user's classes may well be dishes.
        if self._probe and (learned := self._probe.scene_if_any(embedding)):
            return kind, learned
        return kind, None if kind in (FOOD, MENU) else self._scene(vector, kind)

    def prompt_fits(self, vector: NDArray[np.float64]) -> NDArray[np.float64]:
        """How well each kind's prompts fit a photo, before the correction."""
        return np.array([_soft_maximum(prompts @ vector) for prompts in self._kinds])

    def _scene(self, vector: NDArray[np.float64], kind: str) -> str | None:
        if not self._scenes:
            return None
        fits = {scene: (prompts @ vector).max() for scene, prompts in self._scenes.items()}
        scene = max(fits, key=fits.__getitem__)
        rival = (self._rivals[scene] @ vector).max(initial=0)
        margin = RIVAL_MARGIN * (2 if kind == INDOOR else 1)
        return scene if fits[scene] >= max(MIN_FIT, rival - margin) else None


@cache
def _correction() -> NDArray[np.float64]:
    correction: NDArray[np.float64] = np.load(KIND_CORRECTION).astype(np.float64)
    return correction


def _phrasings(scene: Scene) -> list[str]:
    # A bare word fits every photo less well than a caption does, and would lose to the rivals.
    return [*scene.prompts, *(f"a photo of {prompt}" for prompt in scene.prompts if "photo" not in prompt)]


def _soft_maximum(fits: NDArray[np.float64]) -> float:
    return float(np.log(np.exp(KIND_SHARPNESS * fits).sum()) / KIND_SHARPNESS)
