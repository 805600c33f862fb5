"""The limits on input. Each is well above real use, and docs/input.md states them."""

MAX_CELL_LENGTH = 1_000_000
MAX_RECORD_LENGTH = 20_000_000
"""Characters in one line, or in one item of a JSON list."""
MAX_KEY_SIZE = 800
"""Bytes in an id or a name. PostgreSQL indexes 2,700 in a row, and a review's identity has three."""
MAX_JSON_DEPTH = 64
MAX_COLUMNS = 2_000
MAX_SHEET_CELLS = 10_000_000
MAX_WORKBOOK_MEMORY = 800_000_000
MAX_ROW_GROUP_SIZE = 2_000_000_000

# Reviews shrink to a third when packed, and the most repetitive exports to about a thirtieth.
MAX_PACKING_RATIO = 200
ALWAYS_UNPACKED = 100_000_000
MAX_UNPACKED_SIZE = 50_000_000_000
