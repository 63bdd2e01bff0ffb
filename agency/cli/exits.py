"""Exit codes."""

SUCCEEDED, FAILED, USAGE, PARTIAL, INTERRUPTED = 0, 1, 2, 3, 130


def exit_code(status: str) -> int:
    """The code for a task's ending."""
    return {"succeeded": SUCCEEDED, "partial": PARTIAL}.get(status, FAILED)
