"""Learn any columns of a table from its title and text, and label other texts with them."""

from placebrief.learn.labels.model import LabelModel, Prediction, load
from placebrief.learn.labels.report import Report
from placebrief.learn.labels.training import train

__all__ = ["LabelModel", "Prediction", "Report", "load", "train"]
