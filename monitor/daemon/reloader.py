"""Settings that change while the daemon runs."""

from copy import copy

from monitor import settings
from monitor.daemon.health import Health
from monitor.errors import NirwatchError
from monitor.folder.marks import mark_of
from monitor.workflows import setup
from monitor.workflows.site import Site


class Reloader:
    def __init__(self, site: Site, health: Health) -> None:
        self._site, self._health = site, health
        self._seen = self._state()
        self._judged: object = None

    def reload(self) -> None:
        """Put the file's settings on record and in force, if they are sound."""
        before, self._seen = self._seen, self._state()
        # A file that is half saved may be valid, so it has to be the same twice running.
        if self._seen != before or self._seen == self._judged:
            return
        trial = copy(self._site)
        try:
            trial.settings = settings.load(trial.config)
            setup.check_properties(trial)
            if trial.settings.database != self._site.settings.database:
                raise NirwatchError(f"{trial.config} names another database; restart nirwatch to use it.")
        except (NirwatchError, OSError) as error:
            self._health.raise_("settings", f"The earlier settings stay in force: {error}")
        else:
            setup.record_settings(trial)
            self._site.settings = trial.settings
            self._health.clear("settings", "The settings file is sound again.")
        self._judged = self._seen

    def _state(self) -> object:
        """Whether the settings are sound also depends on the models' properties."""
        try:
            mark = mark_of(self._site.config.stat())
        except OSError:
            mark = None
        return mark, [model.properties for _, model in self._site.state().active.values()]
