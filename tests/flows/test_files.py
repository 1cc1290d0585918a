"""Flow files that are small and awkward end quickly, with a message."""

import pytest

from browseruse.core.errors import SetupError
from browseruse.flows import files

NINEFOLD = "- &a0 [x]\n" + "".join(f"- &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(10))
CHAIN = "- &a0 [x]\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(100))


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "flow.yaml").write_text(text, encoding="utf-8")
        return files.read(tmp_path / "flow.yaml")

    return read


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NINEFOLD, "aliases .* expand to more than 1 MB"),
        (f"- &a {'x' * 10_000}\n" + "- *a\n" * 200, "aliases .* expand"),
        (CHAIN, "nest more than 64 deep"),
        ("&a [*a]", "nest more than 64 deep"),
        ("a: 'One\u2028two\u2028three'\nb: [\n", "line 3, is not valid YAML"),
        ("a: !!int one", "is not a flow"),
        ("[a]: b", "line 1, is not valid YAML"),
        ("```yaml\na: b\n```", "backticks"),
        ("a:\n\t- b", "not tabs"),
        ("a:\xa0b\nc: d", "non-breaking spaces"),
    ],
    ids=["ninefold", "long text", "chain", "cycle", "line separators", "tag", "list as key", "fence", "tab", "nbsp"],
)
def test_an_awkward_file_is_refused(read, text, message):
    with pytest.raises(SetupError, match=message):
        read(text)


def test_an_ordinary_alias_is_read(read):
    assert read("- &save {label: Save}\n- *save\n") == [{"label": "Save"}, {"label": "Save"}]


def test_the_right_step_is_replaced_below_a_pasted_line_separator():
    text = "task: 'One\u2028two'\nsteps:\n- click: A\n- click: B\n- click: C\n"
    assert files.with_steps(text, {1: [{"click": "New"}]}) == text.replace("B", "New")
