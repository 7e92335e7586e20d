"""Fine-tune the whole network on an operator's recordings. Their faces are held in memory only."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import torch
from rich.console import Console
from rich.progress import track
from safetensors.numpy import save

from schemas.errors import UnreadableError, UsageError
from schemas.models import ModelSettings
from workers.encoders.pixels import Pixels
from workers.encoders.torch_backend import best_device
from workers.picture import Vectors
from workers.recommender.evaluation import LEAST_VIEWERS, judge, viewers_of
from workers.recommender.fitting import HeadFitter, Rated
from workers.recommender.manifest import Row, read_manifest
from workers.recommender.model import FILE, WIDTH, Head, RatingModel, change_between, serialise
from workers.recommender.network import ChangeNetwork
from workers.recommender.reactions import Look, ReactionReader
from workers.recommender.recordings import looks_in
from workers.recommender.running import Running
from workers.recommender.training import Candidate

MOST_CHANGES = 32
"""Of one recording, evenly spread. That is 1.2 MB."""
VIEWINGS_PER_STEP, CHANGES_PER_STEP = 8, 4

log = logging.getLogger(__name__)
_track = partial(track, console=Console(stderr=True), transient=True)


@dataclass(frozen=True)
class _Recording:
    viewing: Rated
    changes: Pixels


def fine_tune(folder: Path, settings: ModelSettings, epochs: int) -> Candidate:
    """Start from ImageNet's weights. Three viewers in ten are kept back to judge the result, in int8."""
    rows, reader = read_manifest(folder), ReactionReader(settings, RatingModel())
    recordings = [recording for row in _track(rows, "Reading") if (recording := _read(reader, folder, row))]
    viewers = viewers_of([each.viewing for each in recordings], 2 * LEAST_VIEWERS)
    kept_back = Random(0).sample(viewers, max(LEAST_VIEWERS, len(viewers) * 3 // 10))
    weights = _tune([each for each in recordings if each.viewing.viewer not in kept_back], settings, epochs)
    network = hashlib.sha256(save(weights)).hexdigest()
    with TemporaryDirectory() as scratch:
        (path := Path(scratch, FILE)).write_bytes(serialise(Head(), network, weights))
        reader = ReactionReader(settings, RatingModel(network=network, path=path))
    viewings = [
        replace(each.viewing, change=np.mean([reader.encode(change) for change in each.changes], axis=0))
        for each in recordings
    ]
    head = HeadFitter([each for each in viewings if each.viewer not in kept_back]).fit()
    return Candidate(serialise(head, network, weights), judge(viewings, kept_back, lambda _: head, most_k=3))


def _read(reader: ReactionReader, folder: Path, row: Row) -> _Recording | None:
    running, changes = Running(), []
    try:
        for sample, (previous, look) in enumerate(pairwise(looks_in(reader, folder / row.path)), 1):
            if isinstance(look, Look) and isinstance(previous, Look):
                running = running.after(sample, reader.react(look, previous))
                changes.append(change_between(previous.crop, look.crop))
    except UnreadableError as error:
        raise UsageError(f"{folder / row.path}: {error}") from None
    if not changes:
        log.warning("%s: left out, because it never shows one face for a whole second", folder / row.path)
        return None
    spread = changes[:: -(-len(changes) // MOST_CHANGES)]
    return _Recording(Rated.of(row.viewer, row.advert, row.rating, running), np.stack(spread))


def _tune(recordings: Sequence[_Recording], settings: ModelSettings, epochs: int) -> dict[str, Vectors]:
    """A rating belongs to a whole viewing, so the loss is on the mean of several of its changes."""
    torch.manual_seed(0)
    if settings.threads:
        torch.set_num_threads(settings.threads)
    device = best_device()
    # It stays in evaluation mode: batches this small would spoil the statistics of its batch norms.
    network, head = ChangeNetwork({}, settings).to(device), torch.nn.Linear(WIDTH, 1, device=device)
    optimiser = torch.optim.AdamW(network.parameters(), lr=1e-4)
    optimiser.add_param_group({"params": head.parameters(), "lr": 1e-3})
    lifts = torch.tensor(HeadFitter([each.viewing for each in recordings]).lifts(), dtype=torch.float32)
    random = np.random.default_rng(0)
    for _ in _track(range(epochs), "Tuning"):
        for batch in torch.split(torch.randperm(len(recordings)), VIEWINGS_PER_STEP):
            changes = np.concatenate(
                [random.choice(recordings[i].changes, CHANGES_PER_STEP) for i in batch.tolist()]
            )
            predicted = head(network(torch.from_numpy(changes).to(device))).view(len(batch), -1).mean(dim=1)
            optimiser.zero_grad()
            torch.autograd.backward(torch.nn.functional.smooth_l1_loss(predicted, lifts[batch].to(device)))
            optimiser.step()
    return {
        name: np.array(each.cpu().numpy(), order="C") for name, each in network.resnet.state_dict().items()
    }
