import os
import re
from pathlib import Path

import pytest

from browseruse.cli import flags, main, run
from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings, settings_with, variable_of

ROOT = Path(__file__).parents[2]
TABLE = re.compile(r"(?s)(?<=\| --- \| --- \| --- \| --- \| --- \|\n).*?(?=\n\n)")


def write(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))


def parser():
    run.add_arguments(made := run.ArgumentParser())
    return made


def test_flags_over_environment_over_dotenv_over_toml(monkeypatch):
    write("browseruse.toml", "max_steps = 1\nmax_tokens = 1\nmax_seconds = 1\nmax_cost = 1\nheaded = true")
    write(".env", "BROWSERUSE_MAX_STEPS=2\nBROWSERUSE_MAX_TOKENS=2\nBROWSERUSE_MAX_SECONDS=2")
    monkeypatch.setenv("BROWSERUSE_MAX_STEPS", "3")
    monkeypatch.setenv("BROWSERUSE_MAX_TOKENS", "3")
    found = flags.settings_of(parser().parse_args(["task", "--max-steps", "4"]))
    assert (found.max_steps, found.max_tokens, found.max_seconds, found.max_cost, found.headed) == (4, 3, 2, 1, True)
    assert "BROWSERUSE_MAX_SECONDS" not in os.environ


def test_an_empty_variable_counts_as_unset(monkeypatch):
    write(".env", "OPENAI_API_KEY=sk-file\nPW=from-file\nBROWSERUSE_MAX_STEPS=\n")
    monkeypatch.setenv("OPENAI_API_KEY", "")
    monkeypatch.setenv("PW", "")
    found = Settings.load()
    assert (found.api_key, found.env["PW"], found.max_steps) == ("sk-file", "from-file", None)


def test_toml_takes_values_from_variables():
    write(".env", "HOST=a.test\nTOKEN=t0ken")
    write("browseruse.toml", 'allow = ["*.${HOST}"]\n[mcp_servers.x]\ncommand = "x"\nenv = { KEY = "${TOKEN}" }')
    found = Settings.load()
    assert (found.allow, found.mcp_servers["x"].env) == (["*.a.test"], {"KEY": "t0ken"})


def test_files_saved_on_windows():
    write(".env", '# clé\r\nBROWSERUSE_MODEL = "通义"\r\nexport BROWSERUSE_PROFILE=C:\\temp\\new \r\n', "utf-8-sig")
    write("browseruse.toml", "max_steps = 5\r\ndownloads = 'D:\\下载'\r\n", "utf-8-sig")
    found = Settings.load()
    assert (found.model, found.max_steps) == ("通义", 5)
    assert (str(found.profile), str(found.downloads)) == ("C:\\temp\\new", "D:\\下载")


def test_hosts_and_paths_as_people_type_them():
    found = Settings.load(allow=["a.test,b.test", "c.test"], login="~/login.json", proxy="proxy.test:3128")
    assert found.allow == Settings.load(allow="a.test, b.test c.test").allow == ["a.test", "b.test", "c.test"]
    assert (found.login, found.proxy) == (Path.home() / "login.json", "http://proxy.test:3128")


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("browseruse.toml", "max-step = 3", "unknown setting max-step in browseruse.toml: did you mean max_steps?"),
        ("browseruse.toml", "zzz = 3", "the settings are action_timeout, allow, api_key"),
        ("browseruse.toml", "[mcp_servers.x]\ncommand = 'x'\narg = []", "mcp_servers.x.arg"),
        ("browseruse.toml", "model = '${NOT_SET}'", "uses ${NOT_SET}, which is not set"),
        ("browseruse.toml", "model = gpt", "is not valid TOML"),
        ("browseruse.toml", 'profile = "C:\\Users"', "put Windows paths in 'single quotes'"),
        ("browseruse.toml", 'profile = "C:\\temp"', "put Windows paths in 'single quotes'"),
        (".env", 'BROWSERUSE_PROFILE="C:\\temp"', "put Windows paths in 'single quotes'"),
        (".env", "BROWSERUSE_MODLE=a", "did you mean BROWSERUSE_MODEL?"),
        (".env", "BROWSERUSE_ALLOWED_HOSTS=a.test", "did you mean BROWSERUSE_ALLOW?"),
        (".env", "BROWSER_USE_MODEL=a", "did you mean BROWSERUSE_MODEL?"),
        (".env", "browseruse_model=a", "did you mean BROWSERUSE_MODEL?"),
        (".env", "BROWSERUSE_API_KEY=hunter2", "did you mean OPENAI_API_KEY?"),
        (".env", "OPENAI_APIKEY=hunter2", "did you mean OPENAI_API_KEY?"),
        (".env", "BROWSERUSE_ALLOW: a.test", "write BROWSERUSE_ALLOW=value"),
        (".env", 'OPENAI_API_KEY="hunter2', "write OPENAI_API_KEY=value"),
        (".env", "BROWSERUSE_MAX_STEPS=0", "max_steps (BROWSERUSE_MAX_STEPS): Input should be greater"),
        (".env", "BROWSERUSE_PROXY=http://ann:hunter2/x@proxy.test:1", "URL-encoded"),
        (".env", "BROWSERUSE_PROXY=socks5://ann:hunter2@proxy.test:1", "cannot log in to a SOCKS proxy"),
    ],
)
def test_a_fault_is_one_line_that_names_it(capsys, file, text, message):
    write(file, text)
    assert main(["run", "task", "--model", "manual"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line and "hunter2" not in line


def test_another_encoding_is_named():
    write(".env", "BROWSERUSE_MODEL=a", "utf-16")
    with pytest.raises(SetupError, match="save it again as UTF-8"):
        Settings.load()


def test_other_peoples_variables_pass_and_a_near_miss_does_not(monkeypatch):
    write(".env", "MODEL=a\nPROXY=b\nOPENAI_API_KEY=k\nOPENAI_API_KEY2=k\nOPENAI_ORG_ID=o\nAZURE_OPENAI_API_KEY=z")
    monkeypatch.setenv("BROWSERUSE_PASSWORD", "mine")
    assert Settings.load().model is None
    monkeypatch.setenv("BROWSERUSE_MAXSTEPS", "3")
    with pytest.raises(SetupError, match="in the environment: did you mean BROWSERUSE_MAX_STEPS"):
        Settings.load()


def test_given_settings_do_not_read_the_folder():
    write("browseruse.toml", "broken")
    found = settings_with(Settings(max_steps=2), {"allow": "a.test"})
    assert (found.max_steps, found.allow) == (2, ["a.test"])
    with pytest.raises(SetupError, match="did you mean max_steps"):
        settings_with(found, {"maxsteps": 3})


def test_keys_stay_out_of_repr():
    assert "hunter2" not in repr(Settings(api_key="hunter2", proxy="a:hunter2@b.test:1", cdp="ws://c.test?t=hunter2"))


def test_the_example_env_works_with_every_line_switched_on():
    write(".env", re.sub(r"(?m)^# (?=[A-Z_]+=)", "", (ROOT / ".env.example").read_text("utf-8")))
    assert Settings.load().allow == ["example.com", "*.example.org"]


def test_the_manual_lists_every_setting():
    """After changing a setting, run this test with UPDATE_DOCS=1."""
    options = {action.dest: action.option_strings[-1:] for action in parser()._actions}
    rows = []
    for key, field in Settings.model_fields.items():
        default = str(field.default).lower() if field.default not in (None, [], {}) else ""
        variable = "" if field.default == {} else variable_of(key)
        cells = [key, variable, "".join(options.get(key, [])), default]
        rows.append(f"| {' | '.join(cell and f'`{cell}`' for cell in cells)} | {field.description} |")
    page, table = ROOT / "docs/settings.md", "\n".join(rows)
    if os.getenv("UPDATE_DOCS"):
        page.write_text(TABLE.sub(lambda _: table, page.read_text("utf-8"), count=1), "utf-8")
    assert TABLE.search(page.read_text("utf-8"))[0] == table
