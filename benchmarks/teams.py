"""What a supervisor adds to a plan's own time, and how its cost grows with the plan.

python benchmarks/teams.py
"""

import asyncio
import tempfile
import time
from pathlib import Path
from statistics import median

from agency import Agency, Agent, Context, Message
from agency.agents import Assignment, Supervisor
from agency.protocols import Plan, PlanItem

# Seconds and dependencies. Run level by level, this plan would take 6.5 s.
UNEVEN = {
    "a1": (0.5, []),
    "a2": (0.5, ["a1"]),
    "a3": (2.0, ["a2"]),
    "b1": (2.0, []),
    "b2": (0.5, ["b1"]),
    "c1": (0.25, []),
    "c2": (2.0, ["c1"]),
    "c3": (0.25, ["c2", "a1"]),
    "end": (0.5, ["a3", "b2", "c3"]),
}
SHAPES = {
    "chain": lambda n: [n - 1] if n else [],
    "fan": lambda n: [0] if n else [],
    "tree": lambda n: [(n - 1) // 2] if n else [],
}


class Sleeper(Agent):
    async def handle(self, message: Message[Assignment], ctx: Context) -> str:
        await asyncio.sleep(float(message.payload.item.goal))
        return "done"


def finish_time(id: str) -> float:
    seconds, needs = UNEVEN[id]
    return seconds + max(map(finish_time, needs), default=0)


async def measure(items: list[PlanItem], runs: int = 3) -> tuple[float, float]:
    """The median seconds from submit to result on SQLite, and the file's median growth in bytes."""
    team, seconds, sizes = Supervisor("team", [Sleeper], plan=Plan(items=items)), [], []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "store.db")
            agency = Agency([team], store=f"sqlite:///{path}")
            async with agency:
                pass
            empty = path.stat().st_size
            async with agency:
                began = time.perf_counter()
                result = await agency.run(team, "go")
                seconds.append(time.perf_counter() - began)
            assert result.status == "succeeded" and len(result.output.results) == len(items)
            sizes.append(sum(it.stat().st_size for it in Path(folder).iterdir()) - empty)
    return median(seconds), median(sizes)


async def main() -> None:
    items = [PlanItem(id=id, goal=str(seconds), dependencies=needs) for id, (seconds, needs) in UNEVEN.items()]
    (wall, _), critical = await measure(items), finish_time("end")
    print(f"uneven: {wall:.3f} s for a critical path of {critical} s, {wall / critical - 1:+.1%}")
    for shape, needs in SHAPES.items():
        for size in (125, 500, 2000):
            items = [PlanItem(id=str(n), goal="0", dependencies=[*map(str, needs(n))]) for n in range(size)]
            wall, stored = await measure(items)
            print(f"{shape} of {size}: {wall / size * 1000:.2f} ms and {stored / size / 1000:.1f} kB an item")


if __name__ == "__main__":
    asyncio.run(main())
