"""How large an input may be. Each limit lies well above real use; past it, the input is rejected."""

MAX_FILE_BYTES = 200 * 2**30
MAX_PIXELS = 300_000_000
MAX_PAGES = 10_000
MAX_VIDEO_SECONDS = 48 * 3600
MAX_TEXT_CHARACTERS = 1_000_000
MAX_PICTURES_PER_POST = 50
MAX_INLINE_BYTES = 500_000
MAX_MESSAGE_BYTES = 8 * 2**20
