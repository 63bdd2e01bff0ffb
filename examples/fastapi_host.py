"""Agency inside a FastAPI app. Run: ADMIN_PASSWORD=... uvicorn examples.fastapi_host:app, and open /agency/."""

import os
from secrets import compare_digest
from typing import Annotated

from fastapi import Depends, FastAPI, HTTPException
from fastapi.security import HTTPBasic, HTTPBasicCredentials

from agency import Agency, Agent, Context, Message
from agency.service import create_service

PASSWORD = os.environ["ADMIN_PASSWORD"].encode()


class Refunder(Agent):
    async def handle(self, message: Message[int], ctx: Context) -> int:
        decision = await ctx.approve(message.payload, prompt="Refund this much?")
        return decision.payload if decision.approved else 0


async def admin(given: Annotated[HTTPBasicCredentials, Depends(HTTPBasic())]) -> str:
    if not (PASSWORD and given.username == "admin" and compare_digest(given.password.encode(), PASSWORD)):
        raise HTTPException(401, "Wrong name or password.", {"WWW-Authenticate": "Basic"})
    return given.username


agency = Agency([Refunder()])
service = create_service(agency, authenticate=admin)
app = FastAPI(lifespan=service.router.lifespan_context)  # Opens the agency at start-up, and drains it at shutdown.
app.mount("/agency", service)


@app.post("/orders/{order}/refund", dependencies=[Depends(admin)])
async def refund(order: int, amount: int) -> str:
    return await agency.submit(Refunder, amount, task_id=f"refund-{order}")
