"""A brief, after its moderators."""

from placebrief.brief import Brief
from placebrief.moderation.alerts import with_alert_rulings
from placebrief.moderation.photos import with_photo_rulings
from placebrief.moderation.points import with_point_rulings
from placebrief.moderation.rulings import Docket


def moderated(brief: Brief, docket: Docket) -> Brief:
    for step in (with_photo_rulings, with_alert_rulings, with_point_rulings):
        brief = step(brief, docket)
    return brief
