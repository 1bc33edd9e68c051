"""Judges seeded edits by a project's own command and by the gate, and compares the two."""
