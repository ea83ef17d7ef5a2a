"""The palette gives each meaning one colour, from the colour-blind-safe sets of Okabe and Ito and of Paul Tol."""

# Text, axes and grids.
INK = "#1b1f24"
MUTED = "#5b6470"
GRID = "#e4e7eb"

# Phases, seizures and alarms.
PREICTAL = "#0072b2"
PREICTAL_PERIOD = "#a9d8f3"
INTERICTAL = "#8a929c"
SEIZURE = "#aa3377"
TRUE_ALARM = "#009e73"
FALSE_ALARM = "#d55e00"
LATE_ALARM = "#e69f00"

# The state of the patient and of the recording.
ASLEEP = "#2b3a67"
AWAKE = "#f0e442"
NIGHT = "#f1f0fa"
RECORDED = "#5b6470"
GAP = "#dfe2e6"
EVENT = "#bbcc33"
ARTEFACT = "#ee7733"
FLAGS = {"Flat": "#222255", "Clipped": "#663333", "Muscle": "#ee7733", "Movement": "#33bbee"}

# What is laid over a time plot, or compared with a model.
MEMBER = "#b4bac2"
FEATURE = "#009988"
MOMENT = "#ffd34d"
MOMENT_PERIOD = "#fdf0c4"
CIRCADIAN = "#332288"
OTHER_RUNS = ("#332288", "#44aa99", "#117733", "#999933", "#cc6677", "#882255", "#a0724a", "#0099cc", "#ee7733")

# The head map.
INFLUENCE = "#9fd9c8"
FOCUS = "#f5dbe9"

# The five steps of a rating, and the classes of segments.
RATINGS = ("#8c510a", "#d8b365", "#d9d9d9", "#5ab4ac", "#01665e")
CLASSES = ("#44aa99", "#332288", "#ddaa33", "#117733", "#88ccee", "#a0724a", "#999933")

# The names of matplotlib's colour maps.
FEATURE_VALUE_MAP = "viridis"
POWER_MAP = "bone_r"
CORRELATION_MAP = "PuOr_r"
