"""A post: is it sexist, does it name tobacco, do its pictures show smoking?"""

from collections.abc import Sequence
from functools import partial

from schemas.detections import Detection
from schemas.errors import UnreadableError
from schemas.messages import Post
from workers.analysis.decoding import decode_each, with_readable
from workers.analysis.detectors import Detectors
from workers.analysis.jobs import Findings, Job, Outcome
from workers.cores import on_all_cores
from workers.media.pages import read_page
from workers.picture import Picture
from workers.sexism import Content
from workers.text import Passage


def analyse_posts(detectors: Detectors, jobs: Sequence[Job[Post]]) -> list[Outcome]:
    return with_readable(decode_each(lambda job: (job, _pictures(job)), jobs), partial(_detect, detectors))


def _pictures(job: Job[Post]) -> list[Picture]:
    try:
        return [Picture(read_page(source).image) for source in job.sources]
    except UnreadableError as error:
        raise UnreadableError(f"an attached picture: {error}") from None


def _detect(detectors: Detectors, posts: list[tuple[Job[Post], list[Picture]]]) -> list[Findings]:
    albums = [pictures for _, pictures in posts]
    texts = on_all_cores(partial(_read, detectors), [job for job, _ in posts])
    passages = [Passage(text) for text in texts]
    contents = [Content(album, [passage]) for album, passage in zip(albums, passages, strict=True)]
    # Smoking goes first, as for pages.
    stills = iter(detectors.smoking.detect([[picture] for album in albums for picture in album]))
    sexism = detectors.sexism.detect(contents)
    terms = detectors.terms.detect(passages)
    cards = (detectors.sexism.card, detectors.smoking.card, detectors.terms.card)
    findings = []
    for i, album in enumerate(albums):
        likeliest_smoking = _likeliest([next(stills)[0] for _ in album])
        seen = (each for n, picture in enumerate(album) for each in detectors.embeddings(picture, place=n))
        embeddings = (*seen, *detectors.text_embeddings(passages[i]))
        findings.append(Findings((*sexism[i], *likeliest_smoking, *terms[i]), cards, texts[i], embeddings))
    return findings


def _likeliest(stills: Sequence[Detection]) -> list[Detection]:
    """The one with the highest score, if there is any, naming its picture."""
    highest = sorted(enumerate(stills), key=lambda pair: pair[1].score)[-1:]
    return [still.model_copy(update={"detail": still.detail | {"picture": i}}) for i, still in highest]


def _read(detectors: Detectors, job: Job[Post]) -> str:
    """The post's own text, then the words in its pictures."""
    sources = () if job.ocr == "none" else job.sources
    seen = (detectors.ocr.read(read_page(source, side=detectors.ocr.SIDE).image) for source in sources)
    return "\n\n".join([job.message.text, *filter(None, seen)])
