"""One reader for each kind of source. `novikoff.files.sources` picks among them."""
