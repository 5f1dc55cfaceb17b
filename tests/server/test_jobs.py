import threading
from unittest.mock import Mock

import httpx
import pytest

from citeloop import Citeloop
from citeloop.server import jobs
from citeloop.server.uploads import plain_name
from scripts.benchmarks.harness import serving_process, wait_until
from tests.server.conftest import (
    AUDITS,
    BACKUPS,
    OFFICE,
    Gate,
    answers,
    finished,
    marks,
    serving,
    upload,
)
from tests.standins import quote_first_passage


def test_reviews_show_in_the_download_and_survive_a_restart(serve):
    with serving() as client:
        path = finished(client, upload(client, BACKUPS, OFFICE, AUDITS).json())
        assert "35 days" in answers(client, path)[0][0]
        client.post(f"{path}/rows/1/approve", json={"correction": "Five weeks"})
        client.post(f"{path}/rows/1/approve")
        client.post(f"{path}/rows/2/reject")
        client.post(f"{path}/rows/3/approve")
    client = serve()
    assert answers(client, path) == [
        ("Five weeks", "answered, approved"),
        ("", "rejected"),
        ("", "not found, approved"),
    ]
    assert client.delete(path).status_code == 204
    assert client.get(f"{path}/download").status_code == 404
    assert len(client.get("/approvals").json()) == 2


def test_a_correction_that_names_the_sender_is_doubted_in_the_next_job(client):
    path = finished(client, upload(client, BACKUPS, name="Northfield.csv").json())
    client.post(f"{path}/rows/1/approve", json={"correction": "For Northfield, five weeks"})
    assert answers(client, path) == [("For Northfield, five weeks", "answered, approved")]
    later = finished(client, upload(client, BACKUPS).json())
    [row] = client.get(f"{later}/rows").json()
    assert "“Northfield”" in row["note"]


def test_a_restart_finishes_running_jobs_and_leaves_cancelled_ones(serve, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_UNFINISHED", 2)
    with serving(grader=(gate := Gate())) as client:
        running, queued = upload(client, BACKUPS).json(), upload(client, OFFICE).json()
        assert gate.reached.wait(30)
        refused = upload(client, AUDITS)
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "30")
        client.post(f"/jobs/{queued['id']}/cancel")
    gate.opened.set()
    client = serve()
    assert "35 days" in answers(client, finished(client, running))[0][0]
    assert [job["state"] for job in client.get("/jobs").json()] == ["cancelled", "done"]
    assert answers(client, f"/jobs/{queued['id']}") == [("", "error: unfinished")]
    client.post(f"/jobs/{queued['id']}/resume")
    assert "Oslo" in answers(client, finished(client, queued))[0][0]


def test_a_killed_server_goes_on_with_its_job_and_keeps_the_reviews(serve, llm, workdir):
    killed = threading.Event()

    def stalls_on_the_office(request):
        if OFFICE in request.last:
            killed.wait(120)
        return quote_first_passage(request)

    llm.script(stalls_on_the_office)
    options = ("--docs", "docs", "--no-vectors", "--model", "small")
    with (
        serving_process(*options, folder=workdir) as (url, _),
        httpx.Client(base_url=url) as client,
    ):
        job = upload(client, BACKUPS, OFFICE).json()
        wait_until(lambda: client.get(f"/jobs/{job['id']}").json()["done"])
        client.post(f"/jobs/{job['id']}/rows/1/approve", json={"correction": "Five weeks"})
        assert client.get(f"/jobs/{job['id']}").json()["state"] == "running"
    killed.set()
    client = serve(model="small")
    backups, office = answers(client, finished(client, job))
    assert backups == ("Five weeks", "answered, approved")
    assert "Oslo" in office[0]


def test_a_resumed_job_answers_lapsed_rows_again_and_keeps_other_marks(client, write_docs):
    job = upload(client, BACKUPS, OFFICE).json()
    path = finished(client, job)
    client.post(f"{path}/rows/1/approve")
    client.post(f"{path}/rows/2/reject")
    write_docs({"backup.md": "Backups are kept for 90 days."})
    client.post(f"{path}/resume")
    backups, office = answers(client, finished(client, job))
    assert "90 days" in backups[0]
    assert (backups[1], office) == ("answered, review", ("", "rejected"))


def test_two_servers_on_one_home_answer_a_job_once(serve):
    one = serve(grader=(gate := Gate()))
    job = upload(one, BACKUPS, OFFICE).json()
    assert gate.reached.wait(30)
    other = serve(grader=(others_gate := Gate()))
    other.post(f"/jobs/{job['id']}/resume")
    gate.opened.set()
    assert len(answers(other, finished(other, job))) == 2
    assert not others_gate.reached.is_set()


def test_a_job_that_another_server_deletes_stays_deleted(serve):
    other, one = serve(), serve(grader=(gate := Gate()))
    deleted = upload(one, BACKUPS, OFFICE).json()
    assert gate.reached.wait(30)
    assert other.delete(f"/jobs/{deleted['id']}").status_code == 204
    gate.opened.set()
    finished(one, later := upload(one, AUDITS).json())
    assert [job["id"] for job in other.get("/jobs").json()] == [later["id"]]


def test_marks_follow_their_questions_when_the_file_is_read_differently(serve, workdir):
    with serving() as client:
        path = finished(client, upload(client, AUDITS, BACKUPS, OFFICE).json())
        client.post(f"{path}/rows/1/approve", json={"correction": "Grant Thornton"})
        client.post(f"{path}/rows/3/reject")
    [file] = workdir.rglob("list.csv")
    file.write_text(f"Question\n{BACKUPS}\n{OFFICE}\n")
    client = serve()
    assert answers(client, path) == [("35 days", "answered"), ("", "rejected")]
    assert marks(client, path) == [None, "rejected", "corrected"]


def test_a_bad_upload_is_explained_and_not_kept(client, workdir):
    reply = upload(client, BACKUPS, name="list.pdf")
    assert reply.status_code == 400
    assert "list.pdf" in reply.json()["detail"]
    assert not list(workdir.rglob("list.pdf"))


def test_an_unforeseen_fault_without_a_message_does_not_pass_for_done(client, monkeypatch):
    monkeypatch.setattr(Citeloop, "answer", Mock(side_effect=MemoryError))
    path = f"/jobs/{upload(client, BACKUPS).json()['id']}"
    wait_until(lambda: client.get(path).json()["state"] not in ("queued", "running"))
    assert client.get(path).json()["state"] == "stopped"


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (
            name := "Northwind University – Vendor’s Response [2027, final] #2, Pru\u0308fung.xlsx",
            name,
        ),
        ("C:\\mail\\what? now.csv", "what_ now.csv"),
        ("问" * 200 + ".csv", "问" * 50 + ".csv"),
        ("a\u202e\n.csv", "a__.csv"),
        (".csv", "questions.csv"),
        ("..", "questions"),
    ],
)
def test_an_upload_keeps_as_much_of_its_name_as_can_be_stored(given, kept):
    assert plain_name(given) == kept
