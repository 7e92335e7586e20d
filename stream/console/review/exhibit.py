"""What a reviewer is shown with a question."""

import math
from dataclasses import dataclass

from psycopg import Connection

from stream.console.item import dossier
from stream.console.item.stretches import Stretch
from stream.console.item.timeline import Reel, Timeline, timeline_of
from stream.console.review.questions import Question

CONTEXT_SECONDS = 5
CONTEXT_CHARACTERS = 400


@dataclass(frozen=True)
class Exhibit:
    """What the reviewer is shown."""

    facts: dossier.Facts
    verdict: dossier.Verdict | None
    text: str
    marks: list[Stretch]
    timeline: Timeline | None = None
    asked_about: Stretch | None = None
    """On the timeline."""


def exhibit_for(connection: Connection, question: Question) -> Exhibit:
    first, last = question.parts[0], question.parts[-1]
    videos = [facts for item in question.items if (facts := dossier.facts_of(connection, item))]
    facts = videos[0]
    verdict = next(
        (each for each in dossier.verdicts(connection, facts.item) if each.task == question.task), None
    )
    if first.start is None or last.end is None:
        return Exhibit(facts, verdict, facts.text, dossier.quoted(facts.text, verdict))
    if facts.kind != "segment":
        start, stop = max(0, int(first.start) - CONTEXT_CHARACTERS), int(last.end) + CONTEXT_CHARACTERS
        before, after = "…" * (start > 0), "…" * (stop < len(facts.text))
        mark = Stretch(first.start - start + len(before), last.end - start + len(before))
        return Exhibit(facts, verdict, before + facts.text[start:stop] + after, [mark])
    reels = [
        Reel(
            video.item,
            max(0, first.start - CONTEXT_SECONDS) if video is facts else 0,
            min(
                video.duration_s or last.end, last.end + CONTEXT_SECONDS if video is videos[-1] else math.inf
            ),
        )
        for video in videos
    ]
    timeline = timeline_of(connection, reels, question.task)
    asked_about = Stretch(timeline.position(first.item, first.start), timeline.position(last.item, last.end))
    return Exhibit(facts, verdict, "", [], timeline, asked_about)
