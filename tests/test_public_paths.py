"""The import paths that the API reference promises keep working."""

import pytest

import browseruse
from browseruse.core import errors
from docs.make_api import OTHER_PATHS, RETURNED_TYPES, load, shown_paths


@pytest.mark.parametrize("path", sorted({*OTHER_PATHS, *RETURNED_TYPES, *shown_paths()}))
def test_a_promised_path_imports_the_same_object_as_the_short_path(path):
    name = path.rpartition(".")[2]
    imported = load(path)
    assert imported is getattr(browseruse, name, imported)


@pytest.mark.parametrize("name", ["ActionError", "BrowserUseError", "ContextOverflow", "ModelError", "SetupError"])
def test_the_earlier_path_of_an_error_catches_what_is_raised(name):
    assert load(f"browseruse.errors.{name}") is getattr(errors, name)
