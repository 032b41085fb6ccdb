"""Checks on screenshots of the guest's screen."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from toolchain.qemu.failure import require

# Indexed by row, column and channel (red, green, blue).
Picture = NDArray[np.uint8]

MIN_COLOURS = 48
MAX_SHARE_OF_ONE_COLOUR = 0.85
MAX_MATCH_BETWEEN_SCENES = 0.7
MIN_MATCH_WITH_SHOT = 0.97


def load(path: Path) -> Picture:
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"))


def save(picture: Picture, path: Path) -> None:
    Image.fromarray(picture).save(path)


def upside_down(picture: Picture) -> Picture:
    return picture[::-1, ::-1]


def match_share(first: Picture, second: Picture) -> float:
    """Returns the share of pixels that are identical."""
    require(first.shape == second.shape, f"the pictures differ in size: {first.shape}, {second.shape}")
    return float((first == second).all(axis=2).mean())


def check_not_blank(picture: Picture, name: str) -> None:
    """Fails on a blank screen, a text console, or a line of text on a plain background."""
    _, counts = np.unique(picture.reshape(-1, 3), axis=0, return_counts=True)
    commonest = counts.max() / counts.sum()
    require(len(counts) >= MIN_COLOURS, f"the {name} picture has only {len(counts)} colours")
    require(commonest <= MAX_SHARE_OF_ONE_COLOUR, f"the {name} picture is {commonest:.0%} one colour")


def check_different(first: Picture, second: Picture, names: str) -> None:
    shared = match_share(first, second)
    require(shared <= MAX_MATCH_BETWEEN_SCENES, f"{names} share {shared:.0%} of their pixels")


def check_shows(screen: Picture, expected: Picture) -> float:
    """Checks that the screen shows `expected`, correctly oriented. Returns the share of matching pixels."""
    shared = match_share(screen, expected)
    # A dark or symmetrical picture largely matches its own mirror image, so a high score is not enough.
    mistakes = {
        "turned by 180 degrees": upside_down(expected),
        "mirrored": expected[:, ::-1],
        "flipped": expected[::-1],
        "with red and blue swapped": expected[:, :, ::-1],
    }
    for mistake, mistaken in mistakes.items():
        score = match_share(screen, mistaken)
        require(
            score < shared or score < MIN_MATCH_WITH_SHOT,
            f"the screen may be {mistake}: that matches {score:.1%} of pixels, against {shared:.1%}",
        )
    require(shared >= MIN_MATCH_WITH_SHOT, f"the screen matches the game's shot in {shared:.1%} of pixels")
    return shared
