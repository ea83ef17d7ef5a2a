"""One colour for each meaning, from the colour-blind-safe sets of Okabe and Ito and of Paul Tol."""

INK = "#1b1f24"
MUTED = "#5b6470"
GRID = "#e4e7eb"

PREICTAL = "#0072b2"
PREICTAL_PERIOD = "#a9d8f3"
INTERICTAL = "#8a929c"
SEIZURE = "#aa3377"
TRUE_ALARM = "#009e73"
FALSE_ALARM = "#d55e00"
LATE_ALARM = "#e69f00"
ASLEEP = "#2b3a67"
AWAKE = "#f0e442"
GAP = "#dfe2e6"
RECORDED = "#5b6470"

FEATURE_VALUE_MAP = "viridis"
FLAGS = {"Flat": "#222255", "Clipped": "#663333", "Muscle": "#ee7733", "Movement": "#33bbee"}
NIGHT = "#f1f0fa"
MEMBER = "#b4bac2"
ARTEFACT = "#ee7733"
EVENT = "#bbcc33"
FEATURE = "#009988"
MOMENT = "#ffd34d"
MOMENT_PERIOD = "#fdf0c4"
CIRCADIAN = "#332288"
INFLUENCE = "#9fd9c8"
FOCUS = "#f5dbe9"
POWER_MAP = "bone_r"
OTHER_RUNS = ("#332288", "#44aa99", "#117733", "#999933", "#cc6677", "#882255", "#a0724a", "#0099cc", "#ee7733")
RATINGS = ("#8c510a", "#d8b365", "#d9d9d9", "#5ab4ac", "#01665e")
CLASSES = ("#44aa99", "#332288", "#ddaa33", "#117733", "#88ccee", "#a0724a", "#999933")
CORRELATION_MAP = "PuOr_r"
