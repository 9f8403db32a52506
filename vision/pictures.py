"""Pictures that the owner gives, and those that a model is shown."""

import io
import warnings

from PIL import Image, ImageOps

from guards.errors import BadInput, TooLarge
from vision.scene import Box, Shot

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
MOST_PIXELS = 50_000_000
MODEL_SIDE = 1568


def decode(data: bytes, source: str = "The image", page: int = 0) -> Shot:
    """Raises EOFError past the last page."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=FORMATS) as opened:
            opened.seek(page)
            if opened.width * opened.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            upright = ImageOps.exif_transpose(opened).convert("RGBA")
    except Image.DecompressionBombError:
        raise TooLarge(f"{source} has more than {MOST_PIXELS:,} pixels. Crop it or scale it down.") from None
    except (OSError, ValueError, SyntaxError):
        raise BadInput(f"{source} is damaged or no picture. Give a PNG, JPEG, WebP, GIF, BMP or TIFF file.") from None
    image = Image.new("RGB", upright.size, "white")
    image.paste(upright, mask=upright)
    return Shot(image, Box(0, 0, *image.size))


def as_jpeg(shot: Shot, longest_side: int = MODEL_SIDE) -> bytes:
    image, output = shot.image.copy(), io.BytesIO()
    image.thumbnail((longest_side, longest_side))
    image.save(output, "JPEG", quality=88)
    return output.getvalue()
