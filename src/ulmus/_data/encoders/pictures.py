"""Picture files → upright RGB pixels."""

import io
import os
import re
import stat
import warnings
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from ulmus._data.encoders.extras import require

PICTURE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif"),
    *(".heic", ".heif", ".hif", ".avif"),
)
# Pillow would read more, some of them by starting other programs.
_FORMATS = ("PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF")
MOST_PIXELS = 120_000_000  # 360 MB when decoded
# A JPEG decodes straight to a fraction of its size, but a progressive one takes 3 bytes a pixel.
MOST_JPEG_PIXELS = 300_000_000
# For each value of EXIF's orientation, what sets the picture upright.
_TURNS = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE"}
_TURNS |= {6: "ROTATE_270", 7: "TRANSVERSE", 8: "ROTATE_90"}
MOST_BYTES = 500_000_000
_MOST_STRETCH = 4  # models scale the short side up, which would make a thin strip enormous
_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+://|data:", re.IGNORECASE)


class BadPicture(ValueError):
    """Says what is wrong with a file, in words that follow its name."""


def is_address(text: str) -> bool:
    return _ADDRESS.match(text) is not None


def picture_path(name: str) -> Path:
    """Return the path of a file that is safe to read whole."""
    if is_address(name):
        raise BadPicture("is a web address, and those are not fetched")
    try:
        status = Path(name).stat()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise BadPicture("is missing") from None
    except OSError as error:
        raise BadPicture(f"cannot be read ({error.strerror})") from None
    if not stat.S_ISREG(status.st_mode):
        raise BadPicture("is not a file")
    if status.st_size > MOST_BYTES:
        raise BadPicture(f"is too large (over {MOST_BYTES // 10**6} MB)")
    return Path(name)


def read_picture(name: str, side: int) -> Any:
    """Return the picture as it is meant to be seen, reduced until its short side is ``side``."""
    from PIL import Image

    path = picture_path(name)
    try:
        # Given a path, Pillow maps a plain TIFF into memory and garbles it if it is to be turned.
        with path.open("rb") as file, _opened(file) as opened:
            most = MOST_JPEG_PIXELS if opened.format == "JPEG" else MOST_PIXELS
            if opened.width * opened.height > most:
                raise _too_large(most)
            opened.draft(None, (side, side))
            picture = _in_rgb(_upright(opened))
    except BadPicture:
        raise
    except Image.DecompressionBombError:
        raise _too_large(MOST_PIXELS) from None
    except PermissionError as error:
        raise BadPicture(f"cannot be read ({error.strerror})") from None
    except Exception:  # Pillow's decoders raise a dozen kinds
        raise BadPicture("is damaged, or not a picture") from None
    short = min(picture.size)
    size = [
        round(min(length, _MOST_STRETCH * short) * min(1, side / short)) for length in picture.size
    ]
    return picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=3)


def thumbnail(path: str | os.PathLike[str], side: int = 256) -> bytes:
    """Return a new JPEG that fits a square of this side, and holds nothing else of the file.

    ValueError if the file is missing, damaged, too large or a web address.
    """
    require("pretrained", "Reading pictures")
    name = os.fspath(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = read_picture(name, side)
    except BadPicture as fault:
        raise ValueError(f'"{name}" {fault}.') from None
    picture.thumbnail((side, side))
    picture.info.clear()
    picture.save(buffer := io.BytesIO(), "JPEG", quality=85)
    return buffer.getvalue()


def _opened(file: IO[bytes]) -> Any:
    from PIL import Image, JpegImagePlugin

    start = file.read(12)
    file.seek(0)
    if start.startswith(b"\xff\xd8"):  # Image.open would refuse a large one for its full size
        return JpegImagePlugin.JpegImageFile(file)
    if start[4:8] != b"ftyp" or start[8:11] == b"avi":
        return Image.open(file, formats=_FORMATS)
    try:
        from pi_heif import HeifImageFile
    except ImportError:
        raise BadPicture('is HEIC, which needs pip install "ulmus[pretrained]"') from None
    return HeifImageFile(file)


def _too_large(most: int) -> BadPicture:
    return BadPicture(f"is too large (over {most // 10**6} million pixels)")


def _upright(picture: Any) -> Any:
    """Pillow's exif_transpose also writes the other tags anew, and fails on an ill-typed one."""
    from PIL import ExifTags, Image

    picture.load()
    turn = None
    with suppress(Exception):  # tags that cannot be read leave a good picture as it lies
        turn = _TURNS.get(picture.getexif().get(ExifTags.Base.Orientation))
    return picture.transpose(Image.Transpose[turn]) if turn else picture


def _in_rgb(picture: Any) -> Any:
    from PIL import Image

    if picture.mode.startswith(("I", "F")):
        # Pillow would cut deep grays off at 255. Instruments seldom fill their range.
        levels = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0)
        levels -= min(levels.min(), 0)
        levels *= 255 / (levels.max() or 1)
        picture = Image.fromarray(np.rint(levels).astype(np.uint8))
    if picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(white, picture.convert("RGBA"))
    return picture.convert("RGB")
