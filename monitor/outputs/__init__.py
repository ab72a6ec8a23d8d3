"""What the plant is sent. Outputs follow the log from threads of their own, so none can delay scoring."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from monitor.workflows import alarms
from monitor.workflows.site import ITSELF, Site
from storage.errors import StorageError
from storage.queries import events

if TYPE_CHECKING:
    from monitor.outputs.dispatch import Dispatcher
    from monitor.outputs.follower import Output

ALARM = "output:"  # and the output's name


class Outputs:
    """Delivers the outputs that the settings name, for as long as it is held. Enter it before scoring."""

    def __init__(self, config: Path) -> None:
        self._config = config
        self._dispatcher: Dispatcher | None = None

    def __enter__(self) -> Self:
        site = Site(self._config, ITSELF)
        outputs = _configured(site)
        with suppress(StorageError):
            _clear_abandoned(site, outputs)
        if outputs:
            from monitor.outputs.dispatch import Dispatcher

            self._dispatcher = Dispatcher(site, outputs, ALARM)
        else:
            site.db.close()
        return self

    def __exit__(self, *_: object) -> None:
        if self._dispatcher:
            self._dispatcher.stop()
            self._dispatcher = None

    def wake(self) -> None:
        """Something was added to the log. What other processes add is found within a second."""
        if self._dispatcher:
            self._dispatcher.wake()

    def drain(self) -> None:
        """Wait until each output has caught up or has failed, which is then an alarm."""
        if self._dispatcher:
            self._dispatcher.drain()


def _configured(site: Site) -> "list[Output]":
    outputs: list[Output] = []
    if site.settings.results.folder:
        from monitor.outputs.results_folder import ResultsFolder

        outputs.append(ResultsFolder(site, site.settings.results.folder))
    if site.settings.alarms.command:
        from monitor.outputs.alarm_command import AlarmCommand

        outputs.append(AlarmCommand(site))
    return outputs


def _clear_abandoned(site: Site, outputs: "list[Output]") -> None:
    for alarm, _ in events.open_alarms(site.db):
        name = alarm.key.removeprefix(ALARM)
        if name != alarm.key and all(output.name != name for output in outputs):
            alarms.clear(site, alarm.key, f"The {name} is no longer in the settings.")
