"""A plan and its progress as stored data: a list of small updates, which a team and its watchers fold alike."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from agency import Agency, GateError
from agency.protocols import ItemResult, Plan, PlanItem

UPDATES = "plan-updates"
"""The name under which a task's `PlanUpdate`s are saved."""

ItemStatus = Literal["waiting", "running", "done", "low_confidence", "skipped", "failed"]


class PlanEdit(BaseModel):
    """A change to a plan. `put` adds items, or replaces those with the same id. `require` binds all later work."""

    model_config = ConfigDict(extra="forbid")

    put: list[PlanItem] = []
    remove: list[str] = []
    require: list[str] = []


class PlanUpdate(BaseModel):
    """One thing that happened to a plan. `run` tells apart the plans of one task; the first update names the team."""

    run: str
    team: str = ""
    roles: dict[str, str] = {}
    edit: PlanEdit = PlanEdit()
    started: list[str] = []
    results: list[ItemResult] = []


class PlanProgress(BaseModel):
    """A plan as it stands. `roles` describes each name or capability that an item may ask for."""

    team: str
    roles: dict[str, str]
    items: dict[str, PlanItem] = {}
    status: dict[str, ItemStatus] = {}
    results: dict[str, ItemResult] = {}
    requirements: list[str] = []

    def having(self, *statuses: ItemStatus) -> list[PlanItem]:
        """The items in any of these states, in the plan's order."""
        return [item for id, item in self.items.items() if self.status[id] in statuses]

    def delivered(self, id: str) -> bool:
        """Whether an item has a result to build on."""
        return self.status.get(id) in ("done", "low_confidence")

    def begun(self, id: str) -> bool:
        """Whether an item is running or delivered, and so can no longer be changed."""
        return self.delivered(id) or self.status.get(id) == "running"

    def check(self, edit: PlanEdit) -> None:
        """Raise a `GateError` unless the edit keeps all begun work, names known roles and leaves a sound graph."""
        for id in edit.remove:
            if id not in self.items:
                raise GateError(f'item "{id}" is not in the plan')
        for id in (*edit.remove, *(item.id for item in edit.put)):
            if self.begun(id):
                raise GateError(f'item "{id}" is {self.status[id]}, and begun work is kept. Add an item with a new id')
        for item in edit.put:
            if item.role not in self.roles and (item.role or len(set(self.roles.values())) > 1):
                raise GateError(f'item "{item.id}" has the role {item.role!r}, and the roles are {list(self.roles)}')
        if not all(text.strip() for text in edit.require):
            raise GateError("a requirement is empty")
        gone = {*edit.remove, *(item.id for item in edit.put)}
        kept = [PlanItem(id=id, goal="") if self.begun(id) else it for id, it in self.items.items() if id not in gone]
        try:
            Plan(items=kept + edit.put)
        except ValidationError as error:
            raise GateError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None

    def apply(self, update: PlanUpdate) -> None:
        """Fold one update in."""
        self.requirements += update.edit.require
        for id in update.edit.remove:
            for table in (self.items, self.status, self.results):
                table.pop(id, None)
        for item in update.edit.put:
            self.items[item.id], self.status[item.id] = item, "waiting"
            self.results.pop(item.id, None)
        self.status |= dict.fromkeys(update.started, "running")
        for result in update.results:
            self.results[result.item_id], self.status[result.item_id] = result, result.status


async def read_plans(agency: Agency, task_id: str) -> list[PlanProgress]:
    """Each plan of a task as it stands, the outermost first. It needs none of the task's agents."""
    plans: dict[str, PlanProgress] = {}
    for update in await agency.load_all(task_id, UPDATES, PlanUpdate):
        if update.run not in plans:
            plans[update.run] = PlanProgress(team=update.team, roles=update.roles)
        plans[update.run].apply(update)
    return list(plans.values())


async def edit_plan(
    agency: Agency,
    task_id: str,
    *,
    put: Sequence[PlanItem] = (),
    remove: Sequence[str] = (),
    require: Sequence[str] = (),
    team: str = "",
    by: str = "",
) -> str:
    """Send a `PlanEdit` to a running task, and return the id under which `agency.amendments` shows what came of it.

    It goes to `team`, or else to the outermost. Raises `ConflictError` if the task has ended, and `GateError` if the
    edit does not fit the plan as it stands.
    """
    edit = PlanEdit(put=list(put), remove=_listed(remove), require=_listed(require))
    if edit == PlanEdit():
        raise GateError("The edit is empty. Give items to put or remove, or a requirement.")
    # With earlier amendments on their way, or no plan yet, only the team can tell whether this one fits.
    if not any(it.status in ("open", "missed") for it in await agency.amendments(task_id)):
        plans = [it for it in await read_plans(agency, task_id) if team in ("", it.team)]
        if plan := next((it for it in plans if it.having("waiting", "running")), None):
            try:
                plan.check(edit)
            except GateError as error:
                raise GateError(f"The plan of {plan.team} is unchanged, because {error}.") from None
    return await agency.amend(task_id, edit.model_dump(exclude_defaults=True), to=team, by=by)


def _listed(texts: Sequence[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)
