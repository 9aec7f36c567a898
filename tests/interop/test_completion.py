import re
import shutil
import subprocess

import pytest

_COMPLETE = """
source /dev/stdin
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
COMP_POINT=${#COMP_LINE}
_treewise 2>/dev/null
echo "${COMPREPLY[@]}"
"""


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is absent")
def test_bash_completes_commands_flags_and_choices(run):
    script = run("completion", "bash").out
    for typed, offered in {
        "sur": "surprisal",
        "train sent": "sentiment",
        "parse --meth": "--method",
        "parse --method re": "rerank",
    }.items():
        command = ["bash", "-c", _COMPLETE, "bash", "treewise", *typed.split()]
        assert subprocess.check_output(command, input=script, text=True).strip() == offered
    settings = subprocess.check_output("bash", input=script + "complete -p treewise", text=True)
    assert "-o default" in settings  # file names, where there is nothing else


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_each_shell_gets_a_script_that_it_can_read(run, shell):
    status, script, _ = run("completion", shell)
    assert status == 0
    assert "action-beam" in script
    if shutil.which(shell):
        subprocess.run([shell, "-n"], input=script, text=True, check=True)


def test_zsh_is_told_to_offer_files(run):
    script = run("completion", "zsh").out
    assert re.search(r"'\*:Files[^:]*:_files'", script)
    assert "]:output:_files'" in script


def test_another_shell_is_wrong_usage(run):
    assert run("completion", "csh").status == 2
