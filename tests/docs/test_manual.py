import re
import shlex
from pathlib import Path
from zoneinfo import ZoneInfo

from typer.main import get_command

from stream.cli import app
from workers.media.times import read_time

ROOT = Path(__file__).parents[2]
PAGES = {
    str(path.relative_to(ROOT)): path.read_text("utf-8")
    for path in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
}
CALLS = [
    call
    for text in PAGES.values()
    for block in re.findall(r"^```sh\n(.*?)^```", text.replace("\\\n", ""), re.S | re.M)
    for call in re.findall(r"^(?:\w+=\S+ )*mediawatch (.*)", block, re.M)
]


def test_each_command_in_the_manual_is_understood():
    assert CALLS
    root = get_command(app)
    for call in CALLS:
        command, words = root, shlex.split(re.split(r" [|>] ", call)[0], comments=True)
        while words and words[0] in getattr(command, "commands", ()):
            command = command.commands[words.pop(0)]
        options, unused, _ = command.make_parser(command.context_class(command)).parse_args(words)
        assert not unused, call
        if at := options.get("at"):
            assert read_time(at, ZoneInfo(options["time_zone"]) if "time_zone" in options else None, None)


def test_each_link_in_the_manual_leads_to_its_page_and_heading():
    for page, text in PAGES.items():
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (ROOT / page).parent / name if name else ROOT / page
            assert target.exists(), f"{page}: {name}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
                anchors = {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}
                assert anchor in anchors, f"{page}: {name}#{anchor}"
