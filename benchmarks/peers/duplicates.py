"""Edited copies found among the photos of their place, and distinct photos folded."""

import random
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from PIL import Image

from benchmarks.photo_sets import PLACE_SETS, parser_for, photos_in, print_row
from placebrief.looks import Look
from placebrief.models.vision import shared_vision
from placebrief.photos.duplicates import find_originals

COPIES_PER_PLACE = 2

Edit = Callable[[Image.Image, random.Random], tuple[Image.Image, int]]
"""Gives the edited image and the JPEG quality to save it at."""


def _resized(image: Image.Image, scale: float) -> Image.Image:
    return image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.LANCZOS)


def _cropped(image: Image.Image, margins: list[float]) -> Image.Image:
    left, top, right, bottom = margins
    width, height = image.size
    return image.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))


def _margins(chance: random.Random, most: float) -> list[float]:
    return [chance.uniform(0, most) for _ in range(4)]


EDITS: dict[str, Edit] = {
    "resized to 35-80%": lambda image, chance: (_resized(image, chance.uniform(0.35, 0.8)), 85),
    "JPEG quality 15-50": lambda image, chance: (image, chance.randint(15, 50)),
    "up to 12% off each edge": lambda image, chance: (_cropped(image, _margins(chance, 0.12)), 85),
    "middle 80%": lambda image, _: (_cropped(image, [0.1] * 4), 85),
    "cropped, resized and recompressed": lambda image, chance: (
        _resized(_cropped(image, _margins(chance, 0.08)), chance.uniform(0.5, 0.8)),
        chance.randint(30, 60),
    ),
}


def look_at_copy(path: Path, edit: Edit, chance: random.Random) -> Look:
    with tempfile.TemporaryDirectory() as folder, Image.open(path) as original:
        image, quality = edit(original.convert("RGB"), chance)
        image.save(copy := Path(folder, "copy.jpg"), quality=quality)
        return shared_vision().look(copy)[0]


def main() -> None:
    data = parser_for(__doc__).parse_args().data
    places = defaultdict(list)
    for name in PLACE_SETS:
        for path in photos_in(data, name):
            places[path.parent].append(path)

    chance = random.Random(0)
    found, original_kept, folded = defaultdict(list), [], []
    for paths in places.values():
        looks = [shared_vision().look(path)[0] for path in paths]
        folded += [
            (paths[index], paths[best]) for index, best in enumerate(find_originals(looks)) if best != index
        ]
        edits = list(EDITS) * COPIES_PER_PLACE
        sources = chance.sample(range(len(paths)), len(edits))
        copies = [
            look_at_copy(paths[source], EDITS[edit], chance)
            for source, edit in zip(sources, edits, strict=True)
        ]
        originals = find_originals(looks + copies)
        for edit, source, best in zip(edits, sources, originals[len(looks) :], strict=True):
            found[edit].append(best == originals[source])
            if found[edit][-1]:
                original_kept.append(best < len(looks))

    for edit, results in found.items():
        print_row(f"Found: {edit}", f"{mean(results):.1%}", f"of {len(results)}")
    print_row("Found: all", f"{mean(map(mean, found.values())):.1%}")
    print_row("The original is the one kept", f"{mean(original_kept):.1%}")
    total = sum(map(len, places.values()))
    print_row("The sets' own photos folded", f"{len(folded) / total:.2%}", f"of {total}")
    for copy, best in folded:
        print(f"  {copy.relative_to(data)} into {best.name}")


if __name__ == "__main__":
    main()
