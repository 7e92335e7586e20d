from stream.ingest.walking import files_under


def test_folders_are_walked_in_order_without_litter_or_loops(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("in/b.png", "in/a/z.png", "in/.DS_Store", "in/~$posts.xlsx", "in/Thumbs.db", "linked/c.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "in/a/loop").symlink_to(tmp_path / "in")
    (tmp_path / "in/more").symlink_to(tmp_path / "linked")
    assert files_under(["./in/"]) == ["./in/a/z.png", "./in/b.png", "./in/more/c.png"]


def test_a_hidden_file_is_read_when_it_is_named(tmp_path):
    (tmp_path / ".post.txt").touch()
    assert files_under([str(tmp_path / ".post.txt")]) == [str(tmp_path / ".post.txt")]
