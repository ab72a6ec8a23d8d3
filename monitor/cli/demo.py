"""`nirwatch demo`"""

import sys
import textwrap

import click

from monitor.cli import output
from monitor.demo import plant
from monitor.demo.story import STAGES, Line, Story


@click.command()
@click.option("--print", "printed", is_flag=True, help="Print the story, even in a terminal.")
def demo(printed: bool) -> None:
    """Watch the whole loop on a simulated plant. It needs no settings, no instrument and no data.

    In a terminal it takes two minutes on the operator's screen; q ends it. Elsewhere it prints the story,
    with the errors that it measured. It works in a temporary folder, and leaves nothing behind.
    """
    output.say("Calibrating on simulated spectra...")
    with plant.temporary() as simulated:
        if printed or not (sys.stdin.isatty() and sys.stdout.isatty()):
            Story(simulated, _Printer(), pace=0).tell()
            return
        from monitor.demo.screen import Guided

        screen = Guided(simulated)
        screen.operate()
    raise SystemExit(screen.return_code)


class _Printer:
    stage = ""

    def __call__(self, line: Line) -> None:
        if line.stage != self.stage:
            self.stage = line.stage
            output.tell("", f"{STAGES.index(line.stage) + 1}. {line.stage}")
        if not line.is_passing:
            output.tell(*textwrap.wrap(line.text, 79, initial_indent="   ", subsequent_indent="   "))
