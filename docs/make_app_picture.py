"""Write docs/app.png. Run `python -m docs.make_app_picture` in the root, with chromium on PATH."""

from io import BytesIO
from pathlib import Path

from PIL import Image

from tests.app.browser import chromium, final, press, running, visit

with running() as (_, address), chromium() as browser:
    page = visit(browser, address)
    press(page, "Try the example")
    final(page)
    picture = Image.open(BytesIO(page.screenshot())).convert("RGB")
picture.quantize(128, Image.Quantize.FASTOCTREE).save(
    Path(__file__).with_name("app.png"), optimize=True
)
