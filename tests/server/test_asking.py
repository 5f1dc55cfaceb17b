import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings

from citeloop.index import sync
from citeloop.server import work
from tests.server.conftest import AUDITS, BACKUPS, OFFICE, Gate, finished, upload
from tests.standins import Fault


def ask(client, question):
    return client.post("/ask", json={"question": question})


def events(reply):
    return [(n, json.loads(data)) for n, data in re.findall("event: (.*)\ndata: (.*)", reply.text)]


def test_the_next_request_sees_a_changed_document(client, write_docs):
    assert "35 days" in ask(client, BACKUPS).json()["answer"]
    write_docs({"backup.md": "Backups are kept for 90 days."})
    assert "90 days" in ask(client, BACKUPS).json()["answer"]
    assert client.post("/search", json={"query": "office"}).json()[0]["source"] == "office.md"


def test_a_question_or_search_is_put_to_one_document(client, write_docs):
    write_docs({"copies.md": "Backups are kept for 2 weeks."})
    for document, answer in (("copies.md", "2 weeks"), ("backup.md", "35 days")):
        record = client.post("/ask", json={"question": BACKUPS, "document": document}).json()
        assert (record["answer"], record["document"]) == (answer, document)
        found = client.post("/search", json={"query": "backups", "document": document}).json()
        assert [passage["source"] for passage in found] == [document]
    reply = client.post("/search", json={"query": "backups", "document": "absent.md"})
    assert (reply.status_code, "absent.md" in reply.text) == (400, True)


def test_clients_that_wait_together_share_walks_but_not_answers(client, monkeypatch):
    walks, list_files = [], sync.list_files
    monkeypatch.setattr(sync, "list_files", lambda given: walks.append(1) or list_files(given))
    with ThreadPoolExecutor(32) as pool:
        replies = list(pool.map(lambda q: ask(client, q).json(), [BACKUPS, OFFICE] * 16))
    assert [r["citations"][0]["source"] for r in replies] == ["backup.md", "office.md"] * 16
    assert len(walks) < len(replies)


def test_a_stream_has_steps_and_tokens_and_ends_with_the_record(serve, llm):
    client = serve(model="small")
    *before, (name, record) = events(client.post("/ask/stream", json={"question": BACKUPS}))
    steps = [event["text"] for kind, event in before if kind == "step"]
    assert steps == ["retrieve", "grade", "generate"]
    assert "".join(event["text"] for kind, event in before if kind == "token") == record["answer"]
    assert name == "record"

    llm.script(Fault(401))
    assert events(client.post("/ask/stream", json={"question": OFFICE}))[-1][0] == "error"
    reply = ask(client, OFFICE)
    assert (reply.status_code, reply.headers["Retry-After"]) == (503, "30")


def test_a_stream_ends_with_an_error_event_even_after_an_unforeseen_fault(client, monkeypatch):
    monkeypatch.setattr(sync, "list_files", lambda _: 1 / 0)
    [(name, _)] = events(client.post("/ask/stream", json={"question": BACKUPS}))
    assert name == "error"


def test_a_full_queue_refuses_at_once_and_recovers(serve, monkeypatch):
    monkeypatch.setattr(work, "MAX_WAITING", -1)  # one core gives two threads, so one place
    client = serve(cores=1, grader=(gate := Gate()))
    with ThreadPoolExecutor(1) as pool:
        held = pool.submit(ask, client, BACKUPS)
        assert gate.reached.wait(30)
        refused, health = ask(client, OFFICE), client.get("/health")
        gate.opened.set()
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
    assert health.status_code == held.result().status_code == ask(client, OFFICE).status_code == 200


def test_an_approval_holds_until_it_is_withdrawn(client):
    record = ask(client, BACKUPS).json()
    assert client.post("/approvals", json={"record": record, "correction": "5 weeks"}).is_success
    assert ask(client, BACKUPS).json()["answer"] == "5 weeks"
    [id] = client.get("/approvals").json()
    assert client.delete(f"/approvals/{id}").is_success
    assert ask(client, BACKUPS).json() == record


def test_a_thread_keeps_its_turns_and_asks_before_it_searches_the_web(serve, tavily):
    client = serve(web=True)
    name, turn = events(client.post("/threads/a/stream", json={"message": BACKUPS}))[-1]
    assert (name, turn["record"]["status"]) == ("turn", "answered")
    pause = client.post("/threads/a", json={"message": "Who painted the Mona Lisa?"}).json()
    assert client.get("/threads/a").json()["pause"] == pause
    assert not tavily.queries
    assert client.post("/threads/a", json={"decision": {"action": "approve"}}).json()["number"] == 2
    assert tavily.queries == [pause["proposal"]]
    assert client.delete("/threads/a").status_code == 204
    assert client.get("/threads/a").status_code == 404


def test_half_a_surrogate_pair_is_no_server_error(client):
    record = {"id": "1", "question": "\ud800", "status": "answered", "answer": "\ud800"}
    bodies = {"/ask": {"question": "\ud800"}, "/approvals": {"record": record}}
    for path, body in bodies.items():
        headers = {"Content-Type": "application/json"}
        assert client.post(path, content=json.dumps(body), headers=headers).is_client_error


def test_schemathesis_finds_no_server_error(client):
    job = upload(client, BACKUPS, AUDITS).json()
    finished(client, job)
    schema = schemathesis.openapi.from_url(f"{client.base_url}/openapi.json")
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 20

    for operation in operations:

        @settings(
            max_examples=5,
            derandomize=True,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy())
        def probe(case):
            if case.path.startswith("/jobs/{id}/"):
                case.path_parameters |= {"id": job["id"], "number": 1}
            case.call_and_validate(checks=[schemathesis.checks.not_a_server_error])

        probe()


@pytest.mark.parametrize(
    ("path", "body", "advice"),
    [
        ("/ask", {"json": {"question": BACKUPS, "documents": "office.md"}}, "documents"),
        ("/ask", {"data": {"question": BACKUPS}}, "Content-Type: application/json"),
        ("/threads/a", {"json": {"decision": {"action": "agree"}}}, "'approve'"),
        ("/threads/a/stream", {"json": {}}, "either a message or a decision"),
    ],
)
def test_a_bad_body_is_refused_with_its_fault(client, path, body, advice):
    reply = client.post(path, **body)
    assert (reply.status_code, advice in reply.json()["detail"]) == (422, True)
