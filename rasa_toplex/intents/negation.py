"""Words that negate, in the languages that assistants are mostly built in.

A sentence encoder hardly tells "send me updates" from "don't send me updates", and a few examples
cannot teach it. So these words are known by name.
"""

import regex


def _words(spaced: str, unspaced: str = "") -> str:
    return rf"(?<![\w'’])(?:{'|'.join(spaced.split()).replace('_', ' ')})(?!\w)" + (
        f"|{'|'.join(unspaced.split())}" if unspaced else ""
    )


def _compiled(pattern: str) -> "regex.Pattern[str]":
    return regex.compile(pattern, regex.IGNORECASE)


_NOT = """not nicht pas niet inte ikke değil bukan не no non não nao nem nie ne ei nu δεν tidak
    không لا לא नहीं"""
_NEGATOR = _compiled(
    _words(
        rf"""do_not don['’]?t no_longer no_more any_?more never (?:is|are)n['’]?t {_NOT}
        kein(?:e[mnrs]?)? n['’](?=\w) geen ingen nunca jamais jangan đừng μην älä mégse""",
        "不要 不用 不想 别 別 不 ないで ません 지\\s?마 안\\s ไม่ อย่า",
    )
    + r"|(?<!\w)n['’](?=\w)"
)
# A request not to do something, as against a complaint: "it does not work", "I don't know".
_REFUSAL = _compiled(
    r"^\W*(?:(?:please|pls|just|and|but)\W+)*(?:do not|don['’]?t|never|no more)\s+"
    r"(?!know|understand|have|get|see|remember|think|mind|worry|forget|rec[ei]{2}ve|got)|"
    + _words(
        r"""(?:do_not|don['’]?t|no_longer)(?:_really|_actually)?_(?:want|wanna|need|wish)
        no_need rather_not
        (?:will|möchte|brauche|bitte|schick\w*|send\w*)(?:_\w+){0,4}_(?:nicht|kein\w*)
        ne_(?:\w+_)?(?:veux|souhaite|voudrais) (?:veux|ne_\w+ez|n['’]\w+ez)(?:_\w+)?_(?:pas|plus)
        (?:no|non|não|nao)_(?:\w+_)?(?:quiero|necesito|deseo|voglio|quero|preciso)
        (?:wil|hoef)(?:_\w+){0,4}_(?:niet|geen) vill?_(?:inte|ikke) nie_(?:chcę|chce|potrzebuję)
        nem_(?:kérek|kérem|akar\w*|szeretn\w+) не_(?:хочу|надо|нужн\w+|треба) jangan đừng μην älä
        tidak_(?:mau|ingin) لا_(?:أريد|اريد) nechci nu_vreau""",
        "不要 不用 不想 ^别 ^別 ないで いりません 지\\s?마 ไม่ต้อง อย่า",
    )
)
_NEGATIVE = _compiled(
    _NEGATOR.pattern
    + "|"
    + _words(
        r"""nope nah off stop opt_(?:\w+_)?out (?:dis|de|dés|des)a(?:bl|[ck]tiv)\w+ unsubscrib\w+
        deny wrong incorrect bad sad unhappy nein aus\w* apag\w+ étein\w+ spegn\w+ uit ki нет
        выключ\w+ отключ\w+""",
        "关 關 停 消して 꺼",
    )
)
# Only words that stand before what they reject, and that are never "number" or "I mean" as well.
_BEFORE_REJECTED = _compiled(
    "(?:"
    + _words(
        "not nicht pas niet inte ikke bukan не non não nem instead_of rather_than statt", "不是"
    )
    + r")\s*$"
)
_OPENING_NO = _compiled(r"^\W*no\b")
# Where the reach of a negation ends, even with no punctuation.
SCOPE_END = _compiled(
    r"[.!?,;:]\s+|[。！？，、،؟\n]|"
    + _words(
        "just but only so because instead sondern aber nur mais pero sino solo ma mas maar hanem"
    )
)


def affirmative(text: str) -> str | None:
    """The text without its negation; None if it has none, or nothing else."""
    plain, count = _NEGATOR.subn(" ", text)
    return plain if count and any(map(str.isalnum, plain)) else None


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(text))


def is_negative(text: str) -> bool:
    """Whether it negates, or has the negative one of two opposite words, such as "off"."""
    return bool(_NEGATIVE.search(text))


def opens_with_no(text: str) -> bool:
    """Then it may be an answer with its comma left out: "no cancel it"."""
    return bool(_OPENING_NO.search(text))


def rejection_before(text: str, start: int) -> int | None:
    """Where a "not" right before `start` begins."""
    found = _BEFORE_REJECTED.search(text, max(0, start - 16), start)
    return found.start() if found else None
