import os
from zipfile import ZipFile

import pytest

from citeloop.errors import InputError, QuestionError
from citeloop.index.walk import list_files
from citeloop.settings import Settings
from citeloop.storage.home import collection_home, prepare_home, remember_own_file
from tests.index.conftest import counts, found, open_index, reasons

FILES = ["Top.PDF", "a [1].md", "drafts/b.md", "drafts/old/c.pdf", "hr/drafts/d.md", "hr/b.md"]


def listed(**settings):
    return sorted(list_files(Settings(docs="docs", **settings)).files)


def test_hidden_files_lock_files_and_homes_are_left_out(write_docs):
    names = [".env.txt", ".git/a.txt", "~$plan.docx", ".~lock.a.odt#", "Thumbs.db", "work/run.txt"]
    write_docs(dict.fromkeys(["a.txt", *names], "text"))
    prepare_home(Settings(home="docs/work"))
    listing = list_files(Settings(docs="docs"))
    assert (list(listing.files), listing.skipped) == (["a.txt"], [])


def test_links_add_nothing_and_those_that_leave_are_named(write_docs, workdir):
    docs = write_docs({"a.txt": "apples", ".secret.txt": "secret"})
    (workdir / "outside").mkdir()
    (workdir / "outside/s.txt").write_text("secret")
    targets = {"file.txt": "../outside/s.txt", "folder": "../outside", "shy.txt": ".secret.txt"}
    for name, target in (targets | {"loop": ".", "twin.txt": "a.txt", "x.txt": "gone"}).items():
        (docs / name).symlink_to(target)
    os.mkfifo(docs / "pipe.txt")
    (workdir / "alias").symlink_to(docs)
    index = open_index("alias")
    assert set(reasons(index.sync_passages())) == {*targets, "x.txt", "pipe.txt"}
    assert list(index.titles()) == ["a.txt"]


def test_own_files_leave_the_index_and_stay_out(write_docs):
    docs = write_docs(dict.fromkeys(["a.txt", "questions.txt", "report/b.txt"], "apples"))
    open_index().sync_passages()
    for path in ("docs/report/../questions.txt", docs / "report"):
        remember_own_file(Settings(), path)
    index = open_index()
    assert counts(index.sync_passages()) == (0, 0, 2, 1)
    assert found(index, "apples") == ["a.txt"]
    with pytest.raises(InputError, match="never evidence"):
        open_index(docs / "questions.txt").sync_passages()


def test_a_document_saved_where_an_output_was_is_named_but_questions_are_not(write_docs):
    docs = write_docs(
        {
            "a.txt": "apples",
            "questions.txt": "Who is the CEO?\nWhere is the office?",
            "answers.csv": "Question,Answer,Status,Confidence,Quote,Source\nName it,x,ok,1,x,a.txt",
            "prices.csv": "Item,Price\nLantern,45",
        }
    )
    for name in ("questions.txt", "answers.csv", "prices.csv"):
        remember_own_file(Settings(), docs / name)
    index = open_index()
    [(name, reason)] = reasons(index.sync_passages()).items()
    assert (name, list(index.titles())) == ("prices.csv", ["a.txt"])
    assert "rename it" in reason


def test_answers_in_a_zip_cost_only_their_own_document(write_docs):
    with ZipFile(write_docs({"a.txt": "apples"}) / "all.zip", "w") as archive:
        archive.writestr("answers.csv", "Question,Status,Confidence,Quote,Source\nWho?,ok,1,x,y")
        archive.writestr("pears.txt", "Pears are ripe.")
    index = open_index()
    assert list(reasons(index.sync_passages())) == ["all.zip#answers.csv"]
    assert found(index, "pears") == ["all.zip#pears.txt"]


def test_an_unread_file_does_not_stand_for_its_namesake(write_docs):
    write_docs({"a.txt": "", "old/a.txt": "apples"})
    with pytest.raises(QuestionError, match=r"a\.txt was not read"):
        open_index().sources_allowed((), "a.txt")


@pytest.mark.parametrize(
    ("pattern", "matched"),
    [
        ("*.pdf", ["Top.PDF", "drafts/old/c.pdf"]),
        ("Drafts/", ["drafts/b.md", "drafts/old/c.pdf", "hr/drafts/d.md"]),
        ("drafts", ["drafts/b.md", "drafts/old/c.pdf", "hr/drafts/d.md"]),
        ("drafts/*", ["drafts/b.md", "drafts/old/c.pdf"]),
        ("./hr/b.md", ["hr/b.md"]),
        ("docs/hr/", ["hr/b.md", "hr/drafts/d.md"]),
        ("b.md", ["drafts/b.md", "hr/b.md"]),
        ("**/old/*.pdf", ["drafts/old/c.pdf"]),
        ("a [1].md", ["a [1].md"]),
        ("raft", []),
    ],
)
def test_patterns(write_docs, pattern, matched):
    write_docs(dict.fromkeys(FILES, "text"))
    assert listed(include=pattern) == matched
    assert listed(exclude=pattern) == sorted(set(FILES) - set(matched))


def test_a_pattern_that_leaves_no_file_is_refused_and_keeps_the_index(write_docs):
    write_docs({"a.txt": "apples"})
    open_index().sync_passages()
    with pytest.raises(InputError, match="leave no file"):
        open_index(include="*.pfd").sync_passages()
    assert open_index().sync_passages().unchanged == 1


def test_a_name_that_is_not_utf8_is_read(write_docs):
    write_docs({os.fsdecode(b"caf\xe9.txt"): "apples"})
    assert found(open_index(), "apples") == ["caf\\xe9.txt"]


def test_each_path_has_its_own_folder_in_a_home_that_git_ignores(workdir):
    one, same, other = (collection_home(Settings(docs=d)) for d in ("a", workdir / "a", "b/a"))
    assert one == same != other
    assert (workdir / ".citeloop/.gitignore").read_text() == "*\n"


def test_a_folder_of_the_users_is_not_hidden_from_git(write_docs):
    assert not (prepare_home(Settings(home=write_docs({"a.txt": ""}))) / ".gitignore").exists()
