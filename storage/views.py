"""The views that auditors query: the same at a site and in a central database, SQLite or PostgreSQL.

`verify` compares a site's with this text, so a change here needs a new schema version.
"""


def views(central: bool) -> dict[str, str]:
    """In a central database every table has a column `site`."""

    def site(table: str) -> str:
        return f"{table}.site" if central else "(SELECT site FROM origin) AS site"

    def on(one: str, other: str) -> str:
        """A join, within one site."""
        same_site = f" AND {one.partition('.')[0]}.site = {other.partition('.')[0]}.site"
        return f"{one} = {other}{same_site if central else ''}"

    result = f"""{site("result")}, result.id AS result, result.sample, result.sample_id, result.replicate,
        result.product, result.measured_at, result.status, result.reason, result.model, result.provisional,
        EXISTS (SELECT 1 FROM amendment WHERE {on("amendment.result", "result.id")}) AS amended,
        EXISTS (
            SELECT 1 FROM withdrawal
            WHERE {on("withdrawal.version", "result.model")} AND withdrawal.domain = result.domain
        ) AS withdrawn"""
    return {
        "prediction_history": f"""
            SELECT {result}, prediction.property, prediction.value, prediction.low, prediction.high,
                prediction.usable, prediction.specification, prediction.mean,
                prediction.q, prediction.q_limit, prediction.t2, prediction.t2_limit
            FROM result JOIN prediction ON {on("prediction.result", "result.id")}""",
        "result_history": f"""
            SELECT {result}, result.source, result.source_hash, result.instrument, record.at AS logged_at
            FROM result JOIN record ON {on("record.seq", "result.seq")}""",
        "reference_history": f"""
            SELECT {site("lab")}, lab.id AS reference, ruling.sample, lab.sample_id, lab.product,
                lab.property, lab.value, lab.text, lab.sampled_at, ruling.state, ruling.reason, lab.source,
                record.at, record.who, record.why
            FROM reference_value AS lab
            JOIN ruling ON {on("ruling.reference", "lab.id")}
            JOIN record ON {on("record.seq", "lab.seq")}
            WHERE NOT EXISTS (
                SELECT 1 FROM ruling AS later WHERE {on("later.reference", "lab.id")} AND later.n > ruling.n
            )""",
        "activation_history": f"""
            SELECT {site("decision")}, record.seq, record.at, record.who, record.why, version.product,
                version.id AS model, version.parent, version.origin, version.summary
            FROM decision
            JOIN version ON {on("version.id", "decision.version")}
            JOIN record ON {on("record.seq", "decision.seq")}
            WHERE decision.act = 'activated'""",
        "event_history": f"""
            SELECT {site("event")}, record.seq, record.at, record.who, record.why, record.kind,
                event.product, event.sample_id, event.text
            FROM event JOIN record ON {on("record.seq", "event.seq")}""",
    }


VIEWS = views(central=False)
