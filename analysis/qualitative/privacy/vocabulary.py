"""The word lists that tell names from ordinary words. All are in lower case."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TITLES = _words("dr dra drs mr mrs ms miss mx prof professor doctor nurse sister sr sra herr frau madame monsieur")

PARTICLES = _words("of for de da do dos das del della di du van von der den ter la le al el bin")
"""These may stand in lower case inside a name, as in "Hospital de Santa Maria"."""

INSTITUTION_WORDS = _words(
    """hospital infirmary university universidade clinic centre center institute college school trust foundation
    department unit ward laboratory lab group company general medical royal children's street road avenue"""
)

NEVER_NAMES = TITLES | _words(
    """i i'm i've i'll i'd okay ok yeah yes yep no nope um uh ah oh hmm mm mhm so well right sure thanks thank hello
    hi alright and but or the a an this that these those there then when what why how who which where if because
    is are was were do does did can could would should it its we you they he she my our your their his her
    in on at to for from with by as of not now also just like maybe actually ask tell see let let's call
    interviewer interviewee participant respondent researcher moderator speaker unknown guest host scientist technician
    neurologist data transcript
    firing power shapley hjorth python english god monday tuesday wednesday thursday friday saturday sunday"""
)

FIELD_ACRONYMS = _words(
    """eeg ecg ekg eog emg meg mri fmri ct pet icu ai ml xai cnn svm lstm knn pca shap lime ice pdp ale auc roc fpr
    sop sph api gpu cpu csv pdf sql phd md tv ui am pm"""
)

ALSO_WORDS = INSTITUTION_WORDS | _words(
    """will mark may bill rose hope grace faith joy art pat rob sue frank grant chase drew jack ray max miles dawn
    april june august summer autumn winter amber pearl ruby lily daisy iris holly heather ivy violet olive penny
    bob nick guy gene cliff dean earl lance norm rich rick rod sandy victor wade carol chip chuck don ken lee
    white brown black green gray grey young king long little short small strong bright sharp swift wise noble
    hall hill wood woods park day best case page price field fields stone brook brooks rivers lake lane bush
    reed read moss frost snow storm rain bell bird fox wolf lamb fish cook baker miller smith mason carter
    porter hunter hunt fisher walker turner parker marshall bishop knight cross church bond burns banks cash
    love good english french rice berry bean house law power powers rule mills wells watts waters weeks moon
    new north south east west city first next great research data science"""
)
"""Names that are ordinary words too. Without a capital, such a word is not taken for the name."""

ORDINARY_WORDS = ALSO_WORDS | PARTICLES | NEVER_NAMES

AFTER_A_NAME = _words(
    """and or is was has had does did will would can could said says told tells thinks thought agrees agreed asked
    knows knew saw sees mentioned called rang wrote works who from at"""
)
"""At a sentence's start, an ordinary word is taken for a name only before one of these or before punctuation."""

TERMS = frozenset({"firing power", "band power", "spectral power", "random forest", "black box"})
"""Terms of the field whose second word is not a name, even with a capital."""
