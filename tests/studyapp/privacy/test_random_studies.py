import subprocess

from tests.builders import ROOT, command_line


def test_no_forbidden_word_shows_and_no_other_word_changes(tmp_path, table_folder):
    script = f"from tests.studyapp.privacy.random_study import main; main({str(table_folder)!r}, range(3))"
    line = command_line(tmp_path / "real", "shell", "-v", 0, "-c", script)
    result = subprocess.run(**line, cwd=ROOT, capture_output=True)
    assert result.returncode == 0, result.stderr[-3000:]
    assert int(result.stdout) > 10, "Too few words were rightly shown for the search to mean anything."
