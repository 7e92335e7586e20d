"""Load the face models before the first viewer needs them."""

from uuid import uuid4

from schemas.messages import Webcam
from stream.panel import catalogue
from stream.system import System
from workers.analysis.analyst import Analyst
from workers.analysis.jobs import Job


def warm_up(system: System, analyst: Analyst) -> None:
    """With no advert in the catalogue, nothing is downloaded or held in memory."""
    with system.database.connection() as connection:
        is_wanted = catalogue.is_in_use(connection)
    if is_wanted:
        analyst.analyse([Job(Webcam(feed="warm-up", viewing=uuid4(), ended=True), ())])
