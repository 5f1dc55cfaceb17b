"""The baseline of the LLM benchmark: plain corrective RAG, in the shape of LangGraph's tutorial.

It takes the four nearest passages, grades each in a call of its own, rewrites the question if any
is irrelevant, and generates. Where the tutorial searches the web, it searches the documents again.
"""

import json
import re
from pathlib import Path
from typing import Literal, TypedDict

import chromadb
from chromadb.config import Settings as ChromaSettings
from langchain_core.callbacks import UsageMetadataCallbackHandler
from langchain_openai import ChatOpenAI
from langchain_text_splitters import RecursiveCharacterTextSplitter
from langgraph.graph import START, StateGraph
from pydantic import BaseModel

from citeloop.ports import Embedder
from citeloop.records import Question, Record

PASSAGES = 4
PASSAGE_CHARACTERS = 1000  # the tutorial's 250 tokens

GRADE = "Say whether the document is relevant to the question: yes or no."
REWRITE = "Rewrite the question as a better search query. Reply with the query alone."
GENERATE = (
    "Answer the question from the context, in three sentences at most. "
    "If the context does not hold the answer, say: I don't know."
)
DECLINES = re.compile(
    r"\b(don't|do not) know\b|\b(does not|doesn't) (mention|provide|specify|say|state|contain)\b"
    r"|\bnot (mentioned|provided|specified|stated)\b|\bno (information|mention)\b",
    re.IGNORECASE,
)


class Relevance(BaseModel):
    relevant: Literal["yes", "no"]


class State(TypedDict, total=False):
    question: str
    passages: list[str]
    calls: int
    answer: str


class CorrectiveRag:
    def __init__(self, corpus: Path, embedder: Embedder, model: ChatOpenAI) -> None:
        self._embedder, self._model = embedder, model
        self._grader = model.with_structured_output(Relevance)
        splitter = RecursiveCharacterTextSplitter(chunk_size=PASSAGE_CHARACTERS, chunk_overlap=0)
        with corpus.open(encoding="utf-8") as lines:
            texts = [t for line in lines for t in splitter.split_text(json.loads(line)["text"])]
        chroma = chromadb.EphemeralClient(ChromaSettings(anonymized_telemetry=False))
        self._store = chroma.create_collection("baseline", embedding_function=None)
        ids = [str(number) for number in range(len(texts))]
        self._store.add(ids, embedder.embed_passages(texts), documents=texts)

        graph = StateGraph(State)
        graph.add_sequence([self.retrieve, self.grade])
        graph.add_sequence([self.rewrite, self.generate])
        graph.add_edge(START, "retrieve")
        graph.add_conditional_edges(
            "grade", lambda state: "generate" if len(state["passages"]) == PASSAGES else "rewrite"
        )
        self._graph = graph.compile()

    def ask(self, question: Question) -> Record:
        spent = UsageMetadataCallbackHandler()
        state = self._graph.invoke({"question": question.text}, {"callbacks": [spent]})
        return Record(
            id=question.id,
            question=question.text,
            status="not_found" if DECLINES.search(state["answer"]) else "answered",
            answer=state["answer"],
            llm_calls=state["calls"],
            tokens=sum(usage["total_tokens"] for usage in spent.usage_metadata.values()),
        )

    def retrieve(self, state: State) -> State:
        return {"passages": self._search(state["question"])}

    def grade(self, state: State) -> State:
        def is_relevant(passage: str) -> bool:
            request = f"Document: {passage}\n\nQuestion: {state['question']}"
            reply = self._grader.invoke([("system", GRADE), ("user", request)])
            return reply == Relevance(relevant="yes")

        return {"passages": list(filter(is_relevant, state["passages"])), "calls": PASSAGES}

    def rewrite(self, state: State) -> State:
        query = self._model.invoke([("system", REWRITE), ("user", state["question"])]).text
        passages = list(dict.fromkeys(state["passages"] + self._search(query)))
        return {"passages": passages[:PASSAGES], "calls": state["calls"] + 1}

    def generate(self, state: State) -> State:
        context = "\n\n".join(state["passages"])
        request = f"Context: {context}\n\nQuestion: {state['question']}"
        answer = self._model.invoke([("system", GENERATE), ("user", request)]).text
        return {"answer": answer, "calls": state["calls"] + 1}

    def _search(self, query: str) -> list[str]:
        found = self._store.query(self._embedder.embed_query(query), n_results=PASSAGES)
        return (found["documents"] or [[]])[0]
