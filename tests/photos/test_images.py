import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps

from placebrief.models.images import PHOTO_SUFFIXES, THUMBNAIL_SIDE, UnreadablePhotoError, open_picture

pillow_heif.register_heif_opener()


@pytest.fixture
def reopen(tmp_path):
    def reopen(image, name, **options):
        image.save(tmp_path / name, **options)
        return open_picture(tmp_path / name)

    return reopen


def difference(image, other):
    return np.abs(np.asarray(image, float) - np.asarray(other.convert("RGB"), float)).mean()


def exif_with(**tags):
    exif = Image.Exif()
    exif.update({ExifTags.Base[name]: value for name, value in tags.items()})
    return exif.tobytes()


@pytest.mark.parametrize("suffix", sorted(PHOTO_SUFFIXES))
def test_every_format_opens_under_an_upper_case_name(reopen, photo, suffix):
    assert difference(reopen(photo("coffee"), f"A{suffix.upper()}").image, photo("coffee")) < 8


def test_content_counts_and_not_the_suffix(reopen, photo):
    assert difference(reopen(photo("coffee"), "a.jpg", format="PNG").image, photo("coffee")) == 0


@pytest.mark.parametrize(
    ("mode", "name"), [("CMYK", "a.jpg"), ("L", "a.jpg"), ("P", "a.png"), ("1", "a.png")]
)
def test_other_colour_modes_become_rgb(reopen, photo, mode, name):
    image = photo("coffee").convert(mode)
    assert difference(reopen(image, name).image, image) < 5


def test_sixteen_bit_grey_is_scaled_and_not_clipped(reopen, photo):
    grey = photo("coffee").convert("L")
    assert difference(reopen(Image.fromarray(np.asarray(grey, np.uint16) * 257), "a.png").image, grey) < 1


@pytest.mark.parametrize(
    ("mode", "name"), [("RGBA", "a.png"), ("LA", "a.png"), ("RGBA", "a.gif"), ("RGBA", "a.webp")]
)
def test_what_is_transparent_becomes_white(reopen, mode, name):
    assert reopen(Image.new(mode, (40, 30)), name).image.getpixel((5, 5)) == (255, 255, 255)


def test_an_animation_gives_its_first_frame(reopen):
    red, blue = (Image.new("RGB", (40, 30), colour) for colour in ("red", "blue"))
    assert difference(reopen(red, "a.gif", save_all=True, append_images=[blue]).image, red) == 0


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation_is_undone(reopen, photo, tmp_path, orientation):
    picture = reopen(photo("coffee"), "a.jpg", exif=exif_with(Orientation=orientation))
    upright = ImageOps.exif_transpose(Image.open(tmp_path / "a.jpg"))
    assert (picture.width, picture.height) == upright.size
    assert difference(picture.image, upright) == 0


@pytest.mark.parametrize("name", ["a.heic", "a.avif", "a.webp", "a.png"])
def test_other_formats_are_turned_once(reopen, photo, name):
    picture = reopen(photo("coffee"), name, exif=exif_with(Orientation=6))
    assert difference(picture.image, photo("coffee").transpose(Image.Transpose.ROTATE_270)) < 8


def test_broken_metadata_does_not_lose_the_photo(reopen, photo):
    picture = reopen(photo("coffee"), "a.jpg", exif=b"Exif\0\0nonsense", icc_profile=b"nonsense")
    assert difference(picture.image, photo("coffee")) < 5


def test_a_thumbnail_has_no_metadata(reopen, photo):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    secrets = {
        "exif": exif_with(Artist="secret"),
        "comment": "secret",
        "xmp": b"secret",
        "icc_profile": profile,
    }
    thumbnail = reopen(photo("coffee"), "a.jpg", **secrets).thumbnail()
    assert b"secret" not in thumbnail
    assert all(key.startswith("jfif") for key in Image.open(io.BytesIO(thumbnail)).info)


@pytest.mark.parametrize(("name", "size"), [("a.jpg", (8160, 6120)), ("a.png", (3001, 2251))])
def test_a_large_photo_is_decoded_small(reopen, photo, name, size):
    picture = reopen(photo("coffee").resize(size, Image.Resampling.NEAREST), name, compress_level=1)
    assert (picture.width, picture.height) == size
    assert picture.image.size == (THUMBNAIL_SIDE, THUMBNAIL_SIDE * 3 // 4)
    assert difference(picture.image, photo("coffee").resize(picture.image.size)) < 5


@pytest.mark.parametrize("side", [12_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header_alone(tmp_path, side):
    path = tmp_path / "a.png"
    Image.new("L", (1, 1)).save(path)
    content = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    path.write_bytes(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])
    with pytest.raises(UnreadablePhotoError, match="120 megapixels"):
        open_picture(path)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".gif", ".heic", ".avif"])
def test_half_a_file_is_unreadable(tmp_path, photo, suffix):
    path = tmp_path / f"a{suffix}"
    photo("coffee").save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(UnreadablePhotoError):
        open_picture(path)


@pytest.mark.parametrize(
    ("content", "reason"), [(b"", "empty"), (b"<html>", "not a JPEG"), (None, "such file|find")]
)
def test_the_reason_is_given_without_the_path(tmp_path, content, reason):
    if content is not None:
        (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(UnreadablePhotoError, match=reason) as error:
        open_picture(tmp_path / "a.jpg")
    assert "a.jpg" not in str(error.value)
