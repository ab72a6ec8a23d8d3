"""Starting a site, and keeping its settings on record."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec

from monitor import settings
from monitor.errors import NirwatchError, listing
from monitor.workflows.site import Site
from storage.queries import events
from storage.records import Configuration


def initialise(config: Path, watch: Path | None = None) -> Site:
    if config.exists():
        raise NirwatchError(f"{config} exists already; edit it, or run `nirwatch init` in another folder.")
    folder = (watch or config.parent / "incoming").absolute()
    home = config.absolute().parent
    if watch and not watch.is_dir() and not folder.is_relative_to(home):
        raise NirwatchError(f"{watch} is not a folder; create or mount it first.")
    place = folder.relative_to(home) if folder.is_relative_to(home) else folder
    config.write_text(settings.template(place.as_posix()), encoding="utf-8")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return Site(config)
    except Exception:
        config.unlink()
        raise


def check_properties(site: Site) -> None:
    """A specification under a misspelt name would never be applied."""
    for product, (_, model) in site.state().active.items():
        for name in site.settings.product(product).properties:
            if name.lower() not in map(str.lower, model.properties):
                raise NirwatchError(
                    f"{site.config}: products.{product}.properties.{name} is not a property of the active "
                    f"model, which has {listing(model.properties)}; correct the name."
                )


def record_settings(site: Site) -> None:
    """If they differ from the last on record."""
    now = _flat(msgspec.to_builtins(site.settings, enc_hook=str))
    if command := site.settings.alarms.command:  # its arguments may hold a token
        digest = hashlib.sha256(repr(command).encode()).hexdigest()[:8]
        now["alarms.command"] = f"{command[0]} (arguments {digest})"
    text = msgspec.json.encode(now).decode()
    with site.db.writing():
        if (last := events.settings(site.db)) == text:
            return
        now, before = msgspec.json.decode(text), msgspec.json.decode(last or text)
        changes = [
            f"{name} from {before.get(name)} to {now.get(name)}"
            for name in now | before
            if now.get(name) != before.get(name)
        ]
        story = f"Settings changed: {'; '.join(changes)}." if last else "Settings recorded."
        site.record("settings", story, [Configuration(text)])


def _flat(table: dict[str, Any], section: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in table.items():
        flat |= _flat(value, f"{section}{name}.") if isinstance(value, dict) else {section + name: value}
    return flat
