"""This package turns a patient's EEG into features, trains predictors on them, and raises alarms."""
