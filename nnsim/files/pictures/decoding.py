"""From a picture file to its pixels, the right way up and without transparency."""

import io
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps

from nnsim.errors import NnsimError
from nnsim.model.data.fitting import Pixels, opaque

# Pillow knows others too, some of which start another program.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "PPM")
_MOST_PIXELS, _MOST_BYTES, _USUAL_BYTES = 80_000_000, 200_000_000, 60_000
SCAN_SIDE = 1200  # a picture to classify needs no more


def decoded_picture(stream: IO[bytes], side: int) -> tuple[Image.Image, tuple[int, int]]:
    """In the mode L or RGB, and its own height and width. It may come smaller, but not below `side`.

    A refusal is a clause, such as "it is damaged".
    """
    content = stream.read(_USUAL_BYTES)  # a read reserves all that it may get
    if len(content) == _USUAL_BYTES and len(content := content + stream.read(_MOST_BYTES)) > _MOST_BYTES:
        raise NnsimError(f"it is larger than {_MOST_BYTES // 10**6} MB")
    try:
        image: Image.Image = Image.open(io.BytesIO(content), formats=_FORMATS)
        if (pixels := image.width * image.height) > _MOST_PIXELS:
            raise Image.DecompressionBombError
        image.draft(None, (side, side))
        ImageOps.exif_transpose(image, in_place=True)
        scale = (pixels / (image.width * image.height)) ** 0.5
        size = round(image.height * scale), round(image.width * scale)
        if image.mode.startswith(("I", "F")):
            values = np.nan_to_num(np.asarray(image, np.float32)).clip(min=0)
            most = 65535 if values.max() > 255 or image.mode.startswith("I;16") else 255 if values.max() > 1 else 1
            image = Image.fromarray(np.rint(values * (255 / most)).clip(max=255).astype(np.uint8))
        if image.has_transparency_data:
            return opaque(image.convert("RGBA")), size
        return image if image.mode in ("L", "RGB") else image.convert("L" if image.mode == "1" else "RGB"), size
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        raise NnsimError(f"it has more than {_MOST_PIXELS // 10**6} million pixels") from None
    except MemoryError:
        raise
    except Exception:  # Pillow's decoders raise errors of many kinds
        is_heic = content[4:11] in (b"ftyphei", b"ftypmif")
        raise NnsimError("it is HEIC, so save it as JPEG" if is_heic else "it is damaged, or no picture") from None


def as_scan(image: Image.Image) -> Pixels:
    """A picture to classify."""
    image.thumbnail((2 * SCAN_SIDE, 2 * SCAN_SIDE))
    return np.array(image)


def read_scan(source: Path | bytes) -> Pixels:
    try:
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as stream:
            return as_scan(decoded_picture(stream, SCAN_SIDE)[0])
    except (NnsimError, OSError) as error:
        name = f"“{source.name}”" if isinstance(source, Path) else "the picture"
        raise NnsimError(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}.") from None
