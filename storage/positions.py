"""How far each follower of the log has got."""

from sqlalchemy import select
from sqlalchemy.dialects.sqlite import insert

from storage.database import Database
from storage.schema import position


def get(db: Database, follower: str) -> int | None:
    seq: int | None = db.execute(select(position.c.seq).where(position.c.follower == follower)).scalar()
    return seq


def advance(db: Database, follower: str, seq: int) -> None:
    with db.writing():
        db.execute(insert(position).prefix_with("OR REPLACE").values(follower=follower, seq=seq))
