"""Statistics as pure functions of arrays: no files, config or plotting."""
