"""`export --check`."""

from pathlib import Path

from tests.flows.kit import lint


def test_the_test_is_run_once_with_the_secrets_of_dotenv_which_stay_hidden(bench, cli_in_process):
    Path(".env").write_text("CODE=plum-Tree-93\n")
    steps = "secrets: [CODE]\nsteps:\n- {type_text: Code, text: '{{CODE}}'}\n- {click: Go, then: {sends: '{{CODE}}'}}"
    bench.write(steps)
    command = ["export", bench.path, "-o", "test_code.py", "--check", "--timeout"]

    bench.serve("<input id=c aria-label=Code><button onclick=log(c.value)>Go</button>")
    assert cli_in_process(*command, 15, "--shared-helpers").returncode == 0
    assert bench.seen == ["plum-Tree-93"]
    assert len(Path("test_code.py").read_text().splitlines()) < 40
    lint("test_code.py", "flow_helpers.py")

    bench.serve("<input aria-label=Code><button onclick=log('other')>Go</button>")
    failed = cli_in_process(*command, 2)
    assert failed.returncode == 1
    assert "does not hold '{{CODE}}'" in failed.stderr
    assert "plum" not in failed.stdout + failed.stderr


def test_it_needs_a_file(bench, cli_in_process):
    assert "give -o FILE" in cli_in_process("export", bench.path, "--check").stderr
