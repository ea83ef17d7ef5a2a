"""This package tests whether alarms do better than chance, for one patient and for a cohort."""
