import re
from uuid import uuid4

import pytest
from fastapi.routing import iter_route_contexts

from stream.console import accounts, address, announce, tokens
from tests import holdings, web

pytestmark = pytest.mark.services

PASSWORD = "correct horse battery"
OUR_PAGE = {"Sec-Fetch-Site": "same-origin"}
PUBLIC = {("GET", "/login"), ("POST", "/login"), ("GET", "/health/live")}


def routes(client):
    return sorted(
        (method, route.path) for route in iter_route_contexts(client.app.routes) for method in route.methods
    )


def filled(path, item):
    values = {"item": str(item), "name": "base.css"}
    return re.sub(r"\{(\w+)[^}]*\}", lambda match: values.get(match[1], uuid4().hex), path)


def link_for(system, name, role):
    with system.database.connection() as transaction:
        return accounts.reset(transaction, accounts.add(transaction, name, role))


def logged_in(system, name="ada", role="admin"):
    client = web.client(system, None)
    assert client.post(
        link_for(system, name, role), data={"password": PASSWORD, "again": PASSWORD}
    ).is_redirect
    return client


def log_in(client, name="ada", password=PASSWORD, **fields):
    return client.post("/login", data={"name": name, "password": password, **fields})


def test_every_route_but_login_and_liveness_refuses_a_stranger(system):
    item, stranger = holdings.page(system), web.client(system, None)
    found = routes(stranger)
    assert {path for _, path in found} >= {
        "/metrics",
        "/api/files",
        "/items/{item}/picture",
        "/static/{name}",
    }
    assert any(path.startswith("/panel/") for _, path in found)
    for method, path in sorted(set(found) - PUBLIC):
        # The viewer's page and the one-time link carry their own credential, of which this is a made-up one.
        refusals = {403, 404} if re.match(r"/(panel|login)/\{", path) else {401}
        for headers in ({}, {"Authorization": "Bearer mw_made_up"}):
            answer = stranger.request(method, filled(path, item), headers=headers, json={})
            assert answer.status_code in refusals, (method, path)
    assert stranger.get("/health/live").status_code == stranger.get("/login").status_code == 200


def test_each_role_reaches_only_its_own_routes(system):
    item = holdings.page(system)

    def allowed(role, methods):
        client = web.client(system, role)
        own = [route for route in routes(client) if not re.match("/(panel|login|health)", route[1])]
        asked = [(method, path) for method, path in own if method in methods]
        return {
            path for method, path in asked if client.request(method, filled(path, item)).status_code != 403
        }

    assert allowed("sender", ("GET", "POST")) == {"/api/files", "/api/posts", "/api/openapi.json"}
    assert allowed("auditor", ("POST",)) == {"/logout", "/account", "/search"}
    assert not [path for path in allowed("reviewer", ("POST",)) if path.startswith("/accounts")]
    assert web.client(system, "reviewer").get("/accounts").status_code == 403
    assert web.client(system, "auditor").get("/review").status_code == 403


def test_first_start_prints_a_link_that_works_once(system, capsys):
    announce(system)
    announce(system)
    earlier, link = re.findall(rf"{address(system.settings)}(/login/\S+)", capsys.readouterr().err)
    client, fields = web.client(system, None), {"name": "ada", "password": PASSWORD, "again": PASSWORD}
    assert client.post(link, data=fields | {"again": "something else"}).status_code == 422
    assert client.post(link, data=fields | {"password": "short", "again": "short"}).status_code == 422
    assert client.post(link, data=fields).is_redirect
    assert client.get("/accounts").status_code == 200
    for used in (link, earlier):
        assert client.post(used, data=fields | {"name": "eve"}).status_code == 403
    announce(system)
    assert "/login/" not in capsys.readouterr().err


def test_the_first_link_ends_once_an_account_becomes_an_admin(system):
    with system.database.connection() as transaction:
        link = accounts.first_link(transaction)
    client = logged_in(system, role="reviewer")
    assert client.get(link).status_code == 200
    web.client(system).post("/accounts/change", data={"name": "ada", "change": "admin"})
    assert client.get(link).status_code == 403


def test_secrets_are_kept_only_as_hashes(system, site):
    client, token = logged_in(system), web.token(system)
    assert site.value("SELECT password_hash FROM state.accounts").startswith("$argon2id$")
    assert token not in site.value(
        "SELECT string_agg(tokens::text || encode(digest, 'escape'), '') FROM state.tokens"
    )
    cookie = log_in(client).headers["set-cookie"].lower()
    assert "httponly" in cookie
    assert "samesite=lax" in cookie


def test_guessing_is_stopped_even_when_the_next_guess_is_right(system, site):
    logged_in(system)
    guesser = web.client(system, None)
    assert [log_in(guesser, password=f"guess {n}").status_code for n in range(6)] == [401] * 5 + [429]
    assert log_in(guesser, " ADA ").status_code == 429
    site.sql("UPDATE state.login_attempts SET tried_at = tried_at - interval '16 minutes'")
    assert log_in(guesser, " ADA ").is_redirect


def test_a_request_from_another_site_changes_nothing(system, site):
    client, fields = logged_in(system), {"name": "planted", "role": "admin"}
    for headers in (
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "null"},
        {},
    ):
        assert client.post("/accounts/tokens", data=fields, headers=headers).status_code == 403
    assert (
        client.post(
            "/login", data={"name": "ada", "password": PASSWORD}, headers={"Origin": "null"}
        ).status_code
        == 403
    )
    assert site.value("SELECT count(*) FROM state.tokens") == 0
    assert (
        client.post("/accounts/tokens", data=fields, headers={"Origin": "http://testserver"}).status_code
        == 200
    )


def test_login_returns_to_the_page_that_was_asked_for_and_never_leaves_the_console(system):
    client = logged_in(system)
    client.cookies.clear()
    assert (
        client.get("/search?q=a", headers={"Accept": "text/html"}).headers["location"]
        == "/login?next=%2Fsearch%3Fq%3Da"
    )
    for back, target in (
        ("/search?q=a", "/search?q=a"),
        ("//example.invalid", "/"),
        ("/\\example.invalid", "/"),
    ):
        assert log_in(client, back=back).headers["location"] == target


def test_access_ends_with_logout_expiry_closing_and_revoking(system, site):
    client = logged_in(system)
    kept = dict(client.cookies)
    client.post("/logout", headers=OUR_PAGE)
    client.cookies = kept
    assert client.get("/account").status_code == 401
    for ending in (
        lambda: site.sql("UPDATE state.logins SET expires_at = now()"),
        lambda: web.client(system).post("/accounts/change", data={"name": "ada", "change": "close"}),
    ):
        client.cookies.clear()
        log_in(client)
        assert client.get("/account").status_code == 200
        ending()
        assert client.get("/account").status_code == 401
    assert log_in(client).status_code == 401
    with system.database.connection() as transaction:
        bearer = {"Authorization": f"Bearer {tokens.create(transaction, 'probe', 'sender')}"}
    assert client.get("/health/ready", headers=bearer).status_code == 200
    web.client(system).post("/accounts/tokens/revoke", data={"name": "probe"})
    assert client.get("/health/ready", headers=bearer).status_code == 401


def test_an_admin_invites_an_auditor_and_makes_her_a_reviewer(system):
    admin, guest = logged_in(system), web.client(system, None)
    page = admin.post("/accounts", data={"name": "bo", "role": "auditor"}, headers=OUR_PAGE).text
    [link] = re.findall(r'(/login/[^"]+)"', page)
    guest.post(link, data={"password": PASSWORD, "again": PASSWORD})
    assert guest.get("/review").status_code == 403
    admin.post("/accounts/change", data={"name": "bo", "change": "reviewer"}, headers=OUR_PAGE)
    assert guest.get("/review").status_code == 200
    own = admin.post("/accounts/change", data={"name": "Ada", "change": "close"}, headers=OUR_PAGE)
    assert own.status_code == 422
    for form in ("/accounts/change", "/accounts/tokens"):
        from_there = OUR_PAGE | {"Accept": "text/html", "Referer": f"http://testserver{form}"}
        again = admin.post(
            "/accounts", data={"name": "bo", "role": "auditor"}, headers=from_there, follow_redirects=True
        )
        assert (again.status_code, "named bo already" in again.text) == (200, True)


def test_a_new_password_ends_other_logins(system):
    here, there = logged_in(system), web.client(system, None)
    log_in(there)
    fields = {
        "current": "not it at all",
        "password": "four other plain words",
        "again": "four other plain words",
    }
    assert here.post("/account", data=fields, headers=OUR_PAGE).status_code == 422
    assert here.post("/account", data=fields | {"current": PASSWORD}, headers=OUR_PAGE).is_redirect
    assert (here.get("/account").status_code, there.get("/account").status_code) == (200, 401)
