"""One reader for each kind of source. `novikoff.data.sources` picks among them."""
