import csv
import json
import tracemalloc
import zipfile
from datetime import UTC, datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.errors import UnreadableError
from schemas.limits import MAX_TEXT_CHARACTERS
from workers.media.posts import BadRow, Columns, Row, read_posts

AT = datetime(2024, 3, 14, 10, tzinfo=UTC)
EXPECTED = [Row(1, "Rágyújtok, és megyek", "anna", AT, "7"), Row(2, "Fine", "béla", None, "8")]
CSV = 'id,created_at,author,text\n7,2024-03-14T10:00Z,anna,"Rágyújtok, és megyek"\n8,,béla,Fine\n'
OBJECTS = [
    {"id": 7, "createdAt": "2024-03-14T10:00Z", "author": "anna", "text": "Rágyújtok, és megyek"},
    {"id": 8, "createdAt": None, "author": "béla", "text": "Fine"},
]


@pytest.fixture
def read(tmp_path):
    def read(content, name="no-extension", **columns):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_posts(path, Columns(**columns)))

    return read


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace("\n", "\n\n,,,\n"),
        "Posts of March\nexported today, by us\n\n" + CSV,
        CSV.replace("8,,", "id,created_at,author,text\n8,,"),
        'sep=;\nID;Created At;Author; TEXT \n7;2024-03-14T10:00Z;anna;Rágyújtok, és megyek\n8;;béla;"Fine"\n',
        "text\tid\ttime\tuser\nRágyújtok, és megyek\t7\t1710410400\tanna\nFine\t8\t\tbéla\n",
        json.dumps(OBJECTS),
        json.dumps(OBJECTS, indent=2),
        json.dumps({"meta": {"tags": ["a"]}, "data": OBJECTS}, indent=1),
        "\r\n\r\n".join(map(json.dumps, OBJECTS)),
    ],
)
def test_every_export_gives_the_same_posts(read, content):
    assert read(content) == EXPECTED


def test_a_workbook_gives_the_same_posts(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the data"])
    sheet = book.create_sheet()
    for row in [
        ["March"],
        [],
        ["id", "date", "author", "Text"],
        [7, AT.replace(tzinfo=None), "anna", EXPECTED[0].text],
    ]:
        sheet.append(row)
    sheet.append([8, None, "béla", "Fine"])
    book.create_sheet()
    book.save(tmp_path / "book")
    assert list(read_posts(tmp_path / "book", Columns(time_zone="UTC"))) == EXPECTED


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.text('ab,;|"\n\té', min_size=1), min_size=1), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_writes_is_read_back(tmp_path_factory, texts, delimiter):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    assert [row.text for row in read_posts(path)] == texts


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("text\none, two\nthree", "a.TXT"),
        ('{"text": "a"}', "a.txt"),
        ("One, two\nthree", "a"),
        ("[1] So", "a"),
    ],
)
def test_a_text_is_one_post(read, content, name):
    assert read(content + "\n", name) == [Row(1, content)]


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_inside_a_post_do_not_depend_on_the_system(read, line_end):
    assert read("a\nb\n \n".replace("\n", line_end), "a.txt") == [Row(1, "a\nb")]
    assert read('text\n"a\nb"\n'.replace("\n", line_end)) == [Row(1, "a\nb")]


def test_a_text_past_the_limit_is_never_cut_to_fit(read):
    (row,) = read("a" * MAX_TEXT_CHARACTERS + "\n" * 9 + "cigarette", "a.txt")
    assert "longer than" in row.reason


def test_json_lines_survive_a_broken_first_line(read):
    first, *rest = read('xt": "a"}\n{"text": "b"}\n{"text": "c"}\n')
    assert isinstance(first, BadRow)
    assert rest == [Row(2, "b"), Row(3, "c")]


@pytest.mark.parametrize("top", ["text", "sep=;\nText", '"text"'])
def test_a_table_of_one_column_needs_no_quotes(read, top):
    rows = read(f'{top}\nEins, zwei\n"drei; vier"\n', "a.csv")
    assert [row.text for row in rows] == ["Eins, zwei", "drei; vier"]


def test_an_id_that_a_spreadsheet_has_rounded_gets_no_invented_digits(tmp_path):
    book = openpyxl.Workbook()
    for row in [["id", "text"], [123456789012345, "a"], [1.23456789012345e18, "b"]]:
        book.active.append(row)
    book.save(tmp_path / "book")
    ids = [row.source_id for row in read_posts(tmp_path / "book")]
    assert ids == ["123456789012345", "1.23456789012345e+18"]


def test_columns_can_be_named(read):
    content = json.dumps([{"Body": "hi", "by": {"name": "anna"}, "when": "14.03.24 11:00", "ref": "x"}])
    columns = {"text": "body", "author": "by.name", "time": "when", "id": "ref"}
    rows = read(content, **columns, time_zone="Europe/Budapest", time_format="%d.%m.%y %H:%M")
    assert rows == [Row(1, "hi", "anna", AT, "x")]


def test_a_date_and_a_time_of_day_in_two_columns_are_joined(read):
    assert read("date,time,text\n2024-03-14,10:00,hi\n", time_zone="UTC")[0].at == AT


def test_an_unclear_time_is_unknown_with_a_warning_unless_it_was_asked_for(read, caplog):
    content = "time,text\n2024-03-14 10:00,a\n2024-03-14 11:00,b\n"
    assert read(content) == [Row(1, "a"), Row(2, "b")]
    assert caplog.text.count("names no time zone") == 1
    assert "names no time zone" in read(content, time="time")[0].reason


def test_nul_lone_surrogates_and_empty_text_do_no_harm(read):
    rows = read('{"text": "a\\u0000b\\ud83d"}\n{"text": ""}\n{"text": null}\n')
    assert [row.text for row in rows] == ["a\ufffdb\ufffd", "", ""]
    assert read(b"text\na\0b\xed\xa0\xbd\n") == [Row(1, "a\ufffdb\ufffd")]


def test_a_stray_quote_swallows_no_rows(read):
    rows = read('id\ttext\n1\t"So it goes\n2\tnext\n3\t"Yes" she said\n4\t"never closed\n5\tlast')
    assert [row.text for row in rows] == ['"So it goes', "next", '"Yes" she said', '"never closed', "last"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,text\n1,a\n2,one, two\n3,c\n", "more cells than the header"),
        ("id,text\n1,a\n2\n3,c\n", "ends before its text"),
        (f"text\na\n{'b' * (MAX_TEXT_CHARACTERS + 1)}\nc\n", "longer than"),
        ('{"text": "a"}\n{"text": \n{"text": "c"}\n', "not a whole JSON object"),
        ('[{"text": "a"}, {"other": 1}, {"text": "c"}]', "no column is named 'text'"),
        ('[{"text": "a"}, {"text": ["b"]}, {"text": "c"}]', "no plain text"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_row_spares_its_neighbours(read, content, cause):
    first, bad, last = read(content)
    assert (first.text, last.text, last.part) == ("a", "c", 3)
    assert isinstance(bad, BadRow)
    assert cause in bad.reason


def test_another_encoding_is_refused_until_it_is_named(read):
    with pytest.raises(UnreadableError, match="save it as UTF-8"):
        read(CSV.encode("cp1250"))
    assert read(CSV.encode("cp1250"), encoding="cp1250") == EXPECTED
    assert read(CSV.encode("utf-16"), encoding="utf-16") == EXPECTED
    assert read(json.dumps(OBJECTS).encode("utf-8-sig"), encoding="UTF8") == EXPECTED


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("id,body\n1,a\n", "a.csv", "no column is named 'text'"),
        ("id,text\n", "a.csv", "no rows"),
        ("<table><tr><th>text</th></tr><tr><td>a</td></tr></table>", "a.xls", "save it as xlsx"),
        ("text,Text\na,b\n", "a.csv", "two columns"),
        ('[{"text": "a"},\n{"te', "a.json", "not valid JSON.* line 2"),
    ],
)
def test_an_unreadable_table_names_its_cause(read, content, name, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(content, name)


def test_an_archive_is_not_taken_for_a_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", CSV)
    with pytest.raises(UnreadableError, match="unpack it"):
        list(read_posts(tmp_path / "a.zip"))


@pytest.mark.parametrize(("header", "row"), [("text\n", "{}\n"), ("", '{{"text": "{}"}}\n')])
def test_memory_does_not_grow_with_the_rows(tmp_path, header, row):
    (tmp_path / "a").write_text(header + row.format("word " * 1000) * 2000, "utf-8")
    tracemalloc.start()
    count = sum(1 for _ in read_posts(tmp_path / "a"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 2000
    assert peak < 2**20
