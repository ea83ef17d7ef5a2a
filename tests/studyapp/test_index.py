import random
from contextlib import suppress

import numpy as np
import pytest

from pipeline.errors import InputError
from studyapp.coding import actions, codebook, index, passages
from studyapp.coding.models import Code, Coding
from studyapp.core.actions import set_blind, undo
from studyapp.interviews.actions import save_text


@pytest.mark.parametrize("blind", [False, True])
def test_what_is_followed_equals_what_is_read_afresh(world, blind):
    rng, study, source = random.Random(0), world.study, world.answer
    set_blind(world.owner, study, blind)
    study.refresh_from_db()

    def code(user):
        start = rng.randrange(len(source.text) - 4)
        actions.apply_code(user, source, start, start + 4, source.text[start : start + 4], f"code {rng.randrange(4)}")

    def any_of(model):
        return rng.choice(model.objects.of(study).order_by("pk") or [None]) or pytest.fail("Nothing is left to change.")

    writes = [
        *[code] * 4,
        lambda user: save_text(user, world.interview, world.question, f"Also.\n{source.text}", base=source.revision),
        lambda user: actions.remove_coding(user, any_of(Coding)),
        lambda user: actions.mark_negative(user, any_of(Coding), True),
        lambda user: actions.set_finished(user, world.interview, rng.random() < 0.5),
        lambda user: codebook.merge(user, any_of(Code), any_of(Code)),
        lambda user: undo(user, study),
    ]
    for _ in range(60):
        for write in rng.choices(writes, k=rng.randint(1, 3)):
            source.refresh_from_db()
            with suppress(InputError):
                write(rng.choice([world.owner, world.teammate]))
        np.testing.assert_equal(
            vars(index.codings_of(study, world.owner)), vars(index._read(study, index.visible(study, world.owner)))
        )
        source.refresh_from_db()
        found = passages.passages_of(study)
        assert list(map(found.between, found.start.tolist(), found.end.tolist())) == [
            *source.text.split("\n"),
            "Words.",
        ]
