//! What `score`, `classify` and `design` do with `--dynamics async`.
