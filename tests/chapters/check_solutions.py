"""The course's long checks. `make course` runs them; the file's name keeps them out of `make test`."""

import pytest

from tests.chapters import runner
from tests.chapters.expected import check_program
from tests.chapters.test_arguments import check_own_task

pytestmark = pytest.mark.timeout(900)  # the first run on a machine downloads the built-in model


@pytest.mark.parametrize("program", [program for program in runner.PROGRAMS if "solution_" in program])
def test_it_runs_and_the_lessons_quote_what_it_prints(program):
    check_program(program)


@pytest.mark.parametrize("chapter", sorted(runner.MAINS.keys() - {"ch01", "ch03", "ch08"}))
def test_own_task_and_url_go_to_the_model_of_dotenv(chapter, web):
    check_own_task(chapter, web)
