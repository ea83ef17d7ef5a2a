"""The list of the kinds of explanation, with the words that tell a user how to read each.

A new kind is a module with a function `explain`, and one entry here. This imports nothing heavy.
"""

from explanations.protocol import Display, Explanation, Kind, Place, Trait, traits_of, traits_of_segments
from pipeline.registry import Registry

__all__ = ["KINDS", "Display", "Explanation", "Kind", "Place", "Trait", "traits_of", "traits_of_segments"]

_NOT_THE_BRAIN = " This describes the model, not the brain."

KINDS = Registry(
    "explanation",
    Kind(
        "summary",
        "Seizures and scores",
        "explanations.overview.summary",
        reading="The patient's first seizures trained the model, and the later ones tested it.",
        needs=Trait.TIMELINE,
        question="What do you make of this result?",
        probes=("Would it be of use to this patient?",),
        explains_model=False,
    ),
    Kind(
        "time_plot",
        "Time plot",
        "explanations.overview.time_plot",
        reading="Firing Power is the share of recent windows that the model called preictal. When it rises above "
        "the dashed line, it raises an alarm. The alarm is true if it falls in a blue preictal period.",
        needs=Trait.TIMELINE,
        place=Place.MARKED,
        reads_patient=True,
        display=Display.CHART,
        whole_by_default=True,
        question="What do you notice in this plot?",
        probes=("What could account for the alarms?", "And for their absence?"),
    ),
    Kind(
        "folded",
        "By time of day",
        "explanations.overview.folded",
        reading="Each row is one day, and is darker where Firing Power was higher. Crosses that lie above one "
        "another are false alarms that return at the same time of day.",
        needs=Trait.TIMELINE,
    ),
    Kind(
        "thresholds",
        "Other thresholds",
        "explanations.overview.thresholds",
        reading="The line shows what other thresholds would have given, and is better the nearer it comes to the "
        "top left. Do not pick a threshold from it: that choice would be fitted to the test seizures.",
        needs=Trait.TIMELINE,
    ),
    Kind(
        "coefficients",
        "Selected features",
        "explanations.features.coefficients",
        reading="A bar to the right means that a higher value of the feature pushes the model towards preictal. "
        "Features that rise and fall together share their weight, and may even point in opposite "
        "directions.",
        question="What do you make of these features and electrodes?",
        probes=("Do they fit the focus?",),
    ),
    Kind(
        "head_map",
        "Electrodes",
        "explanations.features.head_map",
        reading="The head is seen from above, with the nose at the top. The larger an electrode's circle, or the "
        "thicker the line of a bipolar pair, the more the model relies on it." + _NOT_THE_BRAIN,
    ),
    Kind(
        "shap",
        "SHAP values",
        "explanations.features.shap",
        reading="Each dot is one window of the test period. The further to the right it lies, the more that feature "
        "pushed the window towards preictal." + _NOT_THE_BRAIN,
        question="What does this tell you about how the model decides?",
        probes=("Is anything surprising?",),
    ),
    Kind(
        "shap_totals",
        "SHAP by channel and band",
        "explanations.features.shap_totals",
        reading="The longer a bar, the more that channel or band sways the model, in either direction. The bar "
        "comes from adding up the SHAP values of its features in each window." + _NOT_THE_BRAIN,
    ),
    Kind(
        "ice",
        "ICE and partial dependence",
        "explanations.features.ice",
        reading="Each thin line shows how the model's output for one window changes when one feature is varied and "
        "the others are held still. The thick line is the average of all windows. The ticks along the "
        "bottom show where most real values lie.",
        question="How does this compare with what you would expect of these features?",
    ),
    Kind(
        "scatter",
        "Features against Firing Power",
        "explanations.features.scatter",
        reading="Each dot is one window, and the blue ones came before a seizure. If a feature is useful, its blue "
        "dots lie high up and to one side of the grey ones.",
        place=Place.MARKED,
    ),
    Kind(
        "drivers",
        "What drove this moment",
        "explanations.moments.drivers",
        reading="The bars show how strongly each feature and channel pushed the model, on average, in the windows "
        "that made up this moment's Firing Power." + _NOT_THE_BRAIN,
        place=Place.EXPLAINED,
        reads_patient=True,
        question="What do you think happened here?",
        probes=("What else would you want to see?",),
    ),
    Kind(
        "waterfall",
        "One window, step by step",
        "explanations.moments.waterfall",
        reading="The bars start at the score of an average window, and each feature adds its SHAP value. If the "
        "last bar ends above zero, the model called this window preictal." + _NOT_THE_BRAIN,
        place=Place.EXPLAINED,
    ),
    Kind(
        "lime",
        "LIME",
        "explanations.moments.lime",
        reading="A blue bar means that the feature's value pushed this window towards preictal. The bars come from "
        "a simple model of what happens when features are replaced by their averages." + _NOT_THE_BRAIN,
        place=Place.EXPLAINED,
    ),
    Kind(
        "counterfactual",
        "Counterfactual",
        "explanations.moments.counterfactual",
        reading="Each row is the smallest change to one feature that would reverse the model's call on this window, "
        "with the other features held still. Reversing one window seldom removes an alarm, which depends on "
        "many windows.",
        place=Place.EXPLAINED,
        display=Display.TABLE,
    ),
    Kind(
        "what_if",
        "What would have changed this moment",
        "explanations.moments.what_if",
        reading="Each change was tried on the real model. It stays within the range seen in training, and the other "
        "features were held still. In real EEG, a feature seldom changes alone.",
        place=Place.EXPLAINED,
        display=Display.PANEL,
        question="How does this change your view of this moment, if at all?",
        probes=("Could such a change occur?",),
    ),
    Kind(
        "dice",
        "Diverse counterfactuals",
        "explanations.moments.dice",
        reading="Each alternative reverses the model's call on one window. DiCE proposed it, and it was then tried "
        "on the real model. The alternatives are chosen to differ from one another, so they need not be the "
        "smallest.",
        place=Place.EXPLAINED,
        slow=True,
    ),
    Kind(
        "patches",
        "LIME on the traces",
        "explanations.moments.patches",
        reading="The blue parts of the EEG pushed this window towards preictal, and the grey parts pushed it away. "
        "They are compared with quiet EEG of the same patient." + _NOT_THE_BRAIN,
        needs=Trait.NETWORK,
        place=Place.EXPLAINED,
        reads_patient=True,
        slow=True,
        question="What do you see in the marked parts of the EEG?",
        for_clinicians=True,
    ),
    Kind(
        "eeg",
        "EEG",
        "explanations.moments.eeg",
        reading="This is the filtered EEG around the window that best stands for this moment. Negative is up.",
        needs=Trait.EEG,
        place=Place.EXPLAINED,
        reads_patient=True,
        question="What do you see in this EEG?",
        probes=("Could it be an artefact?",),
        for_clinicians=True,
        opens_viewer=True,
    ),
    Kind(
        "segment_confusion",
        "Calls against labels",
        "explanations.segments.confusion",
        reading="Each row holds the segments of one class, and each column holds those that the model gave one "
        "name. The right calls lie on the diagonal.",
        needs=Trait.SEGMENTS,
        question="What do you make of this result?",
        explains_model=False,
    ),
    Kind(
        "segment_shap",
        "SHAP values of segments",
        "explanations.segments.shap",
        reading="Each dot is a segment that the model did not train on, and every class has about as many. The "
        "further to the right a dot lies, the more that feature, channel or band pushed the segment towards "
        "the class named below." + _NOT_THE_BRAIN,
        needs=Trait.SEGMENTS,
        place=Place.MARKED,
        whole_by_default=True,
        question="What does this tell you about how the model decides?",
        probes=("Is anything surprising?",),
    ),
    Kind(
        "segment_waterfall",
        "SHAP of one segment",
        "explanations.segments.waterfall",
        reading="The bars start at the score of an average segment, and each feature, channel or band adds its SHAP "
        "value. The last bar ends at this segment's score." + _NOT_THE_BRAIN,
        needs=Trait.SEGMENTS,
        place=Place.EXPLAINED,
        question="How does this compare with the explanation before it?",
    ),
    Kind(
        "segment_lime",
        "LIME of one segment",
        "explanations.segments.lime",
        reading="A blue bar speaks for the model's call, and a grey bar speaks against it. The bars come from a "
        "simple model of how the real one responds to changed copies of this segment." + _NOT_THE_BRAIN,
        needs=Trait.SEGMENTS,
        place=Place.EXPLAINED,
        question="What do you make of the reasons for this call?",
        probes=("Would they be yours?",),
    ),
    Kind(
        "segment_trace",
        "The segment's EEG",
        "explanations.segments.trace",
        reading="This is the signal as the model received it. Negative is up.",
        needs=Trait.SIGNALS,
        place=Place.EXPLAINED,
        question="What would you call this segment?",
        probes=("What makes you say so?",),
        explains_model=False,
    ),
    Kind(
        "segment_profiles",
        "Class profiles",
        "explanations.segments.profiles",
        reading="Each line is one class, drawn across the features on which the classes differ most. Where the "
        "lines lie far apart, that feature can tell the classes apart.",
        needs=Trait.SEGMENTS,
    ),
    Kind(
        "segment_correlation",
        "Correlation of features",
        "explanations.segments.correlation",
        reading="A dark square means that two features rise and fall together, or that one rises as the other "
        "falls. A model may then use either of them.",
        needs=Trait.SEGMENTS,
    ),
    Kind(
        "segment_pca",
        "Principal components",
        "explanations.segments.pca",
        reading="Each dot is a segment, seen along the two directions in which the features vary most. Classes that "
        "form separate clouds are easy to tell apart.",
        needs=Trait.SEGMENTS,
    ),
    Kind(
        "segment_tsne",
        "t-SNE",
        "explanations.segments.tsne",
        reading="Each dot is a segment, and similar segments lie close together. The sizes of the clusters, and the "
        "gaps between them, mean nothing.",
        needs=Trait.SEGMENTS,
        slow=True,
    ),
)
