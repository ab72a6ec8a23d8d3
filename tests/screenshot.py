"""`make screenshot`: the README's picture, from the demo's story on the real screen."""

import asyncio
import re
import sys
from pathlib import Path

from monitor.demo import plant
from monitor.demo.story import Story
from monitor.tui.app import Nirwatch
from tests.shift import at


async def main(path):
    with plant.temporary() as simulated:
        Story(simulated, lambda _: None, pace=0.1).tell()
        async with at(Nirwatch(simulated.site), (140, 36)) as operator:
            await operator.see("Use the result", "newest", "Quit")
            picture = operator.app.export_screenshot(title="nirwatch tui")
    path.write_text(re.sub(r"@font-face \{[^}]*\}\s*", "", picture), "utf-8")  # or it would fetch a font


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
