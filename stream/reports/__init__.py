"""`gather` reads a period's tables from one snapshot, and `FORMS` write them as HTML, CSV or xlsx."""
