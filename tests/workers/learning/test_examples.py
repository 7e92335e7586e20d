import pytest

from schemas.errors import UsageError
from workers.learning.examples import read_examples
from workers.learning.selection import select_examples

CLEAN = 'text,label,split\n"One, two",1,test\nHárom,0,train\n'


def table(folder, text, name="data.csv", encoding="utf-8"):
    (folder / name).write_text(text, encoding, newline="")
    return folder / name


def write_files(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name[-5], "utf-8")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Text;Label;Split\nOne, two;yes;test\nHárom;no;train\n;;\n",
        "text\tlabel\tsplit\nOne, two\tTRUE\ttest\n\nHárom\tFALSE\ttrain",
        'text , label , split\n"One, two", 1.0 , test ,\nHárom, 0.0 , train ,\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    examples = read_examples(table(tmp_path, text))
    assert [(each.text, each.label, each.columns["split"]) for each in examples] == [
        ("One, two", True, "test"),
        ("Három", False, "train"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("words,label\na,1\n", "line 1: needs a column named `path` or `text`"),
        ("text,label,Label\na,1,0\n", "two columns are named `label`"),
        ("text,label\none, two,1\n", "line 2: has more cells"),
        ('text,label\n"open,1\nnext,0\n', "check its quotes"),
        ("path,label\nmissing.jpg,1\n", "line 2: there is no file"),
        ("text,label\na,1\nb,maybe\n", "`maybe` is no label"),
        ("text,terms\na,[1]\n", "line 2: terms"),
        ("text,label\n", "holds no examples"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        select_examples([table(tmp_path, text)])


def test_a_table_of_one_column_needs_no_quotes(tmp_path):
    assert [each.text for each in read_examples(table(tmp_path, "text\nEins, zwei\n"))] == ["Eins, zwei"]


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(UsageError, match="not UTF-8"):
        read_examples(table(tmp_path, CLEAN, encoding="cp1250"))


def test_a_magazine_is_not_taken_for_a_table(tmp_path):
    with pytest.raises(UsageError, match="is no CSV table"):
        read_examples(table(tmp_path, "%PDF-1.7", "issue.pdf"))


def test_folders_are_named_for_their_label(tmp_path):
    litter = "smoking/.hidden", "smoking/Thumbs.db", "smoking/.thumbnails/c.txt", "__MACOSX/d.txt", "README"
    write_files(tmp_path, "smoking/a.txt", "not_smoking/deep/b.txt", *litter)
    assert [(each.text, each.label) for each in read_examples(tmp_path)] == [("b", False), ("a", True)]


def test_ordinary_material_needs_no_sorting(tmp_path):
    write_files(tmp_path, "a.txt", "channel-1/b.txt")
    negatives = select_examples([], negatives=[tmp_path])
    assert [(each.text, each.label) for each in negatives] == [("a", False), ("b", False)]
    assert [(each.text, each.label) for each in select_examples([tmp_path / "channel-1"])] == [("b", None)]


@pytest.mark.parametrize("column", ["terms", "seconds"])
def test_marks_stand_for_a_missing_label(tmp_path, column):
    examples = read_examples(table(tmp_path, f'text,{column}\na,"[[0, 1]]"\nb,[]\nc,\n'))
    assert [each.label for each in examples] == [True, False, None]


def test_a_condition_leaves_other_sets_alone_and_negatives_lose_their_labels(tmp_path):
    own, other = table(tmp_path, CLEAN, "own.csv"), table(tmp_path, CLEAN, "other.csv")
    examples = select_examples([own], negatives=[other], where=["own:split=test"])
    assert [each.label for each in examples] == [True, False, False]


def test_a_misspelt_condition_lets_no_test_rows_through(tmp_path):
    with pytest.raises(UsageError, match="no example has split=tset"):
        select_examples([table(tmp_path, CLEAN)], where=["split!=tset"])
