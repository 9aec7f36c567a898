"""The local explorer: a page, and the JSON routes behind it."""
