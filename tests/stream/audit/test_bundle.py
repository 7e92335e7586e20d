import hashlib
import io
import json
import warnings
from zipfile import ZipFile

import av
import pytest
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from PIL import Image

from schemas.errors import ServiceError, UsageError
from stream.audit.bundle import write_bundle
from stream.audit.bundle_check import BundleCheck
from stream.audit.erasure import erase_items
from stream.audit.holds import hold_items
from tests.audit_trail import post, review
from tests.records import commit, seconds, segment
from tests.samples import write_picture, write_video
from tests.sites import Site

pytestmark = pytest.mark.services


def members_of(file):
    with ZipFile(file) as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}


def export(archive, subject):
    write_bundle(archive, subject, file := io.BytesIO())
    return members_of(file)


def faults_with(folder, members):
    with ZipFile(folder / "copy.zip", "w") as copy, warnings.catch_warnings(action="ignore"):
        for name, content in members:
            copy.writestr(name, content)
    return list(BundleCheck(folder / "copy.zip").faults())


def test_an_incident_across_two_segments_verifies_on_a_machine_with_no_services(site, archive, tmp_path):
    videos = [write_video(tmp_path / f"{length}.mp4", seconds=length) for length in (3, 4)]
    first = segment(archive, media=archive.media.put(videos[0]), duration_s=3)
    second = segment(archive, media=archive.media.put(videos[1]), duration_s=4, after_s=3)
    commit(archive, (first, seconds(first, {2: 0.9})), (second, seconds(second, {0: 0.99})))
    review(archive, first, task="smoking")
    site.call("export", site.value("SELECT incident FROM audit.incidents"), "-o", "case.zip")

    members = members_of(tmp_path / "case.zip")
    assert f"It begins 0 s into segment {first.id}" in members["summary.html"].decode()
    originals = {content for name, content in members.items() if name.startswith("media/")}
    assert originals == {video.read_bytes() for video in videos}
    clips = [av.open(io.BytesIO(content)) for name, content in members.items() if name.startswith("clips/")]
    assert sorted(round(clip.duration / av.time_base) for clip in clips) == [3, 4]
    assert [len(json.loads(members[f"{name}.json"])) for name in ("detections", "reviews", "models")] == [
        7,
        1,
        1,
    ]

    (elsewhere := tmp_path / "elsewhere").mkdir()
    signer = site.value("SELECT DISTINCT signer FROM audit.checkpoints")
    assert signer in Site(elsewhere).call("verify", "../case.zip", "--signer", signer).stdout
    assert (
        "and not by" in Site(elsewhere).call("verify", "../case.zip", "--signer", "a" * 64, status=1).stdout
    )
    assert list(elsewhere.iterdir()) == []


def test_the_summary_shows_holds_and_reviews_in_plain_words(archive):
    commit(archive, posted := post(archive))
    review(archive, posted[0])
    with archive.database.connection() as transaction:
        hold_items(transaction, [posted[0].id], by="ada", reason="case 12")
    summary = export(archive, posted[0].id)["summary.html"].decode()
    assert "case 12" in summary
    assert "whole item" in summary


def test_any_changed_added_or_removed_member_fails(site, archive, tmp_path):
    picture = write_picture(tmp_path / "picture.png").read_bytes()
    commit(archive, posted := post(archive, "<script>", picture=picture), post(archive, "unrelated"))
    members = export(archive, posted[0].id)
    assert members[f"media/{hashlib.sha256(picture).hexdigest()}.png"] == picture
    assert Image.open(io.BytesIO(members[f"pictures/{posted[0].id}.jpg"])).size == (160, 120)
    assert b"I smoke &lt;script&gt;" in members["summary.html"]
    assert b"<script>" not in members["summary.html"]
    assert not any(b"unrelated" in content for content in members.values())

    assert faults_with(tmp_path, members.items()) == []
    assert faults_with(tmp_path, [*members.items(), ("note.txt", b"")]) == ["note.txt was added"]
    for name, content in members.items():
        others = [pair for pair in members.items() if pair[0] != name]
        assert faults_with(tmp_path, others) == [f"{name} was removed"]
        assert faults_with(tmp_path, [(name, b"first"), *members.items()]) == [f"{name} was added"]
        for changed in (content + b"\n", bytes([content[0] ^ 1]) + content[1:]):
            [fault] = faults_with(tmp_path, [*others, (name, changed)])
            assert name in fault


@pytest.mark.parametrize("name", ["detections.json", "proofs.json"])
def test_even_the_signer_cannot_export_what_the_log_does_not_hold(site, archive, tmp_path, name):
    commit(archive, posted := post(archive))
    members = export(archive, posted[0].id)
    members[name] = members[name].replace(b"0.9,", b"0.1,")
    manifest = json.loads(members["manifest.json"])
    manifest["members"][name]["sha256"] = hashlib.sha256(members[name]).hexdigest()
    members["manifest.json"] = json.dumps(manifest).encode()
    key = load_pem_private_key((site.settings.home / "signing.key").read_bytes(), None)
    members["manifest.sig"] = key.sign(members["manifest.json"])
    assert "detections.json differs from the log's entries" in faults_with(tmp_path, members.items())


def test_the_summary_counts_a_rescored_item_once(archive):
    first = segment(archive, media=archive.media.copy(io.BytesIO(b"a video")))
    again = segment(archive, media=first.message.media, attempt=2)
    commit(archive, (first, seconds(first, {1: 0.9, 2: 0.9})))
    commit(archive, (again, seconds(again, {1: 0.9})))
    assert b"1 of 6 are flagged in attempt 2" in export(archive, first.id)["summary.html"]


def test_an_erased_item_exports_its_scores_and_tombstone(archive, trail, tmp_path):
    with archive.database.connection() as transaction:
        erase_items(transaction, [trail.post.id], by="rita", reason="request 7")
    members = export(archive, trail.post.id)
    assert not any(b"zarzuela" in content or "/" in name for name, content in members.items())
    assert json.loads(members["erasures.json"])[0]["reason"] == "request 7"
    assert json.loads(members["detections.json"])[0]["score"] == 0.9
    assert faults_with(tmp_path, members.items()) == []


def test_what_is_unknown_or_was_tampered_with_is_not_exported(site, archive, trail):
    with pytest.raises(UsageError, match="no incident"):
        export(archive, 10**30)
    archive.media.path(trail.video.message.media).write_bytes(b"another video")
    with pytest.raises(ServiceError, match=r"file \w+ was changed"):
        export(archive, trail.video.id)
    site.sql("UPDATE record.reviews SET present = false")
    assert "review 1 of item" in site.call("export", trail.post.id, "-o", "case.zip", status=3).stderr
    assert [path.name for path in site.folder.iterdir()] == ["home"]


@pytest.mark.parametrize("content", [b"", b"not a zip", b"PK\x03\x04 cut short"])
def test_another_file_is_no_bundle(tmp_path, content):
    (tmp_path / "case.zip").write_bytes(content)
    [fault] = BundleCheck(tmp_path / "case.zip").faults()
    assert "no evidence bundle" in fault
