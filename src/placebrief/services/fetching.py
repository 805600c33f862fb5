"""Doing ahead all that a first build or question would do with the network."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from placebrief.errors import InputError
from placebrief.models import answerer, vision
from placebrief.models.hub import READER_BASE
from placebrief.models.reader import prepare_reader

_USES = {
    "reviews": (READER_BASE, ("tokenizer.json", "model.safetensors"), prepare_reader),
    **{
        use: (model.source, (*model.vocabulary, "model.safetensors"), model.prepare)
        for use, model in (("photos", vision.PREPARED), ("questions", answerer.PREPARED))
    },
}


def fetch_models(uses: Sequence[str], say: Callable[[str], None]) -> Iterator[tuple[str, Path]]:
    """Each file, as OWNER/NAME/FILE, with its path on this machine. They are whole, so as to serve any use."""
    for use in set(uses) - _USES.keys():
        raise InputError(f'No model is for "{use}". Give any of: {", ".join(_USES)}.')
    for use in dict.fromkeys(uses or _USES):
        source, names, prepare = _USES[use]
        say(f"For {use}: {source.repository} ({source.licence})")
        yield from ((f"{source.repository}/{name}", source.fetch(name)) for name in names)
        prepare()
