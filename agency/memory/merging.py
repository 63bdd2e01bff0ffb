"""General paths. Their members are kept whole and only hidden from search, so every merge can be undone.

Milvus has no transactions. So a change is one write where it can be, and otherwise its steps are ordered so that
stopping between them hides nothing, and running it again completes it.
"""

from collections.abc import Sequence

from .experience import Experience, generalize, repeats
from .milvus import key_of, literal
from .shelf import Placed, Shelf, within

VISIBLE = 'merged_into == ""'
SIMILARITY = 0.9
_CANDIDATES = 8


async def twin(shelf: Shelf, placed: Placed) -> Experience | None:
    """The nearest other experience that this one repeats."""
    new = placed.experience
    near = await shelf.near(placed.vector, within(new.namespace, VISIBLE), _CANDIDATES)
    return next((it for it in near if it.id != new.id and (it.score or 0) >= SIMILARITY and repeats(it, new)), None)


async def add(shelf: Shelf, placed: Placed) -> None:
    """Store an experience unless it is there already, as a member of its twin's general path if it has one."""
    new, found = placed.experience, await twin(shelf, placed)
    # Read after the search, so that a general path which already counts this one is not made to count it again.
    ids = [new.id, found.id] if found else [new.id]
    stored = {it.experience.id: it for it in await shelf.take(f"id in {literal(ids)}")}
    if new.id in stored:
        return
    if not found or found.id not in stored or stored[found.id].experience.merged_into:
        await shelf.put([placed])
        return
    old = stored[found.id]
    is_path = old.experience.count > 1
    path = generalize(found.id if is_path else key_of("path", found.id), [old.experience, new])
    await shelf.put([Placed(path, old.vector), *_marked([placed] if is_path else [old, placed], merged_into=path.id)])


async def join(shelf: Shelf, ids: Sequence[str]) -> Experience:
    """Make one general path of these experiences, and of the members of those that are paths."""
    members = await shelf.take(f"(id in {literal(ids)} or merged_into in {literal(ids)}) and tasks == 1")
    path = generalize(key_of("path", members[0].experience.id), [it.experience for it in members])
    await shelf.put([Placed(path, members[0].vector), *_marked(members, merged_into=path.id, apart=False)])
    await shelf.delete(f"id in {literal(ids)} and tasks > 1 and id != {literal(path.id)}")
    return path


async def split(shelf: Shelf, path: str) -> list[Experience]:
    """Restore a path's members, and remove it."""
    members = _marked(await shelf.take(f"merged_into == {literal(path)}"), merged_into="", apart=True)
    await shelf.put(members)
    await shelf.delete(f"id == {literal(path)}")
    return [it.experience for it in members]


async def remove(shelf: Shelf, doomed: Sequence[Experience]) -> list[str]:
    """Delete experiences, with the members of those that are paths. Returns the ids of the tasks' own experiences.

    A path that loses a member is made anew first, so that nothing of that member stays in it.
    """
    ids = [it.id for it in doomed]
    matching = f"(id in {literal(ids)} or merged_into in {literal(ids)})"
    for path in {it.merged_into for it in doomed} - {"", *ids}:
        rest = [it for it in await shelf.take(f"merged_into == {literal(path)}") if it.experience.id not in ids]
        if len(rest) > 1:
            await shelf.put([Placed(generalize(path, [it.experience for it in rest]), rest[0].vector)])
        else:
            await shelf.put(_marked(rest, merged_into=""))
            await shelf.delete(f"id == {literal(path)}")
    gone = [it.id for it in await shelf.read(f"{matching} and tasks == 1")]
    await shelf.delete(matching)
    return gone


def _marked(members: Sequence[Placed], **update: object) -> list[Placed]:
    return [Placed(it.experience.model_copy(update=update), it.vector) for it in members]
