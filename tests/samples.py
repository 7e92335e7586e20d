"""Small pictures, PDFs and videos for tests. Each maker returns the path that it wrote."""

from fractions import Fraction

import av
import numpy as np
from PIL import Image


def picture(seed=0, size=(160, 120)):
    """Smooth colours that survive compression, and differ with the seed and with any turn or flip."""
    corners = np.random.default_rng(seed).integers(40, 256, (3, 4, 3), dtype=np.uint8)
    return Image.fromarray(corners).resize(size, Image.Resampling.BILINEAR)


def difference(first, second):
    """The mean difference of two pictures' levels, from 0 to 255, whatever their sizes."""
    a, b = (np.asarray(each.convert("RGB").resize((32, 32)), float) for each in (first, second))
    return np.abs(a - b).mean()


def write_picture(path, seed=0, size=(160, 120), **options):
    picture(seed, size).save(path, **options)
    return path


def write_pages(path, pages, **options):
    """A PDF or a TIFF, by the suffix, with one picture a page."""
    pages[0].copy().save(path, save_all=True, append_images=[page.copy() for page in pages[1:]], **options)
    return path


def write_text_pdf(path, pages, *, size=(595, 842), rotate=0):
    """A PDF with a text layer. Each page is a string in Latin-1 without brackets."""
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for text in pages:
        lines = " ".join(f"({line}) Tj T*" for line in text.splitlines())
        content = f"BT /F 24 Tf 30 TL 40 {size[1] - 60} Td {lines} ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {size[0]} {size[1]}] /Rotate {rotate} "
            f"/Resources << /Font << /F 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        ]
    kids = " ".join(f"{4 + 2 * page} 0 R" for page in range(len(pages)))
    objects[1] = f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"
    body, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    path.write_bytes((body + index + trailer).encode("latin-1"))
    return path


def write_video(path, pictures=None, *, seconds=None, rate=25, **options):
    """A video that shows `pictures[k]` in second k; by default `picture(k)`, for `seconds` or else 3."""
    seconds = seconds or (len(pictures) if pictures else 3)
    pictures = pictures or [picture(second) for second in range(int(seconds) + 1)]
    times = [Fraction(number) / rate for number in range(round(seconds * rate))]
    return write_frames(path, [(time, pictures[int(time)]) for time in times], rate=rate, **options)


def write_frames(
    path,
    frames,
    *,
    rate=25,
    codec="libx264",
    pixels="yuv420p",
    keyframe_every=50,
    start=0,
    rotation=0,
    pixel_shape=1,
    encoder=None,
    container=None,
    muxer=None,
):
    """A video of (time, picture) pairs. The suffix names the container unless `container` does."""
    quiet = {"libx265": {"x265-params": "log-level=none:pools=1"}, "libx264": {"sc_threshold": "0"}}
    with av.open(str(path), "w", format=container, container_options=muxer or {}) as output:
        stream = output.add_stream(codec, rate=rate, options=quiet.get(codec, {}) | (encoder or {}))
        context = stream.codec_context
        context.width, context.height = frames[0][1].size
        context.pix_fmt, context.gop_size, context.thread_count = pixels, keyframe_every, 1
        if pixel_shape != 1:
            context.sample_aspect_ratio = Fraction(pixel_shape)
        if rotation:
            stream.set_display_rotation(rotation)
        converted = {}
        for time, image in frames:
            if id(image) not in converted:
                converted[id(image)] = av.VideoFrame.from_image(image).reformat(format=pixels)
            frame = converted[id(image)]
            frame.pts, frame.time_base = round((start + time) * rate), 1 / Fraction(rate)
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return path


def write_audio(path, *, cover=None):
    """A second of silence in an MP4, with the picture `cover` as its cover art."""
    with av.open(str(path), "w", format="mp4") as output:
        audio = output.add_stream("aac", rate=8000, layout="mono")
        if cover:
            art = output.add_stream("png")
            art.codec_context.width, art.codec_context.height = cover.size
            art.codec_context.pix_fmt, art.disposition = "rgb24", av.stream.Disposition.attached_pic
            output.mux(art.encode(av.VideoFrame.from_image(cover)) + art.encode(None))
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        output.mux(audio.encode(silence) + audio.encode(None))
    return path
