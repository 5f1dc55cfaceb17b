"""How the local engine's guess shapes the answering call."""

import pytest

from citeloop.records import Question
from tests.llm.conftest import POLICIES
from tests.standins import answer

KEPT = "How long are backups kept?"
RIGHT = answer("35 days", "35 days")
ALWAYS_IN_DOUBT = {"min_confidence": 1, "max_rewrites": 0}


def ask(pipeline, question=KEPT):
    return pipeline.answer(Question(text=question))


def on_one_topic(*names):
    texts = {
        "now.md": "Backups are kept for 35 days.",
        "old.md": "Backups are kept for 90 days.",
        "aside.md": "Restoring backups takes two days.",
    }
    return {name: f"# Backups\n\n{texts[name]}" for name in names}


def fields_asked_for(request):
    return list(request.body["response_format"]["json_schema"]["schema"]["properties"])


def test_a_likely_span_leads_and_is_cited_as_its_sentence(llm, pipeline):
    llm.script(RIGHT)
    [citation] = ask(pipeline()).citations
    assert llm.requests[0].passages == ["35 days", POLICIES["backup.md"]]
    assert fields_asked_for(llm.requests[0])[0] == "quotes"
    assert citation.quote == "Backups are kept for 35 days."


def test_a_cell_leads_as_its_whole_row(llm, pipeline):
    table = "| Item | Price | Stock |\n|---|---|---|\n| Candle | 12 | 80 |\n| Lantern | 45 | 12 |"
    llm.script(answer("12", "12"))
    [citation] = ask(pipeline({"stock.md": table}), "What is the lantern's stock?").citations
    lead = llm.requests[0].passages[0]
    assert all(word in lead for word in ("Stock", "Lantern", "45"))
    assert "Candle" not in lead
    assert "Lantern" in citation.quote


def test_the_model_may_overrule_the_guess(llm, pipeline):
    text = "Backups are kept for 35 days. Since May, that period is 60 days."
    llm.script(answer("60 days", "60 days"))
    record = ask(pipeline({"backup.md": text}))
    assert (record.answer, record.llm_calls) == ("60 days", 1)
    assert record.citations[0].quote == "Since May, that period is 60 days."


def test_a_sure_guess_leaves_out_its_topics_other_passages(llm, pipeline):
    llm.script(RIGHT)
    record = ask(pipeline(on_one_topic("now.md", "aside.md")))
    assert sum(passage.kept for passage in record.trace.rounds[-1].passages) == 2
    assert llm.requests[0].passages == ["35 days", "Backups are kept for 35 days."]


def test_a_guess_does_not_hide_another_document_that_disagrees(llm, pipeline):
    llm.script(RIGHT)
    ask(pipeline(on_one_topic("now.md", "old.md")))
    assert all(days in llm.requests[0].last for days in ("35 days", "90 days"))


def test_a_sure_guess_does_not_hide_a_later_rule_of_its_own_document(llm, pipeline):
    filler = "The team checks each copy on Mondays. " * 18
    rules = ("Backups are kept for 35 days.", "From May, backups are kept for 60 days.")
    llm.script(RIGHT)
    ask(pipeline({"rules.txt": "\n\n".join(f"{rule} {filler}" for rule in rules)}))
    _, *evidence = llm.requests[0].passages
    assert sorted(rule in text for rule in rules for text in evidence) == [False, False, True, True]


def test_not_found_never_rests_on_fewer_passages_than_were_kept(llm, pipeline):
    llm.script(answer(None))
    record = ask(pipeline(on_one_topic("now.md", "aside.md"), max_rewrites=0))
    assert record.status == "not_found"
    assert ["Restoring" in request.last for request in llm.requests] == [False, True]


def test_a_guess_can_be_declined_in_the_form_of_a_judgement(llm, pipeline):
    llm.script({"unanswered": True, "reply": None, "missing": "the period"})
    record = ask(pipeline(max_rewrites=0))
    assert (record.status, record.llm_calls) == ("not_found", 1)


def test_the_guess_is_not_the_only_evidence_in_a_tight_window(llm, pipeline):
    llm.script(answer("十五天内", "十五天内"))
    text = "差旅费须在十五天内报销。" + "员工出差前应当填写申请表并交给部门经理。" * 14
    ask(pipeline({"差旅.md": text}, context_window=1024), "差旅费多久内报销？")
    lead, evidence = llm.requests[0].passages
    assert len(lead) < len(evidence) < len(text)


def test_a_second_draft_is_shown_the_likeliest_sentence_inside_a_fence(llm, pipeline):
    llm.script(answer("35 days", "Backups run weekly."), RIGHT)
    assert ask(pipeline()).llm_calls == 2
    assert llm.requests[1].passages[-1] == "Backups are kept for 35 days."
    assert llm.requests[1].last.endswith("</passage>")


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ({"unanswered": False, "reply": RIGHT, "missing": None}, "answered"),
        (RIGHT, "answered"),
        (RIGHT | {"unanswered": False}, "answered"),
        ({"unanswered": True, "reply": None, "missing": "the period"}, "not_found"),
        ({"unanswered": True, "reply": RIGHT}, "not_found"),
        (RIGHT | {"unanswered": True}, "not_found"),
        (answer(None), "not_found"),
        ({"unanswered": False, "reply": answer("90 days", "90 days")}, "error"),
        (RIGHT | {"unanswered": False, "reply": None}, "answered"),
        ({"unanswered": False, "reply": None}, "error"),
        ({"unanswered": False, "reply": "35 days"}, "error"),
        ({"remark": "No idea."}, "error"),
    ],
)
def test_in_doubt_the_model_gets_no_guess_and_judges_first(llm, pipeline, reply, status):
    llm.script(reply)
    assert ask(pipeline(**ALWAYS_IN_DOUBT)).status == status
    assert llm.requests[0].passages == [POLICIES["backup.md"]]
    assert fields_asked_for(llm.requests[0])[0] == "unanswered"


def test_an_answer_given_in_doubt_is_streamed_and_cached_too(llm, pipeline):
    llm.script({"unanswered": False, "reply": RIGHT, "missing": None})
    built, pieces = pipeline(**ALWAYS_IN_DOUBT), []
    built.graph.invoke({"question": KEPT}, {"configurable": {"on_token": pieces.append}})
    assert "".join(pieces) == "35 days"
    assert (ask(built).answer, len(llm.requests)) == ("35 days", 1)
