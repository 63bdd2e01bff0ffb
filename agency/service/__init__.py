"""An agency over HTTP: an API and a dashboard, as one FastAPI app. It needs the "service" extra."""

from agency.errors import needs_extra

with needs_extra("service", "The web service"):
    from .application import create_service
    from .keys import task_key

__all__ = ["create_service", "task_key"]
