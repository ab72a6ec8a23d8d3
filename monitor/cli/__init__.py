"""The `nirwatch` command. A command's module is imported only when it is called, for a quick start."""

import gc
import os
import sys
from importlib import import_module
from pathlib import Path

import click

from monitor.errors import NirwatchError
from monitor.text import printable
from storage.errors import StorageError

# By section of the help: each command's module, and its line there.
COMMANDS = {
    "Set up": {
        "demo": ("demo", "Watch the whole loop on a simulated plant."),
        "init": ("init", "Write the settings file and create the database."),
        "inspect": ("inspect", "Show what a file holds."),
        "calibrate": ("calibrate", "Build a model from spectra with reference values."),
    },
    "Run": {
        "run": ("run", "Watch the instrument's folder and score what lands there."),
        "status": ("status", "Say whether all is well."),
        "tui": ("tui", "Open the operator's screen."),
        "acknowledge": ("acknowledge", "Put on record that an alarm has been seen."),
        "score": ("score", "Score files without logging them."),
    },
    "Lab": {
        "queue": ("queue", "List the samples that the lab should measure."),
        "lab": ("lab", "Import, type, confirm or discard reference values."),
        "episode": ("episode", "List or open episodes, name their cause, or dismiss them."),
    },
    "Quality control": {
        "validate": ("validate", "Test whether NIR still agrees with the lab."),
        "explain": ("explain", "Show which wavelengths made a result's Q or T² high."),
        "check": ("check", "List scans of check samples, or override a failed one."),
        "amend": ("amend", "Give a result another sample id or product, or void it."),
    },
    "Models": {
        "model": ("model", "Show, activate, roll back, export or import versions."),
        "study": ("study", "Compare ways of updating on your own data."),
    },
    "Audit": {
        "history": ("history", "List results."),
        "trace": ("trace", "Tell the whole story of a sample."),
        "events": ("events", "List what happened and what people did."),
        "note": ("note", "Put a lamp change or a service visit on record."),
        "verify": ("verify", "Check that no record was edited, removed or inserted."),
        "backup": ("backup", "Copy the database."),
        "mirror": ("mirror", "Send new records to a central database."),
    },
}
_MODULES = {name: module for section in COMMANDS.values() for name, (module, _) in section.items()}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{_MODULES[cmd_name]}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:11}", line) for name, (_, line) in section.items()])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (NirwatchError, StorageError, OSError) as error:
            raise click.ClickException(sentence(error)) from None


def sentence(error: object) -> str:
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        error = f"{place}{error.strerror or error}; check the path, its permissions and the free space"
    text = printable(str(error))
    return text if text.endswith((".", "?")) else f"{text}."


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option("--config", type=click.Path(path_type=Path), help="The settings file. [default: nirwatch.toml]")
@click.version_option(package_name="nirwatch")
@click.pass_context
def nirwatch(context: click.Context, config: Path | None) -> None:
    """Scores an NIR spectrometer's spectra, says which numbers to trust, and repairs its model."""
    context.obj = config or Path(os.environ.get("NIRWATCH_CONFIG") or "nirwatch.toml")
    if not gc.isenabled():
        gc.freeze()
        gc.set_threshold(20_000)  # above what a batch of results holds
        gc.enable()


def main() -> None:
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    gc.disable()  # until the command is imported: that makes many objects, and no garbage
    nirwatch(prog_name="nirwatch")
