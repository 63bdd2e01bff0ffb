"""Succeeds at a task, and is killed at the point that its argument names."""

import os
import signal
import sys

import anyio

from agency import Agency
from agency.memory import Memory
from tests.kit import agent, echo
from tests.memory.kit import Words


class Doomed(Memory):
    async def add(self, experiences):
        if sys.argv[1] == "after":
            await super().add(experiences)
        os.kill(os.getpid(), signal.SIGKILL)


async def main():
    async with Agency([agent("Echo", echo)], memory=Doomed(embedder=Words())) as agency:
        await agency.run("Echo", "count the stock")


anyio.run(main)
