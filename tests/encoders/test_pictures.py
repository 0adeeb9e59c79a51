"""Pictures as people save them."""

import io
import os
import struct
from pathlib import Path

import numpy as np
import pytest

from tests.encoders.models import needs
from ulmus._data.encoders import pictures, thumbnail
from ulmus._data.encoders.pictures import BadPicture, read_picture

Image = pytest.importorskip("PIL.Image")
GRAYS = np.linspace(0, 255, 24 * 32).round().astype(np.uint8).reshape(24, 32)


def pixels(path):
    return np.asarray(read_picture(str(path), 512), int)


@pytest.mark.parametrize(
    ("name", "picture"),
    [
        ("gray.png", Image.fromarray(GRAYS)),
        ("gray.jpg", Image.fromarray(GRAYS)),
        ("color.webp", Image.fromarray(GRAYS).convert("RGB")),
        ("color.avif", Image.fromarray(GRAYS).convert("RGB")),
        ("palette.png", Image.fromarray(GRAYS).convert("P")),
        ("opaque.png", Image.fromarray(GRAYS).convert("RGBA")),
        ("ink.tif", Image.fromarray(GRAYS).convert("CMYK")),
        ("deep.png", Image.fromarray(GRAYS.astype(np.uint16) * 257)),
        ("twelve_bits.tiff", Image.fromarray(GRAYS.astype(np.uint16) * 16)),
        ("fractions.tif", Image.fromarray(GRAYS / np.float32(255))),
    ],
)
def test_every_format_and_depth_gives_the_same_pixels(tmp_path, name, picture):
    picture.save(tmp_path / name, quality=98) if "tif" not in name else picture.save(
        tmp_path / name
    )
    assert np.abs(pixels(tmp_path / name) - GRAYS[..., None]).max() <= 4


def test_what_is_transparent_is_white(tmp_path):
    Image.new("LA", (4, 4), (0, 0)).save(tmp_path / "alpha.png")
    Image.new("P", (4, 4), 0).save(tmp_path / "palette.png", transparency=0)
    assert pixels(tmp_path / "alpha.png").min() == pixels(tmp_path / "palette.png").min() == 255


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
def test_a_picture_is_turned_as_its_exif_says(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned a quarter clockwise
    Image.fromarray(np.rot90(GRAYS)).save(path := tmp_path / f"a.{suffix}", exif=exif)
    assert np.abs(pixels(path) - GRAYS[..., None]).mean() < 3


@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_ill_typed_tag_does_not_spoil_a_photo(tmp_path, orientation):
    from PIL import ImageOps

    def save(name, *tags):
        entries = b"".join(struct.pack("<HHI4s", *tag) for tag in tags)
        exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4)
        Image.fromarray(GRAYS).save(tmp_path / name, exif=exif)
        return tmp_path / name

    turn, text_for_a_fraction = (0x0112, 3, 1, bytes([orientation])), (0x011A, 2, 3, b"72")
    with Image.open(save("good.jpg", turn)) as good:
        expected = np.asarray(ImageOps.exif_transpose(good).convert("RGB"))
    assert (pixels(save("odd.jpg", turn, text_for_a_fraction)) == expected).all()


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_tags_that_cannot_be_read_are_passed_over(tmp_path, suffix):
    Image.fromarray(GRAYS).save(path := tmp_path / f"a.{suffix}", exif=b"Exif\0\0no tags here")
    assert np.abs(pixels(path) - GRAYS[..., None]).mean() < 3


def test_heic_is_read_and_turned_once():
    pytest.importorskip("pi_heif")
    # GRAYS, stored on its side and tagged so, as a phone does.
    assert np.abs(pixels(Path(__file__).with_name("turned.heic")) - GRAYS[..., None]).mean() < 3


def test_a_jpeg_of_200_megapixels_is_read_at_a_fraction_of_its_size(tmp_path):
    Image.new("L", (16_320, 12_240), 99).save(path := tmp_path / "a.jpg")
    assert pixels(path).shape == (512, 683, 3)
    assert np.abs(pixels(path) - 99).max() <= 1
    size = struct.pack(">HH", 12_240, 16_320)
    path.write_bytes(path.read_bytes().replace(size, struct.pack(">HH", 60_000, 60_000), 1))
    with pytest.raises(BadPicture, match="over 300 million pixels"):
        pixels(path)


def test_a_thin_strip_stays_small(tmp_path):
    Image.new("L", (50_000, 2)).save(tmp_path / "strip.png")
    assert pixels(tmp_path / "strip.png").shape == (2, 8, 3)


def test_each_fault_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(GRAYS).save("whole.jpg")
    Image.new("1", (2_000, 1_000)).save("huge.png")
    Image.fromarray(GRAYS).save("other.png", "PPM")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "whole.jpg").read_bytes()[:-60])
    (tmp_path / "empty.png").touch()
    monkeypatch.setattr(pictures, "MOST_PIXELS", 10**6)
    faults = {
        "gone.jpg": "missing",
        "a\0.jpg": "missing",
        "huge.png": "too large",
        ".": "not a file",
    }
    faults |= dict.fromkeys(["cut.jpg", "empty.png", "other.png"], "damaged")
    faults["https://example.invalid/a.jpg"] = "not fetched"
    if hasattr(os, "mkfifo"):
        os.mkfifo("pipe.jpg")
        faults["pipe.jpg"] = "not a file"
    for name, fault in faults.items():
        with pytest.raises(BadPicture, match=fault):
            read_picture(name, 64)


def test_a_thumbnail_holds_only_pixels(tmp_path):
    needs("pretrained")
    exif = Image.Exif()
    exif[0x010E] = "secret place"
    Image.new("RGB", (900, 300)).save(tmp_path / "a.jpg", exif=exif, comment="secret note")
    small = thumbnail(tmp_path / "a.jpg", 90)
    assert Image.open(io.BytesIO(small)).size == (90, 30)
    assert b"secret" not in small
