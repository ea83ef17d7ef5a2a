"""What may leave the study: only approved texts, under pseudonyms, and within each person's consent."""

from analysis.qualitative.anchoring import applied
from analysis.qualitative.anonymity import finder
from studyapp.coding.models import Code, Quotation
from studyapp.core.models import Study
from studyapp.interviews.models import Identity, Interview
from studyapp.transcripts.erasing import SHORTEST_QUOTE

WITHHELD = "[withheld]"


class Disclosure:
    def __init__(self, study: Study, use: str) -> None:
        """`use` is `quote` or `share`."""
        interviews = list(
            Interview.objects.of(study)
            .filter(participant__withdrawn=None, sources__isnull=False)
            .distinct()
            .select_related("participant")
        )
        refusing = {i.participant for i in interviews if use not in i.participant.consents}
        unreviewed = {i.participant for i in interviews if not i.approved} - refusing
        self.interviews = {i.pk: i for i in interviews if i.approved and i.participant not in refusing}
        self._silent = {participant.pk for participant in refusing | unreviewed}
        self.warnings = [
            f"Left out, {why}: {', '.join(sorted(map(str, people)))}."
            for people, why in (
                (refusing, f"without consent to {use}"),
                (unreviewed, "not yet anonymised and approved"),
            )
            if people
        ]
        others = (
            Quotation.objects.of(study).exclude(source__interview__in=self.interviews).values_list("text", flat=True)
        )
        self._quoted = [words for words in others if len(words) >= SHORTEST_QUOTE]
        identities = Identity.objects.of(study).select_related("participant")
        self._names = finder({identity.name: f"[{identity.participant}]" for identity in identities})

    def clean(self, text: str) -> str:
        """A researcher's own text, without known names or quotations that may not be shown."""
        for words in self._quoted if len(text) >= SHORTEST_QUOTE else ():
            text = text.replace(words, WITHHELD)
        return applied(text, self._names(text))

    def name(self, code: Code) -> str:
        return f"In-vivo code {code.pk}" if code.spoken_by_id in self._silent else self.clean(code.name)
