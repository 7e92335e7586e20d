"""A page: is it an advert, does it show smoking, name tobacco or, as an advert, look sexist?"""

from collections.abc import Sequence
from functools import partial

from schemas.messages import Scan
from schemas.values import storable
from workers.analysis.decoding import decode_each, with_readable
from workers.analysis.detectors import Detectors
from workers.analysis.jobs import Findings, Job, Outcome
from workers.cores import on_all_cores
from workers.media.pages import Page, read_page
from workers.picture import Picture
from workers.sexism import Content
from workers.text import Passage

# A text layer with fewer words may be only the running head above an advert that is one picture.
WHOLE_TEXT_LAYER_WORDS = 20


def analyse_scans(detectors: Detectors, jobs: Sequence[Job[Scan]]) -> list[Outcome]:
    pages = decode_each(lambda job: (job, read_page(job.sources[0], job.message.page or 1)), jobs)
    return with_readable(pages, partial(_detect, detectors))


def _detect(detectors: Detectors, pages: list[tuple[Job[Scan], Page]]) -> list[Findings]:
    pictures = [Picture(page.image) for _, page in pages]
    # Smoking goes first: it needs SigLIP2's patches, which are not kept, so it cannot reuse a pass.
    smoking = detectors.smoking.detect([[picture] for picture in pictures])
    adverts = [advert for (advert,) in detectors.advert.detect(pictures)]
    texts = on_all_cores(lambda i: _read(detectors, *pages[i], adverts[i].flagged), range(len(pages)))
    passages = [Passage(text) for text in texts]
    terms = detectors.terms.detect(passages)
    advert_pages = [i for i, advert in enumerate(adverts) if advert.flagged]
    contents = [Content([pictures[i]], [passages[i]] if texts[i] else []) for i in advert_pages]
    sexism = dict(zip(advert_pages, detectors.sexism.detect(contents), strict=True))
    cards = (detectors.advert.card, detectors.sexism.card, detectors.smoking.card, detectors.terms.card)
    return [
        Findings(
            detections=(adverts[i], *sexism.get(i, []), *smoking[i], *terms[i]),
            cards=cards,
            text=texts[i],
            embeddings=detectors.embeddings(picture)
            + (detectors.text_embeddings(passages[i]) if i in sexism else ()),
        )
        for i, picture in enumerate(pictures)
    ]


def _read(detectors: Detectors, job: Job[Scan], page: Page, is_advert: bool) -> str:
    layer = storable(page.text.strip())
    wanted = job.ocr == "all" or (job.ocr == "adverts" and is_advert)
    if not wanted or len(layer.split()) >= WHOLE_TEXT_LAYER_WORDS:
        return layer
    seen = detectors.ocr.read(read_page(job.sources[0], job.message.page or 1, side=detectors.ocr.SIDE).image)
    return seen if len(seen) > 1.2 * len(layer) else layer
