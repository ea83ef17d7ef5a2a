"""Everything that a study's change log can record."""

from enum import StrEnum, auto


class Action(StrEnum):
    """One kind of change. The log stores its name in lower case, so a name never changes."""

    # A study and its members
    CREATE_STUDY = auto()
    RENAME_STUDY = auto()
    SET_ROLE = auto()
    INVITE = auto()
    REMOVE_MEMBER = auto()
    HOLD_MEMBERSHIP = auto()
    ISSUE_PASSWORD_LINK = auto()
    SET_BLIND = auto()
    UNDO = auto()

    # Patients and their seals
    ADD_PATIENT = auto()
    REMOVE_PATIENT = auto()
    LOSE_RUNS = auto()
    SEAL = auto()
    OPEN_SEAL = auto()

    # Guides
    CREATE_GUIDE = auto()
    RENAME_GUIDE = auto()
    REMOVE_GUIDE = auto()
    ADD_STEP = auto()
    EDIT_STEP = auto()
    MOVE_STEP = auto()
    REMOVE_STEP = auto()
    ADD_PICTURE = auto()

    # Interviews
    START_INTERVIEW = auto()
    ADD_INTERVIEW = auto()
    RENAME_INTERVIEW = auto()
    REMOVE_INTERVIEW = auto()
    REOPEN_INTERVIEW = auto()
    DROP_OUT = auto()
    ISSUE_LINK = auto()
    REVOKE_LINK = auto()
    SET_PACE = auto()
    CONDUCT = auto()
    SAVE_TEXT = auto()
    SAVE_RESPONSE = auto()
    QUICK_CODE = auto()
    QUICK_CONJECTURE = auto()

    # Audio and transcripts
    RECORD_AUDIO = auto()
    UPLOAD_AUDIO = auto()
    DELETE_AUDIO = auto()
    RENAME_RECORDING = auto()
    REMOVE_RECORDING = auto()
    START_TRANSCRIBING = auto()
    ADD_TRANSCRIPT = auto()
    RENAME_TRANSCRIPT = auto()
    REMOVE_TRANSCRIPT = auto()
    SET_OFFSET = auto()
    ASSIGN_TURN = auto()
    RENAME_SPEAKERS = auto()
    CORRECT_TEXT = auto()

    # Coding
    APPLY_CODE = auto()
    REMOVE_CODING = auto()
    MARK_NEGATIVE_CASE = auto()
    UNMARK_NEGATIVE_CASE = auto()
    ACCEPT_EDITED_QUOTATION = auto()
    KEEP_DISPUTED_CODE = auto()
    DROP_DISPUTED_CODE = auto()
    FINISH_CODING = auto()
    RESUME_CODING = auto()
    ADD_MEMO = auto()
    EDIT_MEMO = auto()
    DELETE_MEMO = auto()

    # The codebook
    CREATE_CODE = auto()
    CREATE_CATEGORY = auto()
    CREATE_THEME = auto()
    DESCRIBE_CODE = auto()
    RENAME_CODE = auto()
    MOVE_CODE = auto()
    MERGE_CODES = auto()
    SPLIT_CODE = auto()
    DELETE_CODE = auto()
    LINK_CODES = auto()
    UNLINK_CODES = auto()

    # Conjectures
    RAISE_CONJECTURE = auto()
    RENAME_CONJECTURE = auto()
    REMOVE_CONJECTURE = auto()
    REGISTER_CONJECTURE = auto()
    TEST_CONJECTURE = auto()
    RECORD_VERDICT = auto()
    FOLLOW_UP = auto()

    # Privacy and exchange
    SAVE_PARTICIPANT = auto()
    SAVE_IDENTITY = auto()
    ANONYMISE = auto()
    WITHDRAW = auto()
    CLEAR_MARK = auto()
    EXPORT = auto()
    IMPORT_PROJECT = auto()
