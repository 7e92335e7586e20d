import pytest

from docs.generate import PAGE, SQL, reference
from stream.store.database import database_url

pytestmark = pytest.mark.services


def test_every_audit_view_column_and_function_has_a_comment(site):
    columns, functions = site.sql(SQL["columns"]), site.sql(SQL["functions"])
    assert {"items", "detections", "incidents", "coverage"} <= {view for view, *_ in columns}
    assert [f"{view}.{column}" for view, about, column, _, text in columns if not (about and text)] == []
    assert [call for call, _, text in functions if not text] == []


def test_the_reference_page_is_current(site):
    with database_url(site.settings) as url:
        is_current = PAGE.read_text("utf-8") == reference(url)
    assert is_current, "docs/reference.md is out of date; run: .venv/bin/python docs/generate.py"
