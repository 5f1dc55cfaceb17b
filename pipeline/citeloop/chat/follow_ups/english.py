"""English follow-ups, worked into whole questions by rules of word order."""

import re

from citeloop.text.stopwords import count_stop_words

_DO = r"(?:do|does|did|can|could|will|would|must|should|may)"
_AUXILIARY = re.compile(rf"\b(?:(?P<do>{_DO})|is|are|was|were|has|have|had)\b|'s\b", re.I)
_PREPOSITION = (
    r"(?:for|in|on|at|of|with|to|from|by|under|during|after|before|per"
    r"|inside|outside|within|without|between|across|over|above|below)"
)
_WORD = re.compile(r"\w+(?:[-.&/]\w+)*")
_DEGREE = re.compile(r"\bhow (?:many|much|\w+)|^\W*(?:compare|describe|explain|list|tell)\b", re.I)
_PARTICIPLE = re.compile(r"\w+ed|kept|held|made|paid|built|sent|done|given|taken|born|sold|run")
_PASSIVE = re.compile(rf"\b(?:is|are|was|were) (?:{_PARTICIPLE.pattern})\b")
_ELLIPSIS = re.compile(
    r"\W*(?:(?:(?:and|but|ok|okay|so)\W+)?(?:what|how) about|and|same (?=for)|(?=for ))\s*"
    rf"(?:(?P<preposition>{_PREPOSITION}) )?(?P<thing>.+?)[\s?.!]*",
    re.I,
)
_CONNECTIVE = re.compile(r"^\W*(?:and|but|so|also|ok|okay)\b\W+", re.I)
_ASKS = re.compile(rf"(?:wh(?:at|o|ich|en|ere|y)|how|if|{_DO}|is|are|was|were|has|have)\b", re.I)
_PRONOUN = re.compile(
    r"\b(?:(?P<owner>its|their|his|her(?= \w))|it|they|them|he|she|him|her"
    r"|(?:that|this|these|those)(?: ones?\b|(?=\W*$| (?:cost|include|apply|mean|cover|take)\b)))\b"
)
_PERSON = {"he", "she", "him", "his", "her"}
_EMPTY_IT = re.compile(r"it (?:possible|necessary|true|take to|(?:\w+ ){1,3}(?:to|that|if) \w+ \w)")
_POINTED_AT = re.compile(r"\b(?:that|this|these|those|the same) (\w+)")
_NEW_CLAUSE = re.compile(r"[,;.?]|\b(?:and|or|if|when|after|before|once|while|because)\b")
_TIME = re.compile(
    r"\b(?:today|tomorrow|yesterday|tonight|(?:this|next|last) (?:week|month|year)"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|(?:19|20)\d\d)\b",
    re.I,
)
_LONGEST_FRAGMENT = 6


def resolve(message: str, previous: str, answer: str) -> list[str]:
    """What the message may mean after the previous question. Nothing, if it leans on none."""
    ellipsis = _ELLIPSIS.fullmatch(message)
    if ellipsis and _is_fragment(ellipsis["thing"]):
        thing = ellipsis["thing"]
        swapped = _swap(previous, thing, ellipsis["preposition"])
        # With no word of the last question left, as in "What is backups?", the subject has changed.
        return [swapped if _content(swapped) - _content(thing) else f"Describe {thing}."]
    message = _CONNECTIVE.sub("", message)
    if not (pronoun := _pronoun_in(message)):
        return _pointed_at(message, previous)
    named_a_person = pronoun[0] in _PERSON and re.match(r"\W*who\b", previous, re.I)
    subjects = names_in(f"by {answer}")[:1] if named_a_person else []
    subjects = subjects or subjects_of(previous)
    if pronoun[0] in ("they", "them", "their", "these", "those") and subjects:
        subjects = [" and ".join(subjects)]
    before, after = message[: pronoun.start()], message[pronoun.end() :]
    ending = "'s" if pronoun["owner"] else ""
    return [f"{before}{subject}{ending}{after}" for subject in subjects]


def subjects_of(question: str) -> list[str]:
    """What a question is about: one thing, or several that are joined as equals."""
    phrases = _noun_phrases(question)
    named = [phrase for phrase in phrases if names_in(f"of {phrase[0]}")]
    if not (candidates := named or phrases):
        return []
    chosen = candidates[:1]
    for phrase in named[1:]:
        between = question[chosen[-1][2] : phrase[1]]
        if re.fullmatch(r"[ ,]*(?:and|or|than|vs\.?|versus|with|,) *", between):
            chosen.append(phrase)
    return [text for text, _, _ in chosen]


def names_in(text: str) -> list[str]:
    """Each run of capitalised words, other than the one that only starts the sentence."""
    words = list(_WORD.finditer(text))[1:] if not text.isupper() else []
    runs = _runs(text, [word for word in words if word[0] != "I" and not word[0].islower()])
    return [name for run in runs if not (name := _span(text, run)).replace(".", "").isdigit()]


def _noun_phrases(question: str) -> list[tuple[str, int, int]]:
    """Each with its start and end. The grammatical subject comes first."""
    masked = _DEGREE.sub(lambda match: " " * len(match[0]), question)
    # "Which keys are rotated" has its subject before the verb, unlike "Are retired drives wiped".
    passive = next((p for p in _PASSIVE.finditer(masked) if _content(masked[: p.start()])), None)
    if passive:
        masked = masked.replace(passive[0], " " * len(passive[0]))
    words = [word for word in _WORD.finditer(masked) if _has_content(word[0])]
    auxiliary = _AUXILIARY.search(question)
    runs = _runs(question, words)
    verb_at = auxiliary.start() if auxiliary and not passive else -1
    subject = next((run for run in runs if run[0].start() > verb_at), None)
    phrases = []
    for run in sorted(runs, key=lambda run: run is not subject):
        nouns = _without_verb(run, after_do=run is subject and bool(auxiliary and auxiliary["do"]))
        ends_the_question = not _WORD.search(question, run[-1].end())
        if ends_the_question and nouns == run and _ends_in_a_predicate(question, run):
            nouns = run[:-1]
        if not auxiliary and run is runs[0] and re.match(r"\W*(?:who|what)\b", question, re.I):
            nouns = run[1:]
        if nouns:
            article = re.search(r"\b(?:the|an?|our|your) $", question[: nouns[0].start()])
            start, end = (article or nouns[0]).start(), nouns[-1].end()
            phrases.append((question[start:end], start, end))
    return phrases


def _without_verb(run: list[re.Match[str]], *, after_do: bool) -> list[re.Match[str]]:
    for at, word in enumerate(run[1:], 1):
        after_plural = after_do and run[at - 1][0].endswith("s") and word[0].islower()
        after_name = word[0][0].isupper() and run[at - 1][0].islower() and after_do
        if after_name:
            return run[: max(at - 1, 1)]
        if after_plural or _PARTICIPLE.fullmatch(word[0]):
            return run[:at]
    ends_in_have = re.match(r" (?:have|do|be)\b", run[-1].string[run[-1].end() :])
    is_verb = after_do and len(run) > 1 and run[-1][0].islower() and not ends_in_have
    return run[:-1] if is_verb else run


def _ends_in_a_predicate(question: str, run: list[re.Match[str]]) -> bool:
    """As in "Is Birch or Cedar cheaper?" and "What do Birch and Cedar cost?"."""
    auxiliary = _AUXILIARY.search(question)
    needs_one = auxiliary and (auxiliary["do"] or not auxiliary.start())
    before = question[: run[0].start()]
    is_an_object = re.search(rf"\b(?:{_PREPOSITION}|there) (?:the |an? )?$", before)
    return bool(needs_one) and len(run) > 1 and run[-1][0].islower() and not is_an_object


def _swap(previous: str, thing: str, preposition: str | None) -> str:
    """The previous question, with the new thing in the place of its like."""
    phrases = _noun_phrases(previous)
    if _TIME.fullmatch(thing):
        if time := _TIME.search(previous):
            return previous[: time.start()] + thing + previous[time.end() :]
        return extended(previous, f"{preposition or ''} {thing}".strip())
    # In "Which key is used?", "key" is what is asked for, so nothing takes its place.
    if len(phrases) == 1 and re.search(r"\b(?:which|what) $", previous[: phrases[0][1]], re.I):
        return extended(previous, f"{preposition or 'for'} {thing}")
    names = names_in(previous)
    if names and names_in(f"of {thing}") == [thing]:
        return previous.replace(names[-1] if preposition else names[0], thing, 1)
    for _, start, end in reversed(phrases):
        if re.search(rf"\b{preposition or 'for'} $", previous[:start], re.I):
            return previous[:start] + thing + previous[end:]
    auxiliary = _AUXILIARY.search(previous)
    names_the_actor = preposition == "for" and auxiliary and auxiliary["do"] and not names
    if (subjects := subjects_of(previous)) and (not preposition or names_the_actor):
        return previous.replace(subjects[0], thing, 1)
    return extended(previous, f"{preposition or 'for'} {thing}")


def extended(question: str, phrase: str) -> str:
    return f"{question.rstrip('?. ')} {phrase}?"


def _pointed_at(message: str, previous: str) -> list[str]:
    """As "that plan" points at "the Birch plan"."""
    if not (pointer := _POINTED_AT.search(message)):
        return []
    meant = (text for text, _, _ in _noun_phrases(previous) if text.endswith(f" {pointer[1]}"))
    return [message.replace(pointer[0], text, 1) for text in meant]


def _pronoun_in(message: str) -> re.Match[str] | None:
    """The first pronoun that nothing in the message itself accounts for."""
    if not (pronoun := _PRONOUN.search(message)) or _EMPTY_IT.match(message, pronoun.start()):
        return None
    before = message[: pronoun.start()]
    auxiliary = _AUXILIARY.search(before)
    clause = before[auxiliary.end() :] if auxiliary else ""
    has_own_subject = any(_has_content(word) for word in _WORD.findall(clause))
    if (pronoun["owner"] and has_own_subject) or _NEW_CLAUSE.search(before):
        return None
    return pronoun


def _is_fragment(text: str) -> bool:
    words = _WORD.findall(text)
    is_clause = _ASKS.match(text) or _AUXILIARY.search(text) or _PRONOUN.search(text)
    return len(words) <= _LONGEST_FRAGMENT and not is_clause


def _content(text: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(text) if _has_content(word)}


def _has_content(word: str) -> bool:
    is_acronym = len(word) > 1 and word.isupper()
    return is_acronym or not (count_stop_words([word.lower()], "en") or _AUXILIARY.fullmatch(word))


def _runs(text: str, words: list[re.Match[str]]) -> list[list[re.Match[str]]]:
    """The words, grouped where only a space parts them."""
    runs: list[list[re.Match[str]]] = []
    for word in words:
        if runs and text[runs[-1][-1].end() : word.start()] == " ":
            runs[-1].append(word)
        else:
            runs.append([word])
    return runs


def _span(text: str, run: list[re.Match[str]]) -> str:
    return text[run[0].start() : run[-1].end()]
