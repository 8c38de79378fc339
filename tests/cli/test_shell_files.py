"""The manual page and the completions."""

import re
import shutil
import subprocess

import pytest


def shell(*command, folder, text=None):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    result = subprocess.run(command, input=text, capture_output=True, text=True, cwd=folder, timeout=60)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_the_manual_page_is_clean_and_has_every_flag(photic):
    command = ("groff", "-man", "-Kutf8", "-Tutf8", "-ww", "-P-cbou", "-rLL=300n")
    page = shell(*command, folder=photic.folder, text=photic.call("man").stdout)
    flags = set(re.findall(r"^  (--[\w-]+)", photic.call("help", "all").stdout, re.MULTILINE))
    assert len(flags) > 100
    assert flags <= set(re.findall(r"--[\w-]+", page))
    assert "[1280x720]" in page


def complete_in_bash(line, folder):
    *_, previous, word = words = line.split(" ")
    quoted = " ".join(f"'{word}'" for word in words)
    script = f"""source _photic; COMP_WORDS=({quoted}); COMP_CWORD={len(words) - 1}
                 _photic photic '{word}' '{previous}'; echo "${{COMPREPLY[@]}}" """
    return shell("bash", "-c", script, folder=folder).split()


def complete_in_fish(line, folder):
    output = shell("fish", "--no-config", "-c", f"source _photic; complete -C '{line}'", folder=folder)
    return [row.split("\t")[0] for row in output.splitlines()]


def complete_in_zsh(line, folder):
    """It completes only on a terminal. Ctrl-G lists the matches, and Ctrl-U clears the line."""
    script = f"""zmodload zsh/zpty; zpty user zsh -f
        zpty -w user 'fpath=($PWD $fpath); autoload compinit; compinit -uD; bindkey -e "^G" list-choices; PS1=RE""ADY'
        zpty -r user _ '*READY*'; zpty -w user '{line}'$'\\a\\025''echo EN""D'; zpty -r user shown '*END*'
        print -r -- $shown"""
    shown = re.sub(r"\x1b\[[?\d;]*\w", " ", shell("zsh", "-fc", script, folder=folder))
    return shown.split()


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_zsh, complete_in_fish])
@pytest.mark.parametrize(
    ("line", "offered", "not_offered"),
    [
        ("photic ", "grade", "chair.glb"),
        ("photic render ch", "chair.glb", "grade"),
        ("photic render chair.glb --tone", "--tone-map", "--size"),
        ("photic render a --tone-map ", "reinhard", "chair.glb"),
        ("photic render a --environment ", "studio", "FILE"),
        ("photic render a -o ", "chair.glb", "studio"),
        ("photic grade a --s", "--saturation", "--samples"),
    ],
)
def test_a_shell_offers_what_fits(photic, complete, line, offered, not_offered):
    (photic.folder / "chair.glb").touch()
    (photic.folder / "_photic").write_text(photic.call("completions", complete.__name__.split("_")[-1]).stdout)
    words = complete(line, photic.folder)
    assert offered in words
    assert not_offered not in words
