"""A study as one document. People's words and particulars appear only as far as the gate allows."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib import metadata

from django.contrib.auth.models import User

from analysis.documents import Block, Heading, Image, Quote, Table, as_docx, as_html
from analysis.qualitative import agreement, coreq
from explanations.drawing.figures import render
from pipeline.errors import InputError
from pipeline.predictors import model_title
from studyapp.coding import tables
from studyapp.coding.codebook import Tree
from studyapp.coding.comparison import compare_coders, estimate_in_words
from studyapp.coding.index import codings_of
from studyapp.coding.models import Coding, Quotation
from studyapp.conjectures.models import Conjecture
from studyapp.conjectures.templatetags.conjectures import evidence
from studyapp.core.models import Study
from studyapp.interviews.models import Guide, Interview, Participant, Source, Step
from studyapp.privacy.consent import Use
from studyapp.privacy.gate import Gate, Release, release
from studyapp.runs import cohorts, formatting
from studyapp.runs.models import Run, SegmentSet
from studyapp.transcripts.models import Recording

WRITERS = {"html": as_html, "docx": as_docx}


def write(user: User, study: Study, file_format: str) -> Release:
    if file_format not in WRITERS:
        raise InputError("A report can be written as .html or .docx.")

    def as_file(gate: Gate) -> bytes:
        report = _Report(gate)
        parts = report.methods, report.people, report.coding, report.themes, report.conjectures
        blocks = [block for part in parts for block in part()]
        blocks += [Heading("COREQ checklist"), "After Tong, Sainsbury and Craig (2007).", coreq.checklist(report.known)]
        return WRITERS[file_format](study.name, blocks)

    return release(user, study, Use.QUOTE, f"report as {file_format}", as_file)


class _Report:
    """Each part also notes in `known` what it can answer of the checklist."""

    def __init__(self, gate: Gate) -> None:
        self.study, self.allowed, self.tree = gate.study, gate, Tree(gate.study)
        self.known = {"orientation": "Grounded theory.", "software": f"Ictalens {metadata.version('ictalens')}."}

    def methods(self) -> Iterator[Block]:
        yield Heading("Predictors")
        used = [
            run for model in (Step, Conjecture) for run in model.objects.of(self.study).values_list("run", flat=True)
        ]
        kinds = set(Run.objects.filter(pk__in=used).values_list("model", "patient__simulated"))
        for group in (
            group for group in cohorts.groups(self.study.patients.all()) if (group.model, group.simulated) in kinds
        ):
            runs = [run for run, _ in group.rows]
            yield Heading(model_title(group.model) + ", simulated patients" * group.simulated, 3)
            yield from dict.fromkeys(run.kind.method() for run in runs)
            yield Table(formatting.score_rows(runs))
            yield formatting.cohort_sentences(group.summary)
        for segments in SegmentSet.objects.filter(runs__in=used).distinct().order_by("name"):
            if runs := [run for run in segments.runs.filter(pk__in=used).order_by("pk") if run.score]:
                yield Heading(f"Classifiers of {segments.title}", 3)
                yield from dict.fromkeys(run.kind.method() for run in runs)
                yield Table(formatting.score_rows(runs))

    def people(self) -> Iterator[Block]:
        study, known = self.study, self.known
        everyone = Participant.objects.of(study)
        interviews = list(Interview.objects.of(study).filter(participant__withdrawn=None).select_related("participant"))
        people = Counter(interview.participant for interview in interviews)
        groups = Counter(person.group or tables.NO_GROUP for person in people)
        lengths = [interview.elapsed / 60 for interview in interviews if interview.finished and not interview.invented]
        known["size"] = f"Participants: {len(people)}. Interviews: {len(interviews)}."
        known["sample"] = "; ".join(f"{group}: {count}" for group, count in groups.items())
        known["interviewers"] = f"Interviewers: {len({interview.interviewer_id for interview in interviews})}."
        known["refusals"] = (
            f"Withdrew: {everyone.exclude(withdrawn=None).count()}. Those who declined are not recorded."
        )
        known["repeats"] = f"Interviewed more than once: {sum(count > 1 for count in people.values())}."
        known["guide"] = "; ".join(f"{g} ({g.steps.count()} steps)" for g in Guide.objects.of(study) if g.in_use)
        known["guide"] = self.allowed.clean(known["guide"])
        for key, words, rows in (
            ("recording", "audio", Recording.objects.of(study)),
            ("notes", "notes", Source.objects.of(study).filter(kind=Source.Kind.NOTES).exclude(text="")),
        ):
            known[key] = f"Interviews with {words}: {rows.order_by().values('interview').distinct().count()}."
        if lengths:
            known["duration"] = (
                f"Median {statistics.median(lengths):.0f} min ({min(lengths):.0f} to {max(lengths):.0f})."
            )
        yield Heading("Participants")
        yield known["size"]
        if any(interview.invented for interview in interviews):
            yield "Interviews marked as invented were written as examples by a language model, and are model-labelled."
        quoted = Counter(p.group or tables.NO_GROUP for p in {i.participant for i in self.allowed.interviews.values()})
        yield Table([("Group", "Participants", "Who may be quoted"), *((g, n, quoted[g]) for g, n in groups.items())])
        for omission in self.allowed.permission.omissions:  # Those who may not be quoted are only counted.
            yield f"Participants whose words are left out, {omission.reason}: {len(omission.pseudonyms)}."

    def coding(self) -> Iterator[Block]:
        codings = codings_of(self.study, None)
        self.known["coders"] = f"Coders: {len(set(codings.coder.tolist()))}."
        yield Heading("Saturation and agreement")
        if found := tables.saturations(self.study, codings.not_dropped()):
            self.known["saturation"] = "; ".join(f"{group}: {each.report}" for group, each in found.items())
            yield f"Code saturation, with a base of 4, runs of 2 and a threshold of 5%. {self.known['saturation']}."
            yield Image(render(found["Everyone"], "png"), "New codes in each interview")
        compared = compare_coders(self.study, None)
        if not compared.codes:
            yield "No interview was finished by two coders, so agreement is undefined."
            return
        measured = agreement.measure(compared.material, len(compared.codes), [])
        yield f"Agreement of {len(compared.chosen)} coders over all codes, on {measured.units} turns or paragraphs."
        rows = [(agreement.MEASURES[key], estimate_in_words(each[-1])) for key, each in measured.estimates.items()]
        yield Table([("Measure", "Value (95% interval)"), *rows])

    def themes(self) -> Iterator[Block]:
        allowed, tree = self.allowed, self.tree
        standing = Coding.objects.of(self.study).exclude(verdict=Coding.Verdict.DROPPED)
        codings = standing.filter(quotation__source__interview__in=allowed.interviews).order_by("quotation")
        by_code: dict[int, dict[Quotation, bool]] = defaultdict(dict)
        related = "quotation__source", "quotation__step__run__patient"
        for coding in codings.select_related(*related).defer("quotation__source__text"):
            by_code[coding.code_id][coding.quotation] = coding.negative
        self.known["tree"] = "; ".join(f"{k}: {n}" for k, n in Counter(c.kind for c in tree.codes.values()).items())
        self.known["major"] = "; ".join(allowed.name(code) for code in tree.codes.values() if code.kind == "theme")
        self.known["minor"] = f"Codings marked as negative cases: {standing.filter(negative=True).count()}."
        self.known["quotations"] = "Given under the themes, with pseudonym and group." if by_code else ""
        yield Heading("Themes")
        drawn: set[Step] = set()
        for code, depth in tree.walk():
            yield Heading(allowed.name(code), min(depth + 3, 6))
            if code.description:
                yield allowed.text(code, "description")
            if code.lesson:
                yield f"Lesson: {allowed.text(code, 'lesson')}"
            for quotation, negative in by_code[code.pk].items():
                yield self._quote(quotation, "negative case" * negative)
                if quotation.step and quotation.step not in drawn:
                    drawn.add(quotation.step)
                    yield from _figure(quotation.step, allowed)

    def conjectures(self) -> Iterator[Block]:
        yield Heading("Conjectures")
        for conjecture in Conjecture.objects.of(self.study).order_by("pk"):
            origin = conjecture.quotation
            private = origin and origin.source.interview_id not in self.allowed.interviews
            is_withheld = self.allowed.withholds(conjecture, "claim")
            yield Heading(str(conjecture) if is_withheld else self.allowed.text(conjecture, "claim"), 3)
            registered = f" Registered on {conjecture.registered:%Y-%m-%d}." if conjecture.registered else ""
            if conjecture.reworded:
                registered += f" Reworded on {conjecture.reworded:%Y-%m-%d}."
            if conjecture.run.is_outdated:
                registered += " The patient's data has been replaced since this run."
            yield f"About {conjecture.about}.{registered}" + " Not tested." * (not conjecture.attempts.exists())
            if origin and not private:
                yield self._quote(origin)
            for attempt in conjecture.attempts.all():
                yield f"Test: {attempt}. Rule: {attempt.rule}"
                if not (result := attempt.result):
                    yield f"{attempt.status}."
                    continue
                yield " ".join([f"{attempt.status}.", result.sentence, evidence(result), *result.details])
                if not conjecture.cohort:
                    yield conjecture.run.kind.comparison(attempt.tested[0])

    def _quote(self, quotation: Quotation, more: str = "") -> Quote:
        interview = self.allowed.interviews[quotation.source.interview_id]
        notes = "the interviewer's notes" * (quotation.source.kind == Source.Kind.NOTES)
        shown = f"on screen: {quotation.step.shown}" if quotation.step and quotation.step.run else ""
        credit = interview.participant.pseudonym, interview.participant.group, "invented" * interview.invented
        return Quote(quotation.text, ", ".join(filter(None, (*credit, notes, more, shown))))


def _figure(step: Step, gate: Gate) -> Iterator[Block]:
    try:
        png = step.display.png()
    except InputError as error:
        yield gate.clean(str(error))
    else:
        if png:
            yield Image(png, step.shown or gate.text(step, "title"))
