"""A user's own scenes, learned from a folder of photos for each."""

from placebrief.learn.scenes.model import SceneModel
from placebrief.learn.scenes.report import SceneReport
from placebrief.learn.scenes.training import train_scenes

__all__ = ["SceneModel", "SceneReport", "train_scenes"]
