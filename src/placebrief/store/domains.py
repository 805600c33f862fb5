"""The domains that a library's briefs were made with, and the vectors of their words and prompts."""

import json
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import sqlalchemy as sql
from numpy.typing import NDArray

from placebrief.domains import Domain, bundled_domain, parse_domain
from placebrief.store.statements import upsert
from placebrief.store.tables import domains, phrase_vectors, places

_OWN = "file:"


def key_of(domain: Domain) -> str:
    return domain.name if domain.is_bundled else _OWN + domain.name


def save(connection: sql.Connection, domain: Domain) -> None:
    """Keep a user's domain. If it has changed, its places need new briefs."""
    key = key_of(domain)
    row = {"key": key, "definition": domain.definition, "learned": json.dumps(domain.learned, sort_keys=True)}
    stored = connection.execute(sql.select(domains).where(domains.c.key == key)).mappings().first()
    if key.startswith(_OWN) and row != dict(stored or {}):
        upsert(connection, domains, [row])
        connection.execute(places.update().where(places.c.domain == key).values(stale=True))


def load(connection: sql.Connection, key: str) -> Domain:
    if not key.startswith(_OWN):
        return bundled_domain(key)
    row = connection.execute(sql.select(domains).where(domains.c.key == key)).one()
    return replace(parse_domain(row.definition, key.removeprefix(_OWN)), learned=json.loads(row.learned))


def vectors(connection: sql.Connection, model: str) -> dict[str, NDArray[np.float32]]:
    query = sql.select(phrase_vectors.c.phrase, phrase_vectors.c.vector).where(
        phrase_vectors.c.model == model
    )
    return {phrase: np.frombuffer(vector, "<f4") for phrase, vector in connection.execute(query)}


def save_vectors(connection: sql.Connection, model: str, new: Mapping[str, NDArray[np.float32]]) -> None:
    rows = [
        {"model": model, "phrase": phrase, "vector": vector.astype("<f4").tobytes()}
        for phrase, vector in new.items()
    ]
    upsert(connection, phrase_vectors, rows)
