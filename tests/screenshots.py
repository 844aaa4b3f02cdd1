"""Writes docs/images from the real app on the demo study: `make screenshots`."""

import asyncio
import re
import tempfile
from pathlib import Path

from adjudica.study.demo.building import YOU, open_demo
from adjudica.tui.home import HomeScreen
from support.screens import opened, press

FOLDER = Path(__file__).parents[1] / "docs" / "images"
KEYS = {"label": "l", "moderate": "md", "ranking": "r"}


async def picture(study, name, keys):
    async with opened(study, HomeScreen, YOU, size=(110, 28)) as pilot:
        await press(pilot, *keys)
        drawing = pilot.app.export_screenshot(title="adjudica")
    # The fonts would be fetched from another host.
    drawing = re.sub(r"@font-face \{.*?\}", "", drawing, flags=re.DOTALL)
    drawing = drawing.replace("Fira Code,", "Menlo, DejaVu Sans Mono, Consolas,")
    (FOLDER / f"{name}.svg").write_text(drawing, encoding="utf-8")


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, open_demo(Path(scratch, "demo")) as demo:
        for name, keys in KEYS.items():
            asyncio.run(picture(demo, name, keys))
