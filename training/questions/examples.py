"""The question model's examples, drawn afresh for each epoch from the files of labels/questions."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random

from placebrief.analysis.answers.shortlist import Traits
from placebrief.facets import amenities, catalogue, claim_ids
from placebrief.models.questions import FORMS, LANGUAGES, Cut, Presence, Word
from placebrief.records.answers import MEASURES
from placebrief.text.labels import labels_in
from placebrief.text.scripts import simplified_if_chinese
from training.files import LABELS, fingerprints, held_out, labelled_rows, read_rows, untokenised
from training.questions.pools import Question, pools

FOLDER = LABELS / "questions"
UNSPACED_LANGUAGES = ("ja", "zh")
# A kind of written.tsv may stand for several forms. The templates tell those apart.
FORMS_OF_KIND = {
    "yesno": ("yes_no", "existence"),
    "how": ("opinion",),
    "value": MEASURES,
    "thing": ("yes_no", "existence", "opinion", "open", *MEASURES),
    "order": ("recommendation",),
    "see": ("recommendation",),
    "avoid": ("warning",),
    "overall": ("yes_no", "opinion"),
    "other": ("other", "open"),
} | {form: (form,) for form in FORMS}
# The labels of pools do not tell these apart.
FORMS_IN_POOLS = {
    "open": ("open", "recommendation"),
    "duration": ("duration", "distance"),
    "distance": ("duration", "distance"),
}
FORMS_OF_MARK = {"+": ("yes_no",), "-": ("yes_no",), "!": ("existence",), "?": ("opinion",), "~": ("need",)}
SLOT_GROUPS = {
    "any": ("facility", "facility", "subject", "subject", "subject", "dish", "dish", "amenity", "sight"),
    "there": ("facility", "amenity", "amenity"),
    "costly": ("facility", "facility", "paid", "paid", "dish", "sight"),
    "goal": ("landmark", "way"),
    "scheduled": ("timed", "timed", "facility"),
    "x": ("facility", "facility", "amenity", "amenity", "dish"),
    "absent": ("facility", "amenity"),
}
WORD_OF_SLOT = dict.fromkeys(("facility", "subject"), Word.SUBJECT) | dict.fromkeys(
    ("amenity", "kind", "dish", "sight", "landmark", "way", "paid", "timed"), Word.THING
)
HOLDING_THINGS = ("room.equipment", "suits.diets", "price.billing", "rules.general", "bathroom.supplies")
"""Facets so wide that a question on one mostly asks for a single thing within it."""
TERM_SETS = (
    *("oats-hotels", "semeval2014-restaurants", "opener-hotels-es", "zhang-restaurants-zh"),
    *(f"mabsa-hotel-{code}" for code in ("en", "de", "es", "fr", "ja", "pt", "zh")),
)
TEMPLATE_DRAWS, PRESENCE_DRAWS, PAIRS, STATEMENTS, PRAISED_TERMS = 3, 3, 1200, 900, 300
LABEL_DRAWS, OF_POOLS = 600, 0.7
_PIECE = re.compile(r"\{(\w+)\}|\[([^]]+)\]|\(([^)]+)\)|([^{[(]+|.)")
Marks = list[tuple[int, int, int]]


@dataclass(frozen=True)
class Example:
    """A label that is None teaches nothing."""

    text: str
    language: str | None = None
    forms: tuple[str, ...] | None = None
    claims: tuple[str, ...] | None = None
    is_hopeful: bool | None = None
    is_overall: bool | None = None
    is_narrow: bool | None = None
    answered: tuple[Traits, Question] | None = None
    words: Marks | None = None
    has_thing: bool | None = None
    """What is known of `words` where they are not marked."""
    cuts: Marks | None = None
    presence: Marks | None = None
    amenity: str | None = None
    is_partly_marked: bool = False
    """Whether its subjects, or in a review its other things, are left unmarked."""


def _sections(name: str) -> Iterator[tuple[list[str], str, str]]:
    """Each template, with its heading and its language."""
    heading: list[str] = []
    for line in (FOLDER / name).read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            heading = line[1:].split()
        else:
            code, _, templates = line.partition(": ")
            yield from ((heading, code, template) for template in templates.split(" | "))


@cache
def _chatter() -> dict[tuple[str, str], list[str]]:
    found = defaultdict(list)
    for (where,), code, words in _sections("chatter.txt"):
        found[where, code].append(words)
    return found


class Slots:
    """What fills a template's slots: the rows of slots.tsv, the catalogue's labels, and dishes of public sets."""

    def __init__(self, data: Path, random: Random) -> None:
        self._random, self._fillers = random, defaultdict(list)
        with (FOLDER / "slots.tsv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                for code in LANGUAGES:
                    self._fillers[row["slot"], code].append((row[code].split("/"), row["claim"].split()))
        for name, row in amenities().items():
            for code in LANGUAGES:
                labels = [*row["facet"].split(), f"={name}"]
                self._fillers[row["slot"], code].append((row[code].split("/"), labels))
        for code in LANGUAGES:
            self._fillers["wish", code] = [
                ([labels_in(code)[f"{one}+"].lower()], [one]) for one in catalogue()
            ]
        for code, name in (("en", "mams-atsa"), ("es", "semeval2016-restaurants-es")):
            self._fillers["dish", code].append((_dishes(data, name), []))

    def filled(self, template: str, code: str) -> tuple[str, list[tuple[int, int, str]], list[str]]:
        """A text, where its slots and brackets stand, and the labels of what fills them."""
        text, spans, facets = "", [], []
        for slot, thing, subject, plain in _PIECE.findall(template):
            words, kind = plain or thing or subject, "thing" if thing else "subject" if subject else ""
            if slot:
                kind = self._random.choice(SLOT_GROUPS.get(slot, (slot,)))
                # Dishes and names travel between languages.
                is_foreign = kind in ("dish", "landmark", "name", "city") and self._random.random() < 0.2
                origin = self._random.choice(LANGUAGES[:6]) if is_foreign else code
                choices, own = self._random.choice(self._fillers[kind, origin])
                words, kind = self._random.choice(choices), "absent" if slot == "absent" else kind
                facets += own
            spans += [(len(text), len(text) + len(words), kind)] * bool(kind)
            text += words
        return text, spans, facets


@cache
def _dishes(data: Path, name: str) -> list[str]:
    """A term that a set has only once, in two or three words, is nearly always a dish."""
    terms = [
        one["term"] for row in read_rows(data / "absa" / name / "train.jsonl.gz") for one in row["opinions"]
    ]
    once = {term for term in terms if term and 1 <= term.count(" ") <= 2 and terms.count(term) == 1}
    return sorted(once)


def _words(spans: list[tuple[int, int, str]]) -> Marks:
    marks = WORD_OF_SLOT | {"thing": Word.THING}
    return [(start, end, marks[kind]) for start, end, kind in spans if kind in marks]


def _amenity(labels: list[str]) -> str:
    return next((label[1:].replace("_", " ") for label in labels if label.startswith("=")), "")


def _templated(slots: Slots) -> Iterator[Example]:
    for (form, *labels), code, template in _sections("forms.txt"):
        for _ in range(TEMPLATE_DRAWS if "{" in template else 1):
            text, spans, facets = slots.filled(template, code)
            sign = labels[0][-1] if labels else "+"
            claims = [label for label in labels if "." in label]
            claims += [facet + sign for facet in facets if "." in facet and not claims]
            # A bare word is as good a need as a question.
            forms = ("need", "opinion") if re.fullmatch(r"\{\w+\}", template) else (form,)
            yield Example(
                text,
                code if re.sub(r"\{\w+\}|\W", "", template) else None,
                forms,
                tuple(claims),
                sign == "+" if form in ("yes_no", "existence") else None,
                any(label.startswith("overall") for label in labels),
                words=_words(spans) if form != "need" else None,
                cuts=[] if template.count("{wish}") < 2 else None,
                amenity=_amenity(facets),
            )


def _situations(slots: Slots) -> Iterator[Example]:
    for labels, code, template in _sections("situations.txt"):
        text, spans, _ = slots.filled(template[1:], code)
        forms, sign = FORMS_OF_MARK[template[0]], "-" if template[0] == "-" else "+"
        claims = tuple(label + sign for label in labels if "." in label)
        is_hopeful = sign == "+" if template[0] in "+-!" else None
        asked = Example(text, code, forms, claims, is_hopeful, False, words=_words(spans), cuts=[])
        yield replace(asked, amenity=_amenity(labels), is_partly_marked=True)


def _written() -> Iterator[Example]:
    """These rows mark no words. Only some are known to name a thing, or to name none."""
    for line in (FOLDER / "written.tsv").read_text(encoding="utf-8").splitlines():
        text, code, kind, listed = line.split("\t")
        claims = tuple(listed.split())
        is_plain = kind in ("yesno", "how") and not any(one[:-1] in HOLDING_THINGS for one in claims)
        is_general = kind in ("overall", "praise", "complaints", "tips")
        is_unlabelled = kind in ("order", "avoid", "see", "open", "praise", "complaints", "tips")
        yield Example(
            text,
            code if code in LANGUAGES else None,
            FORMS_OF_KIND[kind],
            None if is_unlabelled and not (claims or is_general or kind == "see") else claims,
            claims[0].endswith("+") if kind == "yesno" and len(claims) == 1 else None,
            kind == "overall" and not claims,
            True if kind == "thing" else False if is_plain and claims else None,
            has_thing=True if kind == "thing" else False if is_plain or is_general else None,
            cuts=[] if len(claims) < 2 else None,
            amenity="" if is_plain or kind not in ("yesno", "how", "thing", "need", "value") else None,
        )


def _of_pools(data: Path) -> Iterator[Example]:
    for pool in pools(data):
        for one in pool.questions:
            claim, is_polar = one.claim.lstrip("~"), one.form in ("yes_no", "existence")
            is_exact, is_signed = claim == one.claim != "", claim.endswith(("+", "-"))
            is_plain = is_exact and one.form != "existence" and claim[:-1] not in HOLDING_THINGS
            yield Example(
                one.text,
                one.language if one.language in LANGUAGES else None,
                FORMS_IN_POOLS.get(one.form, (one.form,)),
                (claim if is_signed else f"{claim}+",) if claim else (),
                claim.endswith("+") if is_polar and is_signed else None,
                False if claim else None,
                not is_exact if is_polar or one.form == "opinion" else None,
                (pool.traits, one) if one.sides else None,
                has_thing=False if is_plain else None,
                cuts=[],
                amenity="" if is_plain else None,
            )


def _labels(random: Random) -> Iterator[Example]:
    """ "Small rooms?" teaches both signs of every facet, in every language."""
    for _ in range(LABEL_DRAWS):
        code, claim = random.choice(LANGUAGES), random.choice(claim_ids())
        text = random.choice(_chatter()["doubting", code]).format(labels_in(code)[claim].lower())
        yield Example(
            text, code, ("yes_no",), (claim,), claim.endswith("+"), False, False, has_thing=False, cuts=[]
        )


def _present(slots: Slots) -> Iterator[Example]:
    for (name,), code, template in _sections("presence.txt"):
        for _ in range(PRESENCE_DRAWS):
            text, spans, _ = slots.filled(template, code)
            marks = [
                (start, end, Presence.ABSENT if kind == "absent" else Presence[name.upper()])
                for start, end, kind in spans
                if kind != "subject"
            ]
            yield Example(text, presence=marks)


@cache
def _judged_terms(data: Path) -> list[Example]:
    """What a review praises is there."""
    found = []
    for row in (row for name in TERM_SETS for row in read_rows(data / "absa" / name / "train.jsonl.gz")):
        text = untokenised(row["text"])
        terms = [one["term"] for one in row["opinions"] if one["polarity"] == "positive" and one["term"]]
        marks = [(at, at + len(term), Presence.THERE) for term in terms if (at := text.find(term)) >= 0]
        if marks and len(text.encode()) < 110 and fingerprints(text).isdisjoint(held_out(data)):
            found.append(Example(text, presence=marks, is_partly_marked=True))
    return found


@cache
def _labelled_presence(data: Path) -> list[Example]:
    return [
        Example(row["text"], presence=[(*row["thing"], Presence[row["presence"]])], is_partly_marked=True)
        for path in FOLDER.glob("presence.jsonl")
        for row in labelled_rows(data, path)
    ]


@cache
def _statements() -> list[Example]:
    """Invented reviews, replayed so that the model keeps the reader's vocabulary."""
    paths = sorted(set(LABELS.glob("claims-*.jsonl")) - set(LABELS.glob("*-dev.jsonl")))
    rows = (row for path in paths for row in read_rows(path) if "text" in row)
    return [
        Example(row["text"][start:end], claims=claims)
        for row in rows
        for start, end, labels in row["sentences"]
        if (claims := tuple(label for label in labels.split() if label[:-1] in catalogue()))
    ]


def _shifted(marks: Marks | None, by: int) -> Marks | None:
    return marks and [(start + by, end + by, mark) for start, end, mark in marks]


def _space(code: str | None) -> str:
    return "" if code in UNSPACED_LANGUAGES else " "


def _pair(first: Example, second: Example, random: Random) -> Example:
    code = first.language or "en"
    space, link = _space(code), random.choice(_chatter()["between", code])
    text, rest = first.text, second.text
    if random.random() < 0.25:
        text, link = text.rstrip("?？.。") + ("?" if space else "？"), ""
    elif not link[0].isupper() and (space or random.random() < 0.5):
        text, rest = text.rstrip("?？ "), rest.lstrip("¿")[:1].lower() + rest.lstrip("¿")[1:]
    lead = text + (space * (link[:1] != ",") + link if link else "") + space
    cuts = [(len(text), len(lead), Cut.BETWEEN), (len(lead), len(lead) + 1, Cut.NEXT_PART)]
    claims = None if first.claims is None or second.claims is None else first.claims + second.claims
    return Example(lead + rest, code, claims=claims, cuts=cuts)


def _with_typo(text: str, random: Random) -> str:
    """Of the same length, so that the marks hold."""
    places = [match.start() for match in re.finditer("(?<=[a-z]{2})[a-z]{2}", text)]
    if not places:
        return text
    at = random.choice(places)
    wrong = random.choice([text[at + 1] + text[at], text[at] * 2, random.choice("aeiou") + text[at + 1]])
    return text[:at] + wrong + text[at + 2 :]


def _as_typed(example: Example, random: Random) -> Example:
    """With the greetings, slips and missing punctuation of real questions."""
    text, code, lead = example.text, example.language, ""
    if random.random() < 0.15:
        text = _with_typo(text, random)
    if random.random() < 0.25 and len(text.lower()) == len(text):
        text = text.lower()
    elif random.random() < 0.3:
        text = text[:1].upper()[:1] + text[1:]
    if random.random() < 0.25:
        text = text.rstrip("?？.。 ") or text
    elif example.forms and "need" not in example.forms and text[-1].isalnum() and random.random() < 0.5:
        text += "?"
    if code and random.random() < 0.22:
        lead = random.choice(_chatter()["before", code]) + _space(code)
    if code and random.random() < 0.05:
        text += _space(code) + random.choice(_chatter()["after", code])
    marks = {name: _shifted(getattr(example, name), len(lead)) for name in ("words", "cuts", "presence")}
    return replace(example, text=simplified_if_chinese(lead + text), **marks)


def drawn(data: Path, random: Random) -> list[Example]:
    slots = Slots(data, random)
    questions = [*_templated(slots), *_written(), *_labels(random), *_situations(slots), *_situations(slots)]
    # Pools have no needs, and few questions on a place as a whole, which must not be drowned.
    questions += [one for one in _written() if "yes_no" not in one.forms or one.is_overall]
    questions += [one for one in _of_pools(data) if random.random() < OF_POOLS]
    single = defaultdict(list)
    for one in questions:
        if one.language and one.cuts == [] and {"need", "other"}.isdisjoint(one.forms or ()):
            single[one.language].append(one)
    firsts = random.sample([one for some in single.values() for one in some], PAIRS)
    pairs = [_pair(first, random.choice(single[first.language]), random) for first in firsts]
    typed = [_as_typed(one, random) for one in (*questions, *pairs, *_present(slots))]
    real = random.sample(_judged_terms(data), PRAISED_TERMS) + _labelled_presence(data)
    return typed + real + random.sample(_statements(), STATEMENTS)
