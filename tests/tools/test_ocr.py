import os

import pytest
from PIL import Image, ImageDraw, ImageFont

from browseruse.core.messages import ToolCall
from browseruse.core.toolbox import Toolbox
from browseruse.tools import ocr


def picture(text="", size=(400, 100), mode="RGB", ground="white", ink="black"):
    image = Image.new(mode, size, ground)
    ImageDraw.Draw(image).text((20, 25), text, ink, ImageFont.load_default(36))
    return image


def told(folder, path):
    return Toolbox(ocr.ocr_tools(None, folder)).call(ToolCall("read_image_text", {"path": path})).outcome.text


def sideways(file):
    exif = Image.Exif()
    exif[0x0112] = 6
    picture("Gate 12").rotate(90, expand=True).save(file, "JPEG", exif=exif)


SAVED = {
    "white on clear": lambda file: picture("Gate 12", mode="RGBA", ground=(0, 0, 0, 0), ink="white").save(file, "PNG"),
    "palette": lambda file: picture("Gate 12").save(file, "GIF"),
    "16 bits": lambda file: picture("Gate 12", mode="I;16", ground=60000, ink=9000).save(file, "PNG"),
    "from a phone": sideways,
}


@pytest.mark.parametrize("kind", SAVED)
def test_images_as_people_save_them(tmp_path, kind):
    SAVED[kind](tmp_path / "image")
    assert told(tmp_path, "image") == "The text in image:\n<page>\nGate 12\n</page>"


def test_a_file_is_read_again_only_when_it_changes(tmp_path):
    picture("Gate 12").save(tmp_path / "a.png")
    told(tmp_path, "a.png")
    hits = ocr._read_file_cached.cache_info().hits
    assert "Gate 12" in told(tmp_path, "a.png")
    assert ocr._read_file_cached.cache_info().hits == hits + 1
    picture("Gate 47").save(tmp_path / "a.png")
    os.utime(tmp_path / "a.png", (1, 1))
    assert "Gate 47" in told(tmp_path, "a.png")


def test_what_cannot_be_read_is_an_error_message(tmp_path):
    (tmp_path / "notes.png").write_text("not an image")
    picture("Gate 12").save(tmp_path / "cut.png")
    os.truncate(tmp_path / "cut.png", 300)
    Image.new("1", (9000, 8000)).save(tmp_path / "huge.png")
    for path, said in {
        "notes.png": "not an image",
        "cut.png": "truncated",
        "huge.png": "limit of 64 megapixels",
        "none.png": "No such file",
        "../a.png": "outside the folder",
    }.items():
        assert told(tmp_path, path).startswith("error:")
        assert said in told(tmp_path, path)
