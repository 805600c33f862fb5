"""Serious reports, shown whatever their count."""

from collections.abc import Sequence

import numpy as np

from placebrief.alerts import LABELS, RECENT_DAYS, newest_first
from placebrief.brief import Alert, Quote
from placebrief.readings import ALERT_KINDS
from placebrief.reviews.clusters import groups_of
from placebrief.reviews.corpus import Corpus, Indices
from placebrief.reviews.evidence import Evidence, length_fault


def _report(corpus: Corpus, clauses: Indices) -> Quote:
    """One review's clearest statement of it."""
    return corpus.quote(
        max(clauses, key=lambda at: corpus.quotable[at] - length_fault(corpus.quote(at).text, (6, 30)))
    )


def find_alerts(evidence: Evidence, kinds: Sequence[str]) -> list[Alert]:
    """One alert for each kind that is reported, the most recently reported first."""
    corpus, alerts = evidence.corpus, []
    for kind in dict.fromkeys(kinds):
        clauses = np.flatnonzero(corpus.clauses["alert"] == ALERT_KINDS.index(kind))
        by_review = [clauses[group] for group in groups_of(corpus.review_of[clauses])]
        reports = [
            (_report(corpus, group), evidence.timeline.ages[corpus.review_of[group[0]]])
            for group in by_review
        ]
        reports.sort(key=lambda report: report[0].date or "", reverse=True)
        if reports:
            _, point = evidence.point(clauses, LABELS[kind], None, reports[0][0])
            recent = [quote for quote, age in reports if age <= RECENT_DAYS]
            earlier = [quote for quote, age in reports if age > RECENT_DAYS]
            alerts.append(Alert(**vars(point), kind=kind, recent=recent, earlier=earlier))
    return newest_first(alerts)
