"""Write the saved results into docs/benchmarks.md, between its markers, and draw docs/benchmarks.svg.

It needs the Python that has requirements.txt installed. `make bench` runs this last.
"""

import argparse
import json
import re
from pathlib import Path
from statistics import median

import matplotlib
from matplotlib.figure import Figure

HERE = Path(__file__).parent
NAMES = {"sqlite": "SQLite", "postgres": "PostgreSQL", "langgraph": "LangGraph", "autogen-core": "AutoGen"}
# Middle tones on no background, so that one picture serves a light page and a dark one.
INK, COLOURS = "#7f8792", {"sqlite": "#3b82d6", "postgres": "#1a9e7a", "memory": "#d9822b", "import": "#9a77d1"}
FIGURES = {
    "asks": "{} asks in a row",
    "plan": "A `Supervisor` with a chain of {} plan items",
    "fanout": "A fan-out of {}",
    "payload": "{} MB passed along 10 hops",
    "stateful": "{} hops of a stateful agent",
    "tool": "{} tasks with a model and a tool, in a row",
    "tool_many": "{} such tasks, 100 at once",
    "tool_http": "{} such tasks in a row, through the OpenAI client",
    "many": "`many`, with {} tasks",
    "traced": "… with an OpenTelemetry SDK recording",
    "observed": "… with an observer of all events",
    "streamed": "… with an event stream for each task",
    "lag_p99": "… the delay of the host's event loop, p99",
    "lag_max": "… its longest delay",
    "http_p50": "Submit to result over HTTP with {} client, p50",
    "http_p99": "… p99",
    "start": "A worker's start, one task and its stop, on a store of {} hops",
    "tasks": "`agency tasks` on that store",
    "help": "`agency --help`",
}


def named(key):
    return NAMES.get(key, key)


def lasting(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{int(seconds < 0.1)}f} ms"


def table(header, rows):
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])


def peer_table(rows):
    def cells(row):
        times = [lasting(median(row[side])) for side in ("peer_seconds", "agency_seconds")]
        if row["workload"] == "long":
            sizes = (row["peer_bytes"], row["agency_bytes"])
            times = [f"{time}, {size / 1e6:.1f} MB" for time, size in zip(times, sizes, strict=True)]
        store, ratios = "" if row["workload"] == "import" else named(row["store"]), row["ratios"]
        spread = f"{min(ratios):.1f}–{max(ratios):.1f}"
        return [f"`{row['workload']}`", store, named(row["peer"]), *times, f"**{median(ratios):.1f}×**", spread]

    return table(["Workload", "Store", "Peer", "Its time", "Agency", "Ratio", "Range"], map(cells, rows))


def wide_table(rows):
    lines = []
    for figure, title in FIGURES.items():
        ours, theirs = (
            [it for it in rows if (it["figure"], it["side"]) == (figure, side)] for side in ("agency", "langgraph")
        )
        if ours:
            usual, larger = ours[0]["seconds"], lasting(ours[1]["seconds"]) if ours[1:] else ""
            peer = [lasting(theirs[0]["seconds"]), f"**{theirs[0]['seconds'] / usual:.1f}×**"] if theirs else ["", ""]
            lines.append([title.format(f"{ours[0]['size']:,}"), lasting(usual), larger, *peer])
    return table(["Case", "Agency", "At ten times the size", "LangGraph", "Ratio"], lines)


def setting(results):
    versions = results["versions"] | {named(row["peer"]): row["version"] for row in results["rows"]}
    listed = ", ".join(f"{name} {version}" for name, version in versions.items())
    return f"Measured on {results['date']}, on {results['hardware']}, with {listed}."


def draw(rows, path):
    style = dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK)
    matplotlib.rcParams.update(style | {"font.size": 11, "svg.hashsalt": "agency"})
    figure = Figure(figsize=(8.5, 0.9 + 0.36 * len(rows)), layout="constrained")
    axes, labels = figure.subplots(), []
    for place, row in enumerate(rows):
        ratios, is_import = row["ratios"], row["workload"] == "import"
        store = "" if is_import else f", {named(row['store'])}"
        labels.append(f"{row['workload']}{store} ({named(row['peer'])})")
        axes.barh(place, median(ratios), height=0.66, color=COLOURS["import" if is_import else row["store"]])
        axes.plot([min(ratios), max(ratios)], [place, place], color=INK, marker="|", linewidth=1.2)
        where = {"xy": (max(*ratios, 1), place), "xytext": (6, 0), "textcoords": "offset points", "va": "center"}
        axes.annotate(f"{median(ratios):.1f}×", weight="bold", **where)
    axes.axvline(1, color=INK, linestyle="--", linewidth=1)
    axes.set_yticks(range(len(rows)), labels)
    axes.set(xlabel="Agency's speed over the peer's (dashed: equal)", xmargin=0.1, ylim=(len(rows) - 0.4, -0.6))
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    figure.savefig(path, transparent=True, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=HERE / "results", help="has peers.json and wide.json")
    parser.add_argument("--page", type=Path, default=HERE.parent / "docs" / "benchmarks.md")
    args = parser.parse_args()
    peers, wide = (json.loads((args.results / f"{name}.json").read_text()) for name in ("peers", "wide"))
    chart = args.page.with_suffix(".svg")
    parts = {
        "peers": f"![The ratios of the table below, as bars]({chart.name})\n\n{peer_table(peers['rows'])}",
        "wide": wide_table(wide["rows"]),
        "setting": setting(peers),
    }
    page = args.page.read_text("utf-8")
    for name, text in parts.items():
        found = re.search(rf"(?s)<!-- {name} -->(.*)<!-- /{name} -->", page)
        if not found:
            raise SystemExit(f"{args.page} lacks the markers <!-- {name} --> and <!-- /{name} -->.")
        page = f"{page[: found.start(1)]}\n\n{text}\n\n{page[found.end(1) :]}"
    draw(peers["rows"], chart)
    args.page.write_text(page, "utf-8")


if __name__ == "__main__":
    main()
