"""The limit on a request's body. Starlette's own answers in plain text, and does not say what the limit is."""

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class BodyLimit:
    """ASGI middleware that stops reading at `most` bytes. It counts what arrives, so chunked bodies are held too."""

    def __init__(self, app: ASGIApp, most: int) -> None:
        self.app, self.most = app, most

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > self.most:
                raise HTTPException(413, f"The body is over the limit of {self.most:,} bytes (max_body, --max-body).")
            return message

        await self.app(scope, counted, send)
