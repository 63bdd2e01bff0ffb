"""LangGraph's side of wide.py, on SQLite with durability="sync"."""

import uuid
from contextlib import asynccontextmanager
from functools import partial
from typing import TypedDict

import harness
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, SystemMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command
from langgraph_peer import chain_graph, fan_graph
from wide_harness import AT_ONCE, INSTRUCTIONS, PAYLOAD_HOPS, add, main, megabytes, seconds, sums


@asynccontextmanager
async def opened(graph, path):
    async with AsyncSqliteSaver.from_conn_string(str(path)) as saver:
        compiled = graph.compile(checkpointer=saver)

        def invoke(state):
            config = {"recursion_limit": 100_000, "configurable": {"thread_id": str(uuid.uuid4())}}
            return compiled.ainvoke(state, config, durability="sync")

        yield invoke


class Asking(TypedDict):
    text: str
    count: int
    asks: int


async def asks(size, path):
    async def lead(state):
        return Command(goto="work" if state["count"] < state["asks"] else END)

    async def work(state):
        return {"text": state["text"], "count": state["count"] + 1}

    graph = StateGraph(Asking).add_node(lead).add_node(work).add_edge(START, "lead").add_edge("work", "lead")
    async with opened(graph, path) as invoke:

        async def run(n):
            assert (await invoke({"text": harness.TEXT, "count": 0, "asks": n}))["count"] == n

        return {"asks": await seconds(run, size)}


async def fanout(size, path):
    async with opened(fan_graph(), path) as invoke:

        async def run(n):
            assert (await invoke({"n": n}))["total"] == n

        return {"fanout": await seconds(run, size)}


async def relay(invoke, text, hops):
    state = await invoke({"payload": {"text": text, "count": 0}, "hops": hops, "keep": False})
    assert state["payload"] == {"text": text, "count": hops}


async def payload(size, path):
    async with opened(chain_graph(delta=False), path) as invoke:
        return {"payload": await seconds(partial(relay, invoke, megabytes(size)), PAYLOAD_HOPS)}


async def stateful(size, path):
    """Every LangGraph node has state, so this is the plain chain."""
    async with opened(chain_graph(delta=False), path) as invoke:
        return {"stateful": await seconds(partial(relay, invoke, harness.TEXT), size)}


class Adder(BaseChatModel):
    """Calls the tool, and then answers with its result."""

    _llm_type = property(lambda _: "adder")

    def _generate(self, messages, *_, **__):
        if messages[-1].type == "tool":
            said = AIMessage(messages[-1].content)
        else:
            a, b = map(int, messages[-1].content.split())
            said = AIMessage("", tool_calls=[{"name": "add", "args": {"a": a, "b": b}, "id": "call"}])
        return ChatResult(generations=[ChatGeneration(message=said)])

    async def _agenerate(self, messages, *_, **__):  # The inherited one would go through a thread.
        return self._generate(messages)


async def tool_loop(model, size, path, at_once):
    async def think(state):
        return {"messages": [await model.ainvoke([SystemMessage(INSTRUCTIONS), *state["messages"]])]}

    graph = StateGraph(MessagesState).add_node(think).add_node("tools", ToolNode([add]))
    graph.add_edge(START, "think").add_conditional_edges("think", tools_condition).add_edge("tools", "think")
    async with opened(graph, path) as invoke:

        async def solve(question):
            return (await invoke({"messages": [("user", question)]}))["messages"][-1].content

        return await seconds(partial(sums, solve, at_once=at_once), size)


async def tool(size, path):
    return {"tool": await tool_loop(Adder(), size, path, 1)}


async def tool_many(size, path):
    return {"tool_many": await tool_loop(Adder(), size, path, AT_ONCE)}


async def tool_http(size, path):
    from langchain_openai import ChatOpenAI

    return {"tool_http": await tool_loop(ChatOpenAI(model="mock").bind_tools([add]), size, path, 1)}


if __name__ == "__main__":
    main(asks, fanout, payload, stateful, tool, tool_many, tool_http)
