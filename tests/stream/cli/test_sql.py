import pytest

pytestmark = pytest.mark.services


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM record.migrations",
        "SELECT 1; COMMIT; DELETE FROM record.migrations",
        "WITH gone AS (DELETE FROM record.migrations RETURNING 1) SELECT * FROM gone",
    ],
)
def test_sql_cannot_write(site, query):
    assert "the query failed" in site.call("sql", query, status=2).stderr
    assert site.value("SELECT count(*) FROM record.migrations") > 0


def test_users_text_stays_text_in_every_form(site):
    query = r"SELECT '=1+1' AS post, E'[red]100%\x1b[2J' AS markup, -1.5 AS number, NULL AS nothing;"
    assert site.lines("sql", query) == [
        {"post": "=1+1", "markup": "[red]100%\x1b[2J", "number": -1.5, "nothing": None}
    ]
    assert site.call("sql", query, "--csv").stdout.splitlines()[1] == "'=1+1,[red]100%\x1b[2J,-1.5,"
    assert "[red]100% [2J" in site.call("sql", query).stdout


def test_a_query_with_no_rows_still_has_its_header(site):
    assert site.call("sql", "SELECT item, status FROM items", "--csv").stdout == "item,status\n"
