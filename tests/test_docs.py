import re
from pathlib import Path

import click
import msgspec
import pytest

from monitor import settings
from monitor.cli import nirwatch

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def commands(group=nirwatch, above="nirwatch"):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield f"{above} {name}", command
        if isinstance(command, click.Group):
            yield from commands(command, f"{above} {name}")


def test_every_command_and_option_is_in_the_manual():
    manual = "\n".join(PAGES.values())
    words = [
        word
        for name, c in commands()
        for word in [name, *(max(p.opts, key=len) for p in c.params if isinstance(p, click.Option))]
    ]
    assert [word for word in dict.fromkeys(words) if not re.search(rf"{word}(?![\w-])", manual)] == []


def test_every_setting_is_in_the_manual():
    kinds = [
        kind
        for kind in vars(settings).values()
        if isinstance(kind, type) and issubclass(kind, msgspec.Struct)
    ]
    names = {name for kind in kinds for name in kind.__struct_fields__}
    assert [
        name for name in names if not re.search(rf"[`.\[]{name}[`.\]]", PAGES[ROOT / "docs/settings.md"])
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_a_page_names_only_commands_and_pages_that_exist(page):
    known = {name for name, _ in commands()}
    assert set(re.findall(r"(?m)(?:`|^\$? *)(nirwatch [a-z]+)(?=`| [-A-Z]| *$)", PAGES[page])) <= known
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", PAGES[page])
    assert [link for link in links if not (page.parent / link).exists()] == []
