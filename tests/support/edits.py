"""Patches against a tree that must not be written to."""

import difflib


def edit_patch(repo, path, old, new):
    """A diff that replaces the first OLD in a file with NEW."""
    before = (repo.path / path).read_text()
    assert old in before, path
    sides = [text.splitlines(keepends=True) for text in (before, before.replace(old, new, 1))]
    return "".join(difflib.unified_diff(*sides, f"a/{path}", f"b/{path}"))
