"""How a task id, which is any text, stands in a URL. Browsers and proxies mangle an encoded slash, dot or NUL."""

import re
from base64 import b64decode, urlsafe_b64encode

from agency.errors import NotFoundError

RULE = "An id of letters, digits, '-' and '_' stands as it is. Write any other as '~' and its base64url form."


def task_key(task_id: str) -> str:
    """The task's path segment: a plain id as it is, and any other as `~` and the base64url of its UTF-8."""
    if re.fullmatch(r"[A-Za-z0-9_-]+", task_id):
        return task_id
    return "~" + urlsafe_b64encode(task_id.encode()).decode().rstrip("=")


def task_id_of(key: str) -> str:
    """Undo `task_key`."""
    if not key.startswith("~"):
        return key
    text = key[1:].rstrip("=")
    try:
        return b64decode(text + "=" * (-len(text) % 4), altchars=b"-_", validate=True).decode()
    except ValueError:
        raise NotFoundError(f"{key[:80]!r} names no task. {RULE}") from None
