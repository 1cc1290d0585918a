"""A video of a run, made of screenshots.

A screen recording could catch a secret in the instant before it is masked, whereas a screenshot is masked before
anyone gets it. Between screenshots only the pointer moves, and it is drawn here. So the time spent waiting for the
model does not appear in the video.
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
Size = tuple[int, int]

POINTER_OUTLINE = [(0, 0), (0, 24), (6, 19), (10, 28), (15, 26), (11, 17), (18, 17)]
POINTER_FILL = (21, 24, 39)
POINTER_BORDER = (255, 255, 255)
POINTER_IMAGE_SIZE = 32
POINTER_MARGIN = 2  # pixels around the pointer, for its border
OVERSAMPLING = 4  # the pointer is drawn this much larger and then reduced, for smooth edges

FRAME_RATE = 25
MAX_GIF_FRAMES = 600  # a GIF is put together in memory
GIF_COLOURS = 253  # leaves room in the palette for the pointer
MAX_FFMPEG_MESSAGE_BYTES = 300
CODECS = {
    ".mp4": ["-c:v", "libx264", "-preset", "veryfast", "-movflags", "+faststart"],
    ".webm": ["-c:v", "libvpx-vp9", "-deadline", "realtime", "-crf", "30", "-b:v", "0"],
}


@dataclass
class Still:
    """A screenshot that is shown for `seconds`, while the pointer moves from `start` to `end`."""

    png: bytes
    seconds: float
    start: Point
    end: Point

    def picture(self, size: Size) -> Image.Image:
        """Return the screenshot, scaled and padded to `size`."""
        return ImageOps.pad(Image.open(BytesIO(self.png)).convert("RGB"), size)

    def pointer_path(self, max_positions: int = FRAME_RATE) -> list[tuple[Point, int]]:
        """Return each position of the pointer, and for how many frames it lasts. It moves for up to half a second."""
        frames = max(1, round(self.seconds * FRAME_RATE))
        if self.start == self.end:
            return [(self.end, frames)]
        moves = max(0, min(frames // 2, FRAME_RATE // 2, max_positions - 1))
        start_x, start_y = self.start
        end_x, end_y = self.end
        path = []
        for move in range(moves):
            progress = _ease_in_out(move / moves)
            point = (start_x + (end_x - start_x) * progress, start_y + (end_y - start_y) * progress)
            path.append((point, 1))
        path.append((self.end, frames - moves))
        return path


class Video:
    """Collects screenshots, and writes them to a .gif, .mp4 or .webm file. Raises SetupError at once if it cannot."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.stills: list[Still] = []
        self._suffix = file.suffix.lower()
        if self._suffix != ".gif" and self._suffix not in CODECS:
            raise SetupError(f"cannot make the video {file}: its name must end in .gif, .mp4 or .webm")
        if self._suffix in CODECS and not shutil.which("ffmpeg"):
            raise SetupError(f"a {self._suffix} video needs ffmpeg on the PATH: install it, or name a .gif file")
        check_writable(file)

    def add(self, picture: Image.Image, seconds: float, start: Point, end: Point) -> None:
        """Show `picture` for `seconds`, while the pointer moves from `start` to `end`."""
        png = BytesIO()
        picture.save(png, "PNG", compress_level=1)
        self.stills.append(Still(png.getvalue(), seconds, start, end))

    def save(self) -> None:
        """Write the file, unless no page was ever shown."""
        if not self.stills:
            return
        width, height = Image.open(BytesIO(self.stills[0].png)).size
        even_size = (width - width % 2, height - height % 2)  # the codecs refuse odd sizes
        with writing(self.file) as draft:
            if self._suffix == ".gif":
                self._write_gif(draft, even_size)
            else:
                self._write_with_ffmpeg(draft, even_size)

    def _write_gif(self, file: Path, size: Size) -> None:
        max_positions = MAX_GIF_FRAMES // len(self.stills)
        milliseconds = []
        for still in self.stills:
            for _, frame_count in still.pointer_path(max_positions):
                milliseconds.append(1000 * frame_count // FRAME_RATE)
        frames = self._gif_frames(size, max_positions)
        first_frame = next(frames)
        first_frame.save(file, "GIF", save_all=True, append_images=frames, duration=milliseconds, loop=0)

    def _gif_frames(self, size: Size, max_positions: int) -> Iterator[Image.Image]:
        for still in self.stills:
            # The frames of a screenshot share one palette, so that they differ only in the pointer.
            background = still.picture(size).quantize(GIF_COLOURS, Image.Quantize.MEDIANCUT)
            for (left, top), _ in still.pointer_path(max_positions):
                frame = background.copy()
                outline = [(left + x, top + y) for x, y in POINTER_OUTLINE]
                ImageDraw.Draw(frame).polygon(outline, fill=POINTER_FILL, outline=POINTER_BORDER)
                yield frame

    def _write_with_ffmpeg(self, file: Path, size: Size) -> None:
        width, height = size
        source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{width}x{height}", "-r", str(FRAME_RATE), "-i", "-"]
        output = [*CODECS[self._suffix], "-pix_fmt", "yuv420p", str(file.absolute())]
        command = ["ffmpeg", "-v", "error", *source, *output]
        with TemporaryFile() as stderr:
            ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=stderr)
            with suppress(BrokenPipeError), ffmpeg:  # if ffmpeg stops early, its own message says why
                assert ffmpeg.stdin
                ffmpeg.stdin.writelines(self._raw_frames(size))
            if ffmpeg.wait() != 0:
                stderr.seek(0)
                message = stderr.read(MAX_FFMPEG_MESSAGE_BYTES).decode(errors="replace")
                one_line = " ".join(message.split())
                raise SetupError(f"ffmpeg could not make {self.file} ({one_line}): name a .gif file instead")

    def _raw_frames(self, size: Size) -> Iterator[bytes]:
        pointer = _pointer_image()
        for still in self.stills:
            background = still.picture(size)
            for (x, y), frame_count in still.pointer_path():
                frame = background.copy()
                frame.paste(pointer, (round(x) - POINTER_MARGIN, round(y) - POINTER_MARGIN), pointer)
                pixels = frame.tobytes()
                for _ in range(frame_count):
                    yield pixels


def _ease_in_out(progress: float) -> float:
    return progress**2 * (3 - 2 * progress)


def _pointer_image() -> Image.Image:
    side = POINTER_IMAGE_SIZE * OVERSAMPLING
    image = Image.new("RGBA", (side, side))
    outline = [((x + POINTER_MARGIN) * OVERSAMPLING, (y + POINTER_MARGIN) * OVERSAMPLING) for x, y in POINTER_OUTLINE]
    draw = ImageDraw.Draw(image)
    draw.polygon(outline, fill=POINTER_FILL)
    closed_outline = outline + outline[:2]  # past the start, so that the first corner is rounded too
    draw.line(closed_outline, fill=POINTER_BORDER, width=POINTER_MARGIN * OVERSAMPLING, joint="curve")
    return image.reduce(OVERSAMPLING)
