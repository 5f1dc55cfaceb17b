"""What a question's wording says: the kind of answer it wants, its parts, and what it names."""

import re
from typing import Literal

Kind = Literal["fact", "list", "yes_no", "choice", "explain"]

_AUXILIARY = (
    r"(?:is|are|was|were|am|do|does|did|can|could|will|would|shall|should|must|may|has|have|had)"
    r"(?:n['’]t)?"
)
_ASKS_FACT = (
    r"(?:what|which|who|whom|whose|when|where|how (?:many|much|long|often|frequently|soon|"
    r"quickly|fast|old|far|big|large|high|tall|wide|deep|heavy|early|late))"
)
# Q1 to Q4 with no stop after them may be quarters, as in "Q2 What was the revenue?".
_NUMBERING = re.compile(
    r"^\s*(?!Q[1-4]\s)(?:\(?(?:Q\d+|[A-Z]{0,4}-?\d+(?:\.\d+)+)[.):]?|\(?\w{1,2}[.)])\s+(?=[A-Z])"
)
_BOILERPLATE = re.compile(
    r"\(\s*(?:y(?:es)?\s*/\s*no?|if applicable|please \w+[^)]*)\s*\)"
    r"|(?<=[?.])\s+(?:if (?:yes|so|no|not|applicable)\W+)?(?:please )?"
    r"(?:describe|explain|elaborate|specify|(?:provide|give|attach|supply) (?:\w+ ){0,2}"
    r"(?:details?|evidence|cop(?:y|ies)|documentation))(?: (?:below|briefly|why|how))?\W*$"
    r"|^\s*if (?:yes|so|no|not|applicable)\b\W*|\b(?:please|kindly|briefly|in detail)\b,?"
    r"|\b(?:can|could|would) you (?:please )?(?=confirm|describe|explain|tell us|state|outline)",
    re.IGNORECASE,
)
_COMMANDS: tuple[tuple[str, Kind, str], ...] = (
    (r"(?:confirm|indicate|state|advise|tell us|verify|specify) (?:whether|if|that)", "yes_no", ""),
    (r"confirm", "yes_no", ""),
    (
        rf"(?:state|specify|indicate|tell us|describe|explain) (?!what happens)(?={_ASKS_FACT}\b)",
        "fact",
        "",
    ),
    (r"(?:state|name|specify|identify|indicate)(?= the| your)", "fact", "What is"),
    (r"list|enumerate", "list", "What are"),
    (
        r"(?:describe|explain|outline|detail|summari[sz]e|tell us) (?=how|why|what happens)",
        "explain",
        "",
    ),
    (
        r"(?:describe|explain|outline|detail|summari[sz]e|tell us about|"
        r"(?:provide|give)(?: (?:us )?(?:an? )?(?:\w+ )?"
        r"(?:details?|description|overview|summary|information|list) (?:of|on|about))?)",
        "explain",
        "What is",
    ),
)
# How or why something once happened is a fact, unlike how things are done.
_ASKS_WHAT_HAPPENED = re.compile(r"(?:how|why) (?:did|was|were)\b", re.IGNORECASE)
_WANTS_A_DEFINITION = re.compile(
    r"what(?:['’]s| is| are) (?!the |y?our |its )(?:an? )?[^\W\d]+(?: [^\W\d]+){0,2}\??",
    re.IGNORECASE,
)
_WANTS_PROSE = re.compile(
    r"^(?:why|how (?!many|much|long|often|frequently|soon|quickly|fast|old|far|big|large"
    r"|high|tall)|what happens"
    r"|what (?:\w+ )?(?:steps|measures|controls|process(?:es)?|procedures?|safeguards)\b"
    r"|what(?:'s| is| are) (?:your|the) (?:\W?\w+ )?"
    r"(?:process|procedure|approach|policy|difference|(?:\w+ )?way|practice)s?\b"
    r"|what (?:\w+ ){1,2}(?:exist|(?:are|is) (?:there|available))\b)",
    re.IGNORECASE,
)
_WANTS_A_LIST = re.compile(
    r"(?:what|which|who) (?:are|were)\b"
    r"|(?:what|which) (?:\w+ ){0,2}?\w{2,}[^su\W]s (?:of|are|were|do)\b",
    re.IGNORECASE,
)
# A requirement or a claim: it asks nothing, and has a verb or ends as a sentence does.
_STATEMENT = re.compile(rf"(?!.*[?？])(?:.+ {_AUXILIARY} .+|(?:\S+ ){{3,}}\S+\.)")
_REQUIRES_OF_THE_READER = re.compile(
    r"^([^a-z]*? )?(?:[Tt]he )?(?i:supplier|vendor|(?:service )?provider|contractor|bidder)"
    r"(?= (?:shall|must|will|should)\b)"
)
_OPENS_A_REQUEST = re.compile(
    rf"(?:\w+ )?(?:{_ASKS_FACT}|how|why)\b(?![^,]*,.* (?:shall|must|will) )"
    r"|(?:name|state|specify|identify|indicate|find|show|tell|highlight|extract|give)\b",
    re.IGNORECASE,
)
_OTHER_YES_NO = re.compile(
    r"吗\W*$|是否|能否|有没有|可否|(\w)不\1|(?:ますか|ですか)\W*$|^\W*(?:ist|sind|hat|haben|"
    r"gibt|kann|können|wird|werden|wurden?|muss|müssen|darf|dürfen|est-ce|czy|\w+-(?:vous|ils?|elles?))\b",
    re.IGNORECASE,
)
_CHOICE = re.compile(
    r"(?:\b(?:Which|Who|What)\b.*(?:,|\b(?:first|last|more|less|\w+er)\b))"
    r" (?:the )?[\"“]?[A-Z\d][^,]* or (?:the )?[\"“]?[A-Z\d][^,]*$"
)
_OTHER_QUESTION_WORD = re.compile(r"何|いつ|どこ|誰|どの|どう|いく|なぜ")
_QUESTION_WORD = rf"(?:{_ASKS_FACT}|how|why)\b"
_SEVERAL_QUESTION_WORDS = re.compile(
    rf"(?:{_QUESTION_WORD}(?:, |,? and ))+{_QUESTION_WORD}", re.IGNORECASE
)
_PART_BREAK = re.compile(
    rf"(?<=\?)\s+(?=\w)|(?<=？)(?=\w)|[,;]? and,? (?:if so,? )?(?={_QUESTION_WORD})"
    rf"|[,;] and (?={_AUXILIARY}\b)",
)
NEGATION = re.compile(
    r"\b(?:not|never|no|neither|nor|cannot|prohibited|forbidden)\b|n['’]t\b|不得|禁止",
    re.IGNORECASE,
)
# "No later than 30 days" and "not only" deny nothing.
_FALSE_NEGATION = re.compile(
    r"\bnot? (?:\w+ ){1,3}than\b|\bnot (?:to )?(?:only|exceed|limited to)|\bNo\. ?\d", re.IGNORECASE
)
_CODE = re.compile(
    r"(?<![A-Za-z0-9])(?!FY)"
    r"(?:[A-Za-z]{1,6}-?\d{2,}|[A-Z]{1,6}-\d|Q[1-4]\b)[A-Za-z0-9]*(?:-[A-Z0-9]+)*(?![A-Za-z0-9])"
)
_YEAR = re.compile(
    r"(?:FY\s?)?(?<![\d-])(?<!\d[,.])((?:19|20)\d\d)(?!\d|[,.]\d)|FY\s?'?(\d\d)(?!\d)"
)
_CAPITALISED = r"(?:[A-ZÀ-ÖØ-Þ]|\d+[A-Z])[\w&.-]*\w|[A-Z]\."
_NAME = re.compile(
    rf"(?<![\w-])(?:{_CAPITALISED})"
    rf"(?:\s+(?:(?:of|de|von|van|der|la|the|of the)\s+)?(?:{_CAPITALISED}))*"
)


def plain_question(text: str) -> tuple[str, Kind]:
    """The question without a questionnaire's formalities, and the kind of answer that it wants."""
    bare = " ".join(_BOILERPLATE.sub("", _NUMBERING.sub("", text)).split()) or text.strip()
    for pattern, kind, opening in _COMMANDS:
        if command := re.match(pattern + r"\b", bare, re.IGNORECASE):
            return f"{opening} {bare[command.end() :].strip(' .?:')}?".strip(), kind
    return bare, _kind(bare)


def _kind(question: str) -> Kind:
    if _ASKS_WHAT_HAPPENED.match(question):
        return "fact"
    if _WANTS_PROSE.match(question) or _WANTS_A_DEFINITION.fullmatch(question):
        return "explain"
    if re.match(rf"{_AUXILIARY}\b", question, re.IGNORECASE):
        return "yes_no"
    if _OTHER_YES_NO.search(question) and not _OTHER_QUESTION_WORD.search(question):
        return "yes_no"
    if _CHOICE.search(question):
        return "choice"
    if _WANTS_A_LIST.match(question):
        return "list"
    if _STATEMENT.fullmatch(question) and not _OPENS_A_REQUEST.match(question):
        return "yes_no"
    if re.search(rf"\b{_ASKS_FACT}\b", question, re.IGNORECASE):
        return "fact"
    if re.search(rf"[,;] {_AUXILIARY}\b", question):
        return "yes_no"
    return "explain" if re.search(r"\b(?:how|why)\b", question, re.IGNORECASE) else "fact"


def put_to_the_reader(requirement: str) -> str:
    """ "The supplier shall keep logs." is asked of whoever answers, not of their own suppliers."""
    return _REQUIRES_OF_THE_READER.sub(r"\1Your organization", requirement)


def parts_of(question: str) -> list[str]:
    """The separate things that one question asks. "Where and how is it kept?" asks two."""
    if words := _SEVERAL_QUESTION_WORDS.match(question):
        shared, *others = _PART_BREAK.split(question[words.end() :])
        if not re.match(rf"\W*(?:$|{_AUXILIARY}\b)", shared):  # "Who and what systems can…?"
            return [words[0] + shared, *others]
        return [word + shared for word in re.split(",? and |, ", words[0])] + others
    return [part for part in _PART_BREAK.split(question) if part.strip()]


def is_denial(text: str) -> bool:
    return bool(NEGATION.search(_FALSE_NEGATION.sub("", text)))


def codes_in(text: str) -> list[str]:
    """Identifiers such as KV-2014."""
    return _CODE.findall(text)


def years_in(text: str) -> set[str]:
    return {full or f"20{short}" for full, short in _YEAR.findall(text)}


def name_spans(text: str) -> list[tuple[int, int]]:
    """Runs of capitalised words, other than a lone word that opens a sentence."""
    spans = []
    for name in _NAME.finditer(text):
        opens_sentence = text[: name.start()].rstrip()[-1:] in ("", ".", "?", "!", ":")
        if not opens_sentence or " " in name[0]:
            spans.append(name.span())
    return spans


def names_in(text: str) -> list[str]:
    # Where Every Word Has A Capital, none of them marks a name.
    has_small_words = any(word.islower() and len(word) > 3 for word in text.split())
    names = [text[start:end] for start, end in name_spans(text)]
    return names if has_small_words or sum(map(len, names)) < 0.7 * len(text) else []
