"""A video of a run, made of stills.

A stream of the screen could catch a secret in the instant before it is masked; a still is masked before anyone has
it. Between stills only the pointer moves, and it is drawn here. So waits for the model take no time in the video.
"""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile

from PIL import Image, ImageDraw, ImageOps

from browseruse.core.errors import SetupError
from browseruse.core.files import check_writable, writing

Point = tuple[float, float]

POINTER = [(0, 0), (0, 24), (6, 19), (10, 28), (15, 26), (11, 17), (18, 17)]
RATE = 25
MOST_GIF_FRAMES = 600  # a GIF is put together in memory
CODECS = {
    ".mp4": ["-c:v", "libx264", "-preset", "veryfast", "-movflags", "+faststart"],
    ".webm": ["-c:v", "libvpx-vp9", "-deadline", "realtime", "-crf", "30", "-b:v", "0"],
}


@dataclass
class Still:
    png: bytes
    seconds: float
    start: Point  # the pointer glides from here
    end: Point


class Video:
    def __init__(self, file: Path) -> None:
        self.file, self._kind = file, file.suffix.lower()
        self.stills: list[Still] = []
        if self._kind not in (".gif", *CODECS):
            raise SetupError(f"cannot make the video {file}: its name must end in .gif, .mp4 or .webm")
        if self._kind in CODECS and not shutil.which("ffmpeg"):
            raise SetupError(f"a {self._kind} video needs ffmpeg on the PATH: install it, or name a .gif file")
        check_writable(file)

    def add(self, picture: Image.Image, seconds: float, start: Point, end: Point) -> None:
        png = BytesIO()
        picture.save(png, "PNG", compress_level=1)
        self.stills.append(Still(png.getvalue(), seconds, start, end))

    def save(self) -> None:
        if not self.stills:  # no page was ever shown
            return
        width, height = Image.open(BytesIO(self.stills[0].png)).size
        with writing(self.file) as draft:
            (self._gif if self._kind == ".gif" else self._film)(draft, (width // 2 * 2, height // 2 * 2))

    def _scenes(self, size: tuple[int, int]) -> Iterator[tuple[Image.Image, Still]]:
        return ((ImageOps.pad(Image.open(BytesIO(still.png)).convert("RGB"), size), still) for still in self.stills)

    def _gif(self, file: Path, size: tuple[int, int]) -> None:
        most = MOST_GIF_FRAMES // len(self.stills)
        durations = [1000 * ticks // RATE for still in self.stills for _, ticks in _glide(still, most)]

        def frames() -> Iterator[Image.Image]:
            for picture, still in self._scenes(size):
                # One palette for a still, so that its frames differ only in the pointer.
                ground = picture.quantize(253, Image.Quantize.MEDIANCUT)
                for point, _ in _glide(still, most):
                    frame = ground.copy()
                    outline = [(point[0] + x, point[1] + y) for x, y in POINTER]
                    ImageDraw.Draw(frame).polygon(outline, fill=(21, 24, 39), outline=(255, 255, 255))
                    yield frame

        rest = frames()
        next(rest).save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)

    def _film(self, file: Path, size: tuple[int, int]) -> None:
        source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", "{}x{}".format(*size), "-r", str(RATE), "-i", "-"]
        command = ["ffmpeg", "-v", "error", *source, *CODECS[self._kind], "-pix_fmt", "yuv420p", str(file.absolute())]
        with TemporaryFile() as complaints:
            with suppress(BrokenPipeError), subprocess.Popen(command, stdin=subprocess.PIPE, stderr=complaints) as run:
                assert run.stdin
                for picture, still in self._scenes(size):
                    for point, ticks in _glide(still):
                        run.stdin.writelines([_with_pointer(picture, point).tobytes()] * ticks)
            if run.wait():
                complaints.seek(0)
                said = " ".join(complaints.read(300).decode(errors="replace").split())
                raise SetupError(f"ffmpeg could not make {self.file} ({said}): name a .gif file instead")


def _glide(still: Still, most: int = RATE) -> list[tuple[Point, int]]:
    """The pointer's places during a still, each with how many ticks it lasts. It moves for up to half a second."""
    ticks = max(1, round(still.seconds * RATE))
    moves = 0 if still.start == still.end else max(0, min(ticks // 2, RATE // 2, most - 1))
    (x, y), (to_x, to_y) = still.start, still.end
    shares = [(n / moves) ** 2 * (3 - 2 * n / moves) for n in range(moves)]
    return [*(((x + (to_x - x) * share, y + (to_y - y) * share), 1) for share in shares), (still.end, ticks - moves)]


def _with_pointer(picture: Image.Image, point: Point) -> Image.Image:
    fine = Image.new("RGBA", (128, 128))  # drawn large and reduced, for smooth edges
    outline = [(4 * x + 8, 4 * y + 8) for x, y in POINTER]
    pen = ImageDraw.Draw(fine)
    pen.polygon(outline, fill="#151827")
    pen.line([*outline, *outline[:2]], fill="white", width=8, joint="curve")
    pointer, frame = fine.reduce(4), picture.copy()
    frame.paste(pointer, (round(point[0]) - 2, round(point[1]) - 2), pointer)
    return frame
