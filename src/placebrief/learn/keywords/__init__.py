"""A new domain's terms, learned from a few seed words and unlabelled reviews."""

from placebrief.learn.keywords.report import KeywordReport, LearnedWord
from placebrief.learn.keywords.training import train_keywords

__all__ = ["KeywordReport", "LearnedWord", "train_keywords"]
