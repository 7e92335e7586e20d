"""The console's routes, a module for each page."""

from stream.console.pages import accounts, detectors, item, login, media, overview, reports, review, search

PAGES = (login, overview, review, item, media, search, detectors, reports, accounts)
