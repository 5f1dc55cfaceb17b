"""The words by which questionnaires and their reviewers are understood."""

import re
from typing import Literal

from citeloop.text.answers import NO, YES, folded

Mark = Literal["approve", "reject"]


def verbose(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.VERBOSE)


_QUESTION = r"questions?|问题|問題|提问|题目|質問|frage|fragen|preguntas?|domanda|vraag|вопрос|질문"
_NUMBER = r"id|no|nr|num|number|ref|reference|code|\#|编号|編號|序号|题号|番号"
_ANSWER = r"answers?|responses?|reply|回答|答案|答复|回复|答覆|应答|antwort|réponse|respuesta"

# Each is matched against the whole of a heading in its `plain` form. Earlier tiers win.
QUESTION_HEADINGS = (
    verbose(rf"(?:{_QUESTION}) (?:\ ?(?:text|wording|description|内容|描述|{_QUESTION}))?"),
    verbose(
        rf"""(?!(?:reasons?|rationale|purpose|type|guidance)\ (?:for|of|on)\ )
        (?:\w+\ ){{1,3}} (?:{_QUESTION}) | \w{{1,4}} (?:问题|問題) | query | user\ input"""
    ),
    verbose(
        r"""(?:\w+\ )? (?:requirements?|requests?|criteria|criterion|prompt|inquiry|enquiry)
        (?:\ (?:text|description))? | q | \w{0,4} (?:要求|检查项|评估项|调查内容|检查内容)"""
    ),
)
ID_HEADING = verbose(rf"(?:(?:{_QUESTION}|q|item|control|req|requirement|s)\ ?)? (?:{_NUMBER})")
ASKERS_HEADING = verbose(
    r"""\b (?:analysts?|assessors?|auditors?|reviewers?|evaluators?|internal|buyers?|official
        |guidance|instructions?) \b | 审核 | 评审 | 填写说明"""
)
"""Searched for within a heading: the column belongs to those who ask."""
ANSWER_HEADING = verbose(
    rf"""(?! .* (?:expected|reference|gold|correct|sample|example|previous|last|preferred|desired
                  |compliant\ |incident|emergency|follow\ up|参考|标准|示例))
    (?: (?:\w+\ ){{0,4}} \w{{0,4}}? (?:{_ANSWER})
        (?:\ ?(?:text|内容|(?:and\ |or\ )?(?:comments?|details)|yes\ no(?:\ n\ ?a)?|{_ANSWER}))?
      | (?:\w+\ )? (?:yes\ (?:or\ )?no|y\ n|ja\ nein|oui\ non|是\ ?否) (?:\ n\ ?a)? )"""
)
_COMMENTS = r"""comments?|explanations?|justification
    |(?:additional|further|supporting|more)\ info(?:rmation)?
    |kommentare?|begründung|commentaires?|comentarios?"""
COMMENTS_HEADING = verbose(
    rf"(?:(?:vendor|supplier|your)\ )? (?:{_COMMENTS}) | (?:csp\ )? implementation\ description"
)
"""The respondent's even before the answer, where a "Description" or "Notes" is the asker's."""
EXPLANATION_HEADINGS = (
    verbose(
        rf"""(?! .* (?:control|question|requirement)\ description)
        (?:\w+\ ){{0,4}}
        (?:{_COMMENTS}|explain|descriptions?|details?|rationale|narrative
          |erläuterung(?:en)?|toelichting)
        (?:\ \w+){{0,4}} | \w{{0,4}} (?:说明|描述|説明)"""
    ),
    ANSWER_HEADING,  # "Response" beside "Yes/No"
    verbose(r"(?:\w+\ ){0,2} (?:notes?|remarks?|(?:be|an)merkung(?:en)?|observaciones|备注|備考)"),
)
SECTION_HEADING = verbose(
    r"""(?:\w+\ )? (?:section|category|domain|topic|area) (?:\ (?:title|name))?
    | product | 类别|分类|章节|领域"""
)
INSTRUCTIONS_SHEET = verbose(
    r"""(?:\w+\ )? (?:instructions?|introduction|read\ ?me|guidance|guide|faqs?|glossary|examples?
        |change\ ?log|anleitung) | \w{0,4} 说明"""
)

_REQUEST = verbose(
    r"""\W* (?:[\w.]{0,6}\d[.)]?\s+)?
    (?: (?:please|describe|explain|provide|list|state|specify|confirm|identify|indicate|outline
          |give|attach|summari[sz]e|if|do|does|did|is|are|was|were|has|have|can|will|would
          |what|which|who|when|where|why|how)\s
      | 请|請|是否|有无|如何|描述|说明|列出|简述 )"""
)
_OPEN_QUESTION = verbose(
    r"""\W* (?:please\ )? (?:what|which|who|when|where|why|how|describe|explain|provide|list|state
        |specify|outline|summari[sz]e)\b | 请?(?:描述|说明|列出|简述)"""
)
_NAMES_A_SECTION = verbose(
    r"(?:section|part|chapter)\ \w{1,4}\b | 第.{1,3}[部章节] | [一二三四五六七八九十]+、"
)
_PROMPT = verbose(
    r"""(?:please\ )? (?:(?:select|choose)(?:\ (?:one|an?|from)\b.*)? | (?:enter|insert|click)\ .*
        | type\ .*here | see\ (?:the\ )?instructions.*) \W*
    | <.*> | \[[^\]]*\] | tb[cd] | yes\ ?/\ ?no.{0,6} | [mdy]{2,4}[-/.][mdy]{2}[-/.][mdy]{2,4}
    | 555-555-\d{4} | \S* (?:\.domain|\bexample\.(?:com|org)) \b\S* | 请(?:选择|填写).*"""
)
_LABEL = re.compile(r"[A-Za-z&]{0,8}[-_. ]?\d[\w.\-]{0,12}")
_MARKUP = re.compile(r"\s*(?:(?:`{3,}|~{3,}) ?\w*|[-=_*]{3,})\s*")
_BRACKETED = re.compile(r"\(.*?\)|\[.*?\]", re.DOTALL)
_WORD = re.compile(r"[^\W_]+|#")

_APPROVALS = YES | {"ok", "okay", "x", "✓", "✔", "☑", "✅", "√", "approve", "approved", "accept"}
_APPROVALS |= {"accepted", "通过", "同意", "批准", "确认"}
_REJECTIONS = NO | {"reject", "rejected", "wrong", "not ok", "not approved", "✗", "✘", "❌"}
_REJECTIONS |= {"不通过", "不同意", "拒绝", "驳回"}


def plain(heading: str) -> str:
    """A heading without its case, punctuation and remarks in brackets."""
    return " ".join(_WORD.findall(_BRACKETED.sub(" ", folded(heading))))


def asks(text: str) -> bool:
    """Whether the text is worded as a question or a request."""
    return "?" in text or "？" in text or bool(_REQUEST.match(text))


def is_open_question(text: str) -> bool:
    """Whether it plainly wants more than a yes or no."""
    return bool(_OPEN_QUESTION.match(text))


def is_placeholder(answer: str, question: str) -> bool:
    """Whether a blank form came with this text: "mm/dd/yyyy", or "Vendor Name" beside itself."""
    asked, said = (set(plain(text.replace("-", "")).split()) for text in (question, answer))
    is_echo = asked <= said and len(said - asked) <= 3 and said.isdisjoint(("is", "are"))
    return (is_echo and not asks(question)) or bool(_PROMPT.fullmatch(answer))


def is_markup(text: str) -> bool:
    """Whether the text is a code fence or a rule, as a list pasted from a chat or a wiki has."""
    return bool(_MARKUP.fullmatch(text))


def ends_in_question_mark(text: str) -> bool:
    """A star may follow it, to mark a question as required."""
    return text.rstrip(" *\n").endswith(("?", "？"))


def is_question(text: str) -> bool:
    """False for a heading such as "Compliant?"."""
    return ends_in_question_mark(text) and len(text.encode()) > 20


def question_tier(heading: str) -> int | None:
    """How surely the text heads a column of questions: 0 is surest, and None is not at all."""
    if len(heading) > 100 or ends_in_question_mark(heading):
        return None
    tiers = enumerate(QUESTION_HEADINGS)
    return next((tier for tier, pattern in tiers if pattern.fullmatch(plain(heading))), None)


def is_respondents(heading: str, pattern: re.Pattern[str] = ANSWER_HEADING) -> bool:
    """Whether the text heads a column of this sort that the respondent is to fill."""
    if len(heading) > 200 or not pattern.fullmatch(words := plain(heading)):
        return False
    is_question = ends_in_question_mark(heading) and len(words.split()) > 2
    return not is_question and not ASKERS_HEADING.search(words)


def is_label(text: str) -> bool:
    """Whether the text looks like a question's id: "7", "2.1" or "A&A-01.1"."""
    return bool(_LABEL.fullmatch(text))


def could_be_title(text: str) -> bool:
    return (
        len(text) <= 100 and not text.endswith((".", "。")) and "; " not in text and not asks(text)
    )


def names_a_section(text: str) -> bool:
    return bool(_NAMES_A_SECTION.match(text))


def mark_of(text: str) -> Mark | None:
    word = folded(text).strip(".!。 \ufe0f")
    return "approve" if word in _APPROVALS else "reject" if word in _REJECTIONS else None
