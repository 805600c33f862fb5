"""Redacting phone numbers, e-mail addresses, handles and links. The text keeps its length, so offsets still hold."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

import phonenumbers

from placebrief.records.reviews import TEXT_FIELDS, Review

MASK = "•"
MIN_PHONE_DIGITS, MAX_PHONE_DIGITS = 7, 15
REGIONS = [
    "US",
    "GB",
    "ES",
    "FR",
    "DE",
    "IT",
    "CN",
    "JP",
    "KR",
    "BR",
    "PT",
    "NL",
    "RU",
    "TR",
    "ID",
    "IN",
    "MX",
    "AU",
    "NO",
    "SG",
    "HK",
    "TH",
    "VN",
]
"""A review does not say where a number is dialled from, so it is tried under each of these numbering plans."""


def _on_demand(pattern: str, flags: re.RegexFlag) -> Callable[[], re.Pattern[str]]:
    """For those that few texts need, and that take a tenth of a second to compile."""
    return cache(partial(re.compile, pattern, flags))


_LETTER = r"[^\W\u3040-\u30ff\u3400-\u9fff]"  # Chinese text runs straight into an address
_START = rf"(?<!{_LETTER})"
_NAME = rf"{_LETTER}(?:(?:{_LETTER}|[.-]){{0,40}}{_LETTER})?"

_AT_WORD, _DOT_WORD = "at|arroba|arobase|chiocciola|ät", "dot|punto|ponto|point|punkt|punt"
_BRACKETED_AT = rf"[(\[{{<_-] ?(?:{_AT_WORD}|@) ?[)\]}}>_-]"
_AT_SIGN = rf"[@＠]|{_BRACKETED_AT}"
_SPELT_DOT = rf" ?[(\[{{<_-] ?(?:{_DOT_WORD}|\.) ?[)\]}}>_-] ?| (?:{_DOT_WORD}) | \. "
_DOT = rf"(?:[.．]|{_SPELT_DOT})"
_PART = rf"(?:{_LETTER}|[+%'-]){{1,64}}"
_MAILBOX = rf"{_START}{_PART}(?:(?:{_DOT}| underscore ){_PART}){{0,5}}"
_HOST = rf"(?:(?:{_LETTER}|-){{1,63}}{_DOT}){{1,5}}"
_ENDING = r"(?:com|org|net|edu|gov|info|biz|example|io|me|co|uk|de|es|fr|it|nl|pt|br|ru|cn|jp|kr|tr|id|eu|ch|au|ca)\b"
_PROVIDER = r"(?:g ?mail|hotmail|outlook|yahoo|icloud|proton(?:mail)?|gmx|yandex|aol|naver|qq)"
_EMAIL = _on_demand(
    rf"{_MAILBOX}(?! @(?!{_HOST}{_ENDING})\w) ?(?:{_AT_SIGN}) ?(?:{_HOST}(?!\d){_LETTER}{{2,24}}|{_PROVIDER}\b)"
    rf"|{_MAILBOX} (?:{_AT_WORD}) "
    # "We booked at booking.com" is no address, so a plain "at" needs a spelt dot or a provider of mail.
    rf"(?:{_PROVIDER}(?:{_DOT}{_ENDING}){{0,2}}\b"
    rf"|(?={_PART}(?:\.{_PART})?(?! point (?:it|me|de|es)\b)(?:{_SPELT_DOT})){_HOST}{_ENDING})"
    rf"|{_START}{_PART}[._]{_PART} at {_HOST}{_ENDING}",
    re.I,
)
_EMAIL_AFTER_CUE = _on_demand(
    rf"\b(?:e-?mail|mail|write|contact)(?: \w+){{0,3}}:? (?P<contact>{_MAILBOX} at {_HOST}{_ENDING})", re.I
)
# Apart, each is quick to search for by its first character.
_EMAIL_HINTS = [
    re.compile(hint, re.I)
    for hint in ("@", "＠", _BRACKETED_AT, rf" (?:{_AT_WORD}) (?:{_PROVIDER}|[\w.-]{{1,63}}{_DOT}{_LETTER})")
]

# Any link to a page, since a profile can be on any host. A site's bare name stays.
_LINK = re.compile(
    rf"{_START}(?:(?:https?://|www\.)[a-z\d.-]{{1,100}}|(?:[a-z\d-]{{1,63}}\.){{1,4}}(?-i:{_ENDING}|ee|be|gg|ly|tv|app|social))"
    r"/[!-~]{0,300}[\w/]",
    re.I | re.A,
)
_NETWORKS = (
    *("instagram", "insta", "ig", "facebook", "fb", "twitter", "tiktok", "snapchat", "telegram", "whatsapp"),
    *("wechat", "weixin", "skype", "kakaotalk", "kakao", "linkedin", "discord", "line id"),
)
_UNSPACED_NETWORKS = ("微信", "抖音", "小红书")
_NETWORK = rf"(?:\b(?:{'|'.join(_NETWORKS)})\b|(?:{'|'.join(_UNSPACED_NETWORKS)})号?)"
_NETWORK_HINTS = (
    *(name + end for name in _NETWORKS for end in (" :" if len(name) < 3 else [""])),
    *_UNSPACED_NETWORKS,
)
"""A first filter: looking for these words is several times quicker than running the pattern."""
_HANDLE = _on_demand(rf"{_START}[@＠](?!\d{{1,4}}(?:[.:h]\d\d)?(?:[ap]m|h|ish)?\b){_LETTER}{_NAME}", re.I)
_HANDLE_AFTER_CUE = _on_demand(
    # A word is taken for a handle if the text introduces it as one, or if it is not spelt like an ordinary word.
    rf"{_NETWORK}(?: ?(?:id|handle|username)(?: is|:|：)? ?|(?:(?: (?:account|name|page))?(?: (?:is|at|as))?[:：是]? ?)"
    rf"(?=[a-z]{{1,40}}(?:[_\d]|\.(?-i:[a-z])))| ?[:：] ?(?={_NAME}(?:$|[^\w ]|\n)))(?P<contact>{_NAME})",
    re.I,
)

_ASCII_NON_DIGITS = bytes(code for code in range(128) if not chr(code).isdigit())
_DASH = r"\-‐‑–－"
_NUMBER = re.compile(
    rf"[+＋]?[(（]?\d(?:[ \xa0\u202f\u3000./()（）{_DASH}]{{0,3}}\d){{{MIN_PHONE_DIGITS - 1},}}(?!\d|:\d\d)"
)
_YEAR, _DAY = r"(?:1\d|20)\d\d", r"[0-3]?\d"
_DATE = rf"(?:{_YEAR}[./-]{_DAY}[./-]{_DAY}|{_DAY}[./-]{_DAY}[./-](?:{_YEAR}|\d\d))"
_TO = rf" ?[/{_DASH}] ?"
_PART_DATE = rf"{_DAY}[./]{_DAY}(?:[./](?:{_YEAR}|\d\d))?"
_TIME = r"(?:(?:[01]?\d|2[0-4])(?:\.[0-5]\d| ?[03]0|[14]5))"
_HOUR = r"(?:[01]?\d|2[0-4])"
_HOURS = rf"(?:{_TIME}|{_HOUR}) ?[{_DASH}] ?(?:{_TIME}|{_HOUR})"
_ROUND = r"(?:[1-9]\d?(?:[. ]\d\d0)?[. ]000|[1-9]\d\d[. ]000|[1-9]\d{1,3}00|[1-9]\d{0,2}[05]0?|\d{1,3}\.\d\d)"
_SCORE = r"(?:10|\d(?:\.\d)?)/(?:5|10)"
_OTHER_FIGURES = re.compile(
    rf"(?:{_DAY}{_TO})?{_DATE}(?:{_TO}(?:{_DATE}|{_DAY})| \d\d?)?|{_YEAR}(?:(?:{_TO}| +){_YEAR})+"
    rf"|{_PART_DATE}{_TO}(?:{_PART_DATE}|{_DAY}/{_YEAR})(?: {_YEAR})?"
    rf"|{_DAY}(?:{_TO}| ){_DAY} {_YEAR}|(?:00 ?[/ ] ?)?{_HOURS}(?:(?:\.? | ?/ ?){_HOURS})*|{_ROUND}{_TO}{_ROUND}"
    rf"|[1-9]\d?[. ]?\d{{3}}[. ]?000|[1-9]\d{{0,2}}[. ]?\d00[. ]?000|{_SCORE}(?:\.? {_SCORE})+"
)
"""Dates, opening hours, ranges of prices, round sums and scores."""
_SYMBOL = "[$£€¥￥₩₫₹₽₺฿元円원]"
_CURRENCY = (
    r"(?:usd|eur|gbp|idr|vnd|krw|jpy|rmb|cny|cop|clp|huf|rp|kr|tl|euros?|dollars?|pounds"
    r"|dong|won|yen|yuan|baht|pesos|rupiahs?|rupees|forints?|lira|руб\w*)"
)
_PRICE_BEFORE = re.compile(rf"(?:{_SYMBOL}|\b{_CURRENCY}\.?) ?$", re.I)
_PRICE_AFTER = re.compile(rf"(?:,\d\d)? ?(?:{_SYMBOL}|{_CURRENCY})(?![a-z\d'’])", re.I)
_PHONE_CUE = re.compile(
    r"(?:\b(?:call|ring|phone|tel|tlf|mobile|whatsapp|llam\w+|tel[eé]\w+)\b|电话|手机|電話|전화)[^\d.!?]{0,12}\.? ?$",
    re.I,
)
_CONTEXT = 30


@lru_cache(4096)
def _is_dialled(digits: str, is_announced: bool) -> bool:
    """Whether digits are a phone number. If the text presents them as one, a possible length is enough."""
    test = phonenumbers.is_possible_number if is_announced else phonenumbers.is_valid_number
    for region in REGIONS:
        try:
            if test(phonenumbers.parse(digits, region)):
                return True
        except phonenumbers.NumberParseException:
            continue
    return False


def _is_phone(match: re.Match[str]) -> bool:
    figures, text = match[0].lstrip("(（"), match.string
    before = text[max(match.start() - _CONTEXT, 0) : match.start()]
    is_international, has_cue = figures[0] in "+＋", bool(_PHONE_CUE.search(before))
    is_price = _PRICE_BEFORE.search(before) or _PRICE_AFTER.match(text, match.end())
    if not is_international and is_price and not has_cue:
        return False
    if _OTHER_FIGURES.fullmatch(figures) and not (has_cue and re.fullmatch(r"[\d ]+", figures)):
        return False
    groups = re.findall(r"\d+", figures)
    is_announced = is_international or has_cue or len(groups) > 1 or int(figures[0]) == 0
    # Other figures may follow the number, or a second number.
    starts = ("".join(groups[:count]) for count in range(min(len(groups), MAX_PHONE_DIGITS), 0, -1))
    return any(
        _is_dialled(prefix + digits, is_announced)
        for digits in starts
        if MIN_PHONE_DIGITS <= len(digits) <= MAX_PHONE_DIGITS + 2
        for prefix in ("", "+")
    )


def _masked(match: re.Match[str]) -> str:
    """The matched text with its `contact` group masked, or all of it masked if it has no such group."""
    start = match.start("contact") if "contact" in match.re.groupindex else match.start()
    return match.string[match.start() : start] + MASK * (match.end() - start)


@lru_cache(512)
def without_contacts(text: str) -> str:
    if "/" in text:
        text = _LINK.sub(_masked, text)
    if any(hint.search(text) for hint in _EMAIL_HINTS):
        text = _EMAIL_AFTER_CUE().sub(_masked, _EMAIL().sub(_masked, text))
        text = _HANDLE().sub(_masked, text)
    if any(map(text.lower().__contains__, _NETWORK_HINTS)):
        text = _HANDLE_AFTER_CUE().sub(_masked, text)
    if len(text.encode(errors="ignore").translate(None, _ASCII_NON_DIGITS)) < MIN_PHONE_DIGITS:
        return text
    return _NUMBER.sub(lambda match: _masked(match) if _is_phone(match) else match[0], text)


def with_redacted_contacts(review: Review) -> Review:
    texts: dict[str, Any] = {
        field: without_contacts(text) for field in TEXT_FIELDS if (text := getattr(review, field))
    }
    is_changed = any(text != getattr(review, field) for field, text in texts.items())
    return replace(review, **texts) if is_changed else review
