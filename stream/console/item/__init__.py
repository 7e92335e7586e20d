"""One item: what is on record about it, how it is shown, and how a reviewer corrects it."""
