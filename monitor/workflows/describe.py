"""A model version in plain words: why it exists, what it learnt from, and what each gate found."""

from typing import Any

from monitor.chemometrics.domain import Domain
from monitor.errors import listing
from monitor.workflows import versions, wording
from monitor.workflows.basis import Learnt, basis_of, findings_of
from monitor.workflows.site import Site
from storage import clock
from storage.queries import lab
from storage.queries import versions as queries


def as_json(site: Site, number: int | None = None, product: str | None = None) -> dict[str, Any]:
    version, record = versions.get(site, number, product)
    model, basis = site.model(version), basis_of(version)
    decisions = [(d, r) for d, r in queries.decisions(site.db, version.product) if d.version == version.id]
    domains = [
        _domain(site, domain, basis.domains.get(domain.episode) or Learnt()) for domain in model.domains
    ]
    return {
        "version": version.id,
        "product": version.product,
        "state": next(
            state for (one, _), state in versions.states(site, version.product) if one.id == version.id
        ),
        "provisional": any(domain.provisional for domain in model.domains),
        "properties": domains[-1]["properties"],
        "origin": version.origin,
        "parent": version.parent,
        "summary": version.summary,
        "at": record.at,
        "who": record.who,
        "why": record.why,
        "source": version.source,
        "source_hash": version.source_hash,
        "axis": {
            "from": float(model.axis.x[0]),
            "to": float(model.axis.x[-1]),
            "points": len(model.axis.x),
            "unit": model.axis.unit,
            "signal": model.axis.signal,
        },
        "domains": domains,
        "gates": [finding._asdict() for finding in findings_of(version)],
        "decisions": [{"act": d.act, "at": r.at, "who": r.who, "why": r.why} for d, r in decisions],
    }


def facts(about: dict[str, Any]) -> list[tuple[str, str]]:
    """Its JSON as rows of label and text."""
    axis, parent = about["axis"], f", from version {about['parent']}" if about["parent"] else ""
    rows = [
        ("Version", f"{about['version']} of {about['product']}: {about['state']}{parent}"),
        ("Why it exists", about["summary"]),
        ("Made", _act(about)),
        *([("Source", f"{about['source']} (SHA-256 {about['source_hash']})")] if about["source"] else []),
        (
            "Axis",
            f"{axis['from']:g} to {axis['to']:g} {axis['unit']}, {axis['points']} points, {axis['signal']}",
        ),
    ]
    for domain in about["domains"]:
        name = wording.domain(domain["episode"])
        errors = [
            f"{prop} {p['expected_error']:.3g} (range {p['low']:.4g} to {p['high']:.4g})"
            if p["usable"]
            else f"{prop} has no reference values, and is not usable"
            for prop, p in domain["properties"].items()
        ]
        text = f"Of {name}{', provisional' * domain['provisional']}. Expected error: {'; '.join(errors)}."
        if values := domain["references"]:
            told = (f"{v['sample_id']} ({v['property']} {v['value']:g})" for v in values)
            text += f" Learnt from {listing(told, 12)}."
        rows.append(("Domain", text))
    rows += [
        (f"Gate {'passed' if g['passed'] else 'FAILED'}", f"{g['gate'].capitalize()}. {g['text']}")
        for g in about["gates"]
    ]
    return rows + [(decision["act"].capitalize(), _act(decision)) for decision in about["decisions"]]


def _act(act: dict[str, Any]) -> str:
    return f"{clock.local(act['at'])} by {act['who']}" + (f": {act['why']}" if act["why"] else "")


def _domain(site: Site, domain: Domain, learnt: Learnt) -> dict[str, Any]:
    references = [known.reference for known in lab.as_learnt(site.db, learnt.references)]
    return {
        "episode": domain.episode,
        "provisional": domain.provisional,
        "properties": {
            name: {
                "expected_error": p.error if p.referenced else None,
                "usable": p.referenced,
                "low": p.span[0],
                "high": p.span[1],
            }
            for name, p in domain.predictors.items()
        },
        "references": [
            {"sample_id": r.sample_id, "property": r.property, "value": r.value} for r in references
        ],
    }
