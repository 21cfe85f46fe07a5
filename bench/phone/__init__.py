"""A simulated Android phone, whose traces come with the truth. docs/accuracy.md describes it."""
