"""The main program of each chapter, and the solutions to its exercises."""

import pytest

from tests.chapters import runner
from tests.chapters.expected import check_program

pytestmark = pytest.mark.timeout(900)  # the first run on a machine downloads the built-in model


@pytest.mark.parametrize("program", runner.PROGRAMS)
def test_it_runs_and_the_lessons_quote_what_it_prints(program):
    check_program(program)
