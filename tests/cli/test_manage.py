from helpers import CASES, padcheck, write


def test_init_copies_the_cases_and_overwrites_nothing(tmp_path):
    assert padcheck("init", tmp_path).returncode == padcheck("init", tmp_path).returncode == 0
    copied = sorted(path.relative_to(tmp_path) for path in tmp_path.rglob("*.yaml"))
    assert copied == sorted(path.relative_to(CASES) for path in CASES.rglob("*.yaml"))
    write(tmp_path / "everyday.yaml", "mine")
    assert padcheck("init", tmp_path).returncode == 2
    assert (tmp_path / "everyday.yaml").read_text() == "mine"


def test_a_missing_backend_comes_with_its_install_command(tmp_path):
    env = {"PADCHECK_CACHE": str(tmp_path)}
    assert "padcheck setup tfjs" in padcheck("backends", env=env).stdout
    done = padcheck("run", CASES, "-b", "tfjs-cpu", env=env)
    assert done.returncode == 2
    assert "padcheck setup tfjs" in done.stderr
