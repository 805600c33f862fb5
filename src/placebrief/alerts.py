"""How alerts are named and ordered, in a digest and after their moderators."""

from collections.abc import Sequence

from placebrief.brief import Alert

RECENT_DAYS = 730
LABELS = {
    "pests": "Pests",
    "food_safety": "Illness or unsafe food",
    "allergy": "Allergy incident",
    "theft": "Theft",
    "harassment": "Harassment",
    "discrimination": "Discrimination",
    "intrusion": "Intrusion",
    "hazard": "Safety hazard",
    "mould": "Mould",
}


def newest_first(alerts: Sequence[Alert]) -> list[Alert]:
    return sorted(alerts, key=lambda alert: (alert.quote.date or "", alert.reviews), reverse=True)
