"""The pictures that int8 ranges are measured on. Libraries ship them, so every machine has the same."""

from importlib.resources import files

from PIL import Image

from workers.encoders.pixels import Pixels, squash

_PICTURES = {
    "skimage.data": (
        "astronaut.png",
        "camera.png",
        "chelsea.png",
        "coffee.png",
        "hubble_deep_field.jpg",
        "logo.png",
        "motorcycle_left.png",
        "page.png",
        "rocket.jpg",
        "text.png",
    ),
    "sklearn.datasets.images": ("china.jpg", "flower.jpg"),
}
_VIEWS = ((0, 0, 1, 1), (0.2, 0, 0.7, 0.5), (0.4, 0.4, 1, 1))


def calibration_pixels() -> Pixels:
    views = []
    for package, names in _PICTURES.items():
        for name in names:
            with (files(package) / name).open("rb") as file:
                image = Image.open(file).convert("RGB")
            width, height = image.size
            views += [
                image.crop((x0 * width, y0 * height, x1 * width, y1 * height)) for x0, y0, x1, y1 in _VIEWS
            ]
    return squash(views)
