"""Each figure as a file of its own, as journals ask for them.

While the code runs, whatever Matplotlib draws as a PNG is also drawn as a PDF and a TIFF, under the
fingerprint of the PNG's pixels. The finished Word file then gives the figures' numbers.
"""

import hashlib
import io
import os
import re
import shutil
from pathlib import Path
from string import ascii_lowercase
from typing import Any
from xml.etree.ElementTree import fromstring

from PIL import Image

from glmreport.manuscript.revision.floats import blocks
from glmreport.manuscript.revision.package import unpack

_DPI = 600
_EMBED = re.compile(rb'<a:blip [^>]*?r:embed="([^"]*)"')


def keep_drawings(folder: Path) -> None:
    """From now on, keep the other forms of each PNG that Matplotlib draws in this process."""
    import matplotlib
    from matplotlib.backend_bases import FigureCanvasBase

    draw: Any = FigureCanvasBase.print_figure

    def print_figure(canvas: Any, target: Any, *arguments: Any, **options: Any) -> Any:
        result = draw(canvas, target, *arguments, **options)
        is_file = isinstance(target, str | os.PathLike) and os.path.isfile(target)
        data = Path(target).read_bytes() if is_file else getattr(target, "getvalue", bytes)()
        if isinstance(data, bytes) and (key := _pixels(data)):
            options = {n: v for n, v in options.items() if n not in ("metadata", "pil_kwargs")}
            large, options["dpi"] = io.BytesIO(), _DPI
            draw(canvas, large, **options | {"format": "png"})
            with Image.open(large) as image:
                page = Image.new("RGB", image.size, "white")
                page.paste(image, mask=image.convert("RGBA"))
                page.save(folder / f"{key}.tiff", dpi=(_DPI, _DPI), compression="tiff_lzw")
            with matplotlib.rc_context({"pdf.fonttype": 42}):  # journals refuse Type 3 fonts
                vector = {"format": "pdf", "metadata": {"CreationDate": None}}
                draw(canvas, folder / f"{key}.pdf", **options | vector)
        return result

    folder.mkdir(exist_ok=True)
    FigureCanvasBase.print_figure = print_figure  # type: ignore[assignment, method-assign]


def _pixels(data: bytes) -> str:
    """A PNG's fingerprint. Its bytes would not do, since masking removes its metadata."""
    if not data.startswith(b"\x89PNG"):
        return ""
    with Image.open(io.BytesIO(data)) as image:
        return hashlib.sha256(image.tobytes()).hexdigest()


def write_figures(word_file: Path, drawings: Path, folder: Path) -> tuple[list[Path], list[str]]:
    """The files of a Word file's numbered figures, and a warning for each that has none."""
    files, warnings = [], []
    folder.mkdir(exist_ok=True)
    for number, panels in _figures(word_file).items():
        for i, picture in enumerate(panels):
            name = number + ascii_lowercase[i % 26] * (i // 26 + 1) * (len(panels) > 1)
            stem = "-".join(re.findall(r"\w+", name.lower()))
            drawn = sorted(drawings.glob(f"{_pixels(picture) or 'none'}.*"))
            files += [shutil.copyfile(file, folder / f"{stem}{file.suffix}") for file in drawn]
            if not drawn:
                warnings.append(
                    f"{name} is no PNG that the code drew, so {folder.name}/ has no files for it. "
                    "Submit the picture's own file."
                )
    return files, warnings


def _figures(word_file: Path) -> dict[str, list[bytes]]:
    """The pictures in each numbered float."""
    parts = unpack(word_file.read_bytes())
    relationships = fromstring(parts["word/_rels/document.xml.rels"])
    targets = {each.get("Id"): f"word/{each.get('Target')}" for each in relationships}
    return {
        block.name: [
            parts.get(targets.get(key.decode(), ""), b"") for key in _EMBED.findall(block.xml)
        ]
        for block in blocks(parts["word/document.xml"])
        if block.name
    }
