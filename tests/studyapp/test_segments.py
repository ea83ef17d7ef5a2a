import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from studyapp.runs.models import Run, SegmentSet
from studyapp.runs.sealing import seal
from studyapp.segments import actions
from tests.builders import segment_table

QUICK = ("--model", "knn", "--selection", "none")


def test_a_grid_resumes_where_it_stopped(command, tmp_path, monkeypatch):
    grid = ("classify", segment_table(tmp_path / "t.csv"), "--grid", "--model", "knn", "--keep", "90,28", "--holdout")
    made, classify = [], actions.classify

    def counted(*arguments):
        made.append(arguments[1])
        if len(made) == 4:
            raise KeyboardInterrupt
        return classify(*arguments)

    monkeypatch.setattr(actions, "classify", counted)
    with pytest.raises(KeyboardInterrupt):
        command(*grid)
    assert Run.objects.count() == 3
    document = command(*grid)
    assert (len(document["runs"]), len(made), Run.objects.count(), SegmentSet.objects.count()) == (10, 11, 10, 1)
    assert (document["split"], document["accuracy"] > 0.9, document["macro_f1"] > 0.9) == ("grouped", True, True)
    assert command("scores")["runs"] == []


def test_ablation_explain_conjecture_and_report(command, tmp_path):
    table = segment_table(tmp_path / "t.csv")
    ablated = command("classify", table, *QUICK, "--ablate")["runs"]
    assert {run["variant"].removeprefix("no selection, ") for run in ablated if run["accuracy"] > 0.9} == {
        *("no selection", "entropy only", "time, entropy only", "frequency, entropy only")
    }
    run = command("classify", "T", *QUICK, "--rows", "7")["run"]
    explained = command("explain", run, "--out", tmp_path / "out", "--at", "7")
    assert (len(explained["files"]), list(explained["skipped"])) == (16, ["segment_trace"])
    assert command("conjecture", run, "--test", "features", "--without", "entropy")["verdict"] == "supported"
    with pytest.raises(CommandError, match="only the test “features”"):
        command("conjecture", run, "--test", "sleep")
    command("report", "Conjectures", "--out", tmp_path / "r.html")
    assert "without entropy" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.usefixtures("admins_world")
def test_a_seal_hides_segments_that_were_cut_before_it(world, command, client):
    run = Run.objects.get(pk=command("classify", "planted", *QUICK, "--holdout")["run"])
    figure = f"{run.get_absolute_url()}segment_lime.json"
    assert client.get(figure).status_code == 200
    seal(world.owner, world.study, world.patient, 1)
    assert [client.get(url).status_code for url in (figure, run.get_absolute_url())] == [400, 400]
    assert "sealed" in client.get(run.segments.get_absolute_url()).text
    again = Run.objects.get(pk=command("classify", "planted", *QUICK, "--no-explain")["run"])
    assert set(again.segments.open().groups) == {0, 1, 2, 3}


def test_a_bad_upload_names_the_cell_and_leaves_nothing(world, client, work, home):
    client.post("/segments/", {"upload": SimpleUploadedFile("mine.csv", b"a,y\n1,0\nx1,1\n2,1\n")})
    work()
    assert "failed. mine.csv, row 3" in client.get("/segments/").text
    assert (SegmentSet.objects.filter(name="mine").count(), list((home / "uploads").iterdir())) == (0, [])


def test_a_run_that_cannot_be_made_stores_nothing(command, tmp_path):
    with pytest.raises(CommandError, match="No feature goes by “colour”"):
        command("classify", segment_table(tmp_path / "t.csv"), "--only", "colour")
    assert not SegmentSet.objects.exists()
