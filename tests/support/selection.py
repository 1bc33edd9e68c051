"""What the tests of --affected ask of a record."""


def regressions(record):
    """The last word of each test's id."""
    ids = [
        name
        for finding in record.findings("regression")
        for name in (finding.get("test", ""), *finding.get("more_tests", []))
    ]
    return {name.rpartition("::")[2] for name in ids}


def edits(repo, *changes):
    """Each change is a path, some of its text, and what replaces that."""
    files = {}
    for path, old, new in changes:
        text = files.get(path) or repo.read(path).encode()
        assert old.encode() in text, old
        files[path] = text.replace(old.encode(), new.encode(), 1)
    return files
