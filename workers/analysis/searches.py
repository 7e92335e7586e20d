"""Saved searches as detectors. They read the stored embeddings, as their trial on the archive did."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from schemas.detections import Detection, ModelCard
from workers.analysis.jobs import Embedding, Findings
from workers.picture import Vectors


@dataclass(frozen=True, eq=False)
class Search:
    name: str
    words: str | None
    vector: Vectors
    threshold: float
    """The least cosine that counts as a match."""

    def card(self, encoder: str) -> ModelCard:
        digest = hashlib.sha256(self.vector.tobytes()).hexdigest()
        recipe = {"encoder": encoder, "words": self.words, "vector": digest}
        return ModelCard(
            task=f"search:{self.name}", method="default", threshold=self.threshold, recipe={**recipe}
        )


def searched(findings: Findings, searches: Sequence[Search]) -> Findings:
    """Add an answer for the page or post, or for each second that matches."""
    pictures = [each for each in findings.embeddings if each.encoder.startswith("clip-")]
    seconds = [each for each in findings.detections if each.start_s is not None]
    for search in searches if pictures else ():
        card = search.card(pictures[0].encoder)
        matches = [_match(card, picture, float(picture.vector @ search.vector)) for picture in pictures]
        found = _in_time(matches, seconds) if seconds else [max(matches, key=lambda match: match.score)]
        findings = replace(findings, detections=(*findings.detections, *found), cards=(*findings.cards, card))
    return findings


def _match(card: ModelCard, picture: Embedding, cosine: float) -> Detection:
    return Detection(
        task=card.task,
        score=min(max(cosine, 0), 1),
        flagged=cosine >= card.threshold,
        start_s=picture.start_s,
        model=card.id,
        detail={} if picture.picture is None else {"picture": picture.picture},
    )


def _in_time(scenes: Sequence[Detection], seconds: Sequence[Detection]) -> list[Detection]:
    """An embedding stands for each second until the next."""
    starts, scene, found = {scene.start_s: scene for scene in scenes}, scenes[0], []
    for second in seconds:
        if (scene := starts.get(second.start_s, scene)).flagged:
            found.append(scene.model_copy(update={"start_s": second.start_s, "end_s": second.end_s}))
    return found
